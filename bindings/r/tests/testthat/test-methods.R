test_that("with by and NA, values stand at their rows", {
  d <- decay_data()[sample(40), ]
  d$y[2] <- d$g[5] <- d$x[9] <- NA
  fits <- nestim(y ~ a * exp(-k * x), d, by = "g", quiet = TRUE)
  own <- coef(fits)[match(d$g, rownames(coef(fits))), ]
  expected <- setNames(own[, "a"] * exp(-own[, "k"] * d$x), rownames(d))
  expect_equal(predict(fits, d), expected)
  expect_equal(fitted(fits), replace(expected, 2, NA))
  expect_equal(residuals(fits), d$y - expected)
  expect_equal(predict(fits, data.frame(x = 0))[1, ], coef(fits)[, "a"])

  dry <- nestim(y ~ a * exp(-k * x), d, subset = g == "dry", quiet = TRUE)
  expect_equal(vcov(fits)$dry, vcov(dry))
  expect_equal(confint(fits, "k", 0.5)$dry, confint(dry, 2, 0.5))
  expect_equal(nobs(fits), 37)
  expect_equal(AIC(fits), AIC(dry) + AIC(update(dry, subset = g == "wet")))
  expect_equal(anova(fits, update(fits, . ~ . + c))["dry: 2", "F value"],
               anova(dry, update(dry, . ~ . + c))[2, "F value"])
  expect_refusal(anova(fits, dry), "same groups")
  expect_refusal(anova(dry, update(dry, . ~ . + c, subset = g == "wet")), "")
})

test_that("several models each have a row or a column", {
  d <- survey_data()
  fits <- nestim(time ~ 1, d, distribution = c("weibull", "lognormal"))
  one <- update(fits, distribution = "lognormal")
  expect_equal(coef(fits)["lognormal", names(coef(one))], coef(one))
  expect_true(is.na(coef(fits)["lognormal", "shape"]))
  expect_equal(BIC(fits)[["lognormal"]], BIC(one))
  expect_output(print(logLik(fits)), "lognormal")
  expect_equal(residuals(fits, "quantile")[, "lognormal"], residuals(one, "quantile"))
  expect_equal(predict(fits, d[1:2, ], interval = "prediction")$lognormal,
               predict(one, d[1:2, ], interval = "prediction"))
  expect_equal(dim(predict(fits, d[0, ])), c(0, 2))
  expect_equal(unname(predict(one, d[1:2, 0])), rep(exp(coef(one)[["meanlog"]]), 2))
  expect_refusal(AIC(fits, fits), "several models")
})

test_that("a fit that is no optimum warns with its reason, and leaves the others", {
  d <- data.frame(id = rep(1:2, c(6, 1)), y = c(3, 5, 4, 9, 6, 7, 2))
  expect_warning(fits <- nestim(y ~ 1, d, distribution = "weibull", by = "id"),
                 "1 of 2 fits.*2 is refused: .", class = "nestim_warning")
  expect_equal(is.na(coef(fits)[, "shape"]), c("1" = FALSE, "2" = TRUE))
  expect_equal(unname(is.na(fitted(fits))), d$id == 2)
  expect_length(vcov(fits), 2)
  expect_length(confint(fits), 2)
  expect_warning(nestim(y ~ a * b * exp(-k * x), decay_data()), "not_identified")
})

test_that("tables agree with the estimates", {
  fit <- nestim(y ~ a * exp(-k * x), decay_data(), derived = list(half = ~ log(2) / k),
                tests = list(rate = "k = 0.3"))
  estimates <- coef(fit, derived = TRUE)
  expect_equal(estimates[["half"]], log(2) / estimates[["k"]])
  expect_equal(coef(summary(fit))[, "Estimate"], estimates)
  expect_equal(with(as.data.frame(fit), setNames(estimate, term)), estimates)
  expect_equal(read.csv(text = format(fit, "csv"))$lower, as.data.frame(fit)$lower)
  held <- update(fit, fixed = c(k = 0.3), tests = NULL)
  expect_equal(anova(fit)["rate", 3], anova(held, fit)[2, 7])
  expect_output(print(summary(fit)), "Call:.*half.*converged")
  expect_equal(nrow(as.data.frame(fit, what = "bands")), 101)

  skip_if_not_installed("broom")
  fits <- update(fit, by = "g")
  tidied <- broom::tidy(fits, conf.int = TRUE, conf.level = 0.8)
  expect_equal(levels(tidied$g), c("wet", "dry"))
  expect_equal(tidied$conf.low[5:7], unname(confint(fits, level = 0.8)$dry[, 1]))
  expect_equal(sum(broom::glance(fits)$AIC), AIC(fits))
  expect_equal(broom::augment(fits)$.resid, unname(residuals(fits)))
  expect_named(broom::augment(nestim(y ~ poly(x, 2), decay_data())),
               c("x", "g", "y", ".fitted", ".se.fit", ".resid"))
})

test_that("a result survives saveRDS, and changes to its data", {
  d <- decay_data()
  fit <- nestim(y ~ poly(x, 3) + g, d)
  answers <- function(x) list(format(x), vcov(x), predict(x, decay_data()), residuals(x))
  expected <- answers(fit)
  d$y[] <- 0
  path <- tempfile()
  saveRDS(fit, path)
  gc()
  expect_identical(answers(fit), expected)
  restored <- readRDS(path)
  expect_identical(answers(restored), expected)
  # As from another version.
  restored <- readRDS(path)
  restored$saved[1] <- as.raw(0)
  expect_identical(answers(restored), expected)
})

test_that("results depend neither on threads nor on R's random numbers", {
  d <- survey_data()
  seed <- .Random.seed
  text <- function(threads) {
    format(nestim(time ~ 1, d, distribution = "weibull", by = "g", intervals = "bootstrap",
                  resamples = 50, threads = threads, quiet = TRUE), "json")
  }
  expect_identical(text(2), text(1))
  expect_identical(.Random.seed, seed)
})

test_that("figures are drawn, and leave the graphical parameters as they were", {
  d <- survey_data()
  pdf(NULL)
  on.exit(dev.off())
  before <- par(c("mfrow", "mar", "oma", "cex"))
  captions <- plot(nestim(y ~ a[g] * exp(-k * x), decay_data()))
  expect_true(all(c("curve", "residuals") %in% names(captions)))
  fits <- nestim(Surv(time, status) ~ 1, d, distribution = c("weibull", "gamma"), by = "g")
  expect_length(plot(fits, 1:2), 2)
  expect_refusal(plot(fits, "nothing"), "kinds")
  expect_equal(par(names(before)), before)
})

test_that("files are written as by the program", {
  folder <- tempfile()
  dir.create(folder)
  at <- function(name) file.path(folder, name)
  d <- decay_data()
  fit <- nestim(y ~ a * exp(-k * x), d, output = at("fit.json"), fitted = at("rows.csv"),
                bands = at("bands.csv"), trace = at("trace.csv"))
  expect_equal(readChar(at("fit.json"), 1e5), format(fit, "json"))
  expect_equal(read.csv(at("rows.csv"))$residual, unname(residuals(fit)))
  expect_equal(nrow(read.csv(at("bands.csv"))), 101)
  expect_true("evaluation" %in% names(read.csv(at("trace.csv"))))
  expect_refusal(update(fit, output = at("none/fit.csv")), "cannot be written")
  expect_refusal(update(fit, data = at("rows.csv")), "also an input")

  skip_if_not(capabilities("cairo"))
  levels(d$g)[1] <- "<script>"
  nestim(y ~ a[g] * exp(-k * x), d, report = at("page.html"), plots = at("plots"))
  page <- readLines(at("page.html"))
  expect_equal(sum(grepl("<img", page)), length(dir(at("plots"), "svg$")))
  expect_match(page, "script", all = FALSE)
  expect_false(any(grepl("<script", page)))
})
