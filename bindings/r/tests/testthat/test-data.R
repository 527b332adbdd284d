test_that("factors keep their order, without unused levels", {
  d <- decay_data()[40:1, ]
  expect_named(coef(nestim(y ~ a[g] * exp(-k * x), d)), c("a[wet]", "a[dry]", "k", "sd"),
               ignore.order = FALSE)
  expect_equal(rownames(coef(nestim(y ~ a * exp(-k * x) | g, d))), c("wet", "dry"))
})

test_that("a label is the same in any encoding", {
  utf8 <- "caf\u00e9"
  latin1 <- iconv(utf8, "UTF-8", "latin1")
  d <- data.frame(y = c(1, 2, 4, 7, 8, 12), place = c(utf8, latin1, latin1, "bar", "bar", "bar"))
  names(d)[2] <- iconv("r\u00e9gion", "UTF-8", "latin1")
  fits <- nestim(data = d, distribution = "normal", by = "r\u00e9gion")
  expect_equal(coef(fits)[, "mean"], setNames(c(7 / 3, 9), c(utf8, "bar")))
  expect_equal(names(as.data.frame(fits))[1], "r\u00e9gion")
})

test_that("every kind of column is read, and unused ones are left alone", {
  d <- data.frame(y = c(3L, NA, 4L, 8L, 6L, 11L, 1L), flag = c(TRUE, TRUE, TRUE, FALSE, FALSE, NA,
                                                                FALSE))
  d$day <- as.Date("2020-03-02") - d$flag
  d$things <- as.list(1:7)
  d$grid <- matrix(1:14, 7)
  means <- function(by) coef(nestim(y ~ 1, d, by = by, quiet = TRUE))[, "mean"]
  expect_equal(means("flag"), c("FALSE" = 5, "TRUE" = 3.5))
  expect_equal(means("day"), c("2020-03-01" = 3.5, "2020-03-02" = 5))
  expect_equal(coef(nestim(y ~ a + b * flag, d))[1:2], c(a = 5, b = -1.5))
  expect_refusal(nestim(y ~ a + b * things, d), "column 'things'")
  expect_refusal(nestim(y ~ a + b * grid, d), "column 'grid'")
  expect_refusal(nestim(y ~ a + b * x, list(y = 1:5, x = 1:4)), "4")
})

test_that("a logical column is a condition, a number and a label", {
  d <- survey_data()
  d$flag[4] <- NA
  for (condition in c(~flag, ~ flag == TRUE, ~ !flag == 0, ~ flag > 0, "flag == 'TRUE'")) {
    fit <- function(...) nestim(time ~ 1, d, distribution = "weibull", ..., quiet = TRUE)
    expect_equal(nobs(fit(where = condition)), sum(d$flag, na.rm = TRUE))
    expect_equal(as.data.frame(fit(event = condition))$exact[1], sum(d$flag, na.rm = TRUE))
  }
})

test_that("tibbles, lists, matrices, vectors and files give one answer", {
  d <- decay_data()[c("x", "y")]
  expected <- coef(nestim(y ~ a * exp(-k * x), d))
  path <- tempfile(fileext = ".csv")
  write.csv(d, path, row.names = FALSE)
  for (data in list(as.list(d), as.matrix(d), path)) {
    expect_equal(coef(nestim(y ~ a * exp(-k * x), data)), expected)
  }
  expect_named(fitted(nestim(y ~ a * exp(-k * x), path)), as.character(2:41))
  expect_refusal(nestim(y ~ x, path), "a \\+ b")
  expect_equal(coef(nestim(d$y, distribution = "normal"))[["mean"]], mean(d$y))
  skip_if_not_installed("tibble")
  expect_equal(coef(nestim(y ~ a * exp(-k * x), tibble::as_tibble(d), subset = x > 0)), expected)
})

test_that("plans are files, text or lists, and arguments override them", {
  d <- decay_data()
  text <- "[model]\nformula = 'y ~ a*exp(-k*x)'\n[parameters]\nk = { upper = 0.2 }"
  path <- tempfile(fileext = ".toml")
  writeLines(text, path)
  nested <- list(model = list(formula = y ~ a * exp(-k * x)),
                 parameters = list(k = list(upper = 0.2)))
  for (plan in list(path, text, nested)) {
    expect_equal(coef(nestim(data = d, plan = plan))[["k"]], 0.2)
    expect_equal(coef(nestim(data = d, plan = plan, upper = c(k = 0.1)))[["k"]], 0.1)
  }
  fit <- nestim(path, d, set = "parameters.k.upper=0.25")
  unlink(path)
  expect_equal(unname(predict(fit, list(x = 4))), coef(fit)[["a"]] * exp(-1))
})

test_that("an objective needs no data", {
  fit <- nestim(minimize = ~ (x - 1)^2 + (y - 2)^2, constraint = "x + y <= 1", trace = TRUE)
  expect_equal(coef(fit), c(x = 0, y = 1), tolerance = 1e-6)
  expect_true(all(c("objective", "x", "y") %in% names(fit$trace)))
  expect_refusal(predict(fit), "no data")
})

test_that("mistakes are conditions with place, cause and remedy", {
  d <- decay_data()
  error <- tryCatch(nestim(y ~ 1, d, distribution = "weibul"), error = identity)
  expect_s3_class(error, "nestim_error")
  expect_match(error$place, "distribution")
  expect_match(error$cause, "weibul")
  expect_match(error$remedy, "weibull")
  expect_refusal(nestim(y ~ x, d, intervalls = "wald"), "intervals")
  expect_refusal(nestim(y ~ x, d, weights = x), "count")
  expect_refusal(nestim(y ~ x, d, family = poisson), "distribution")
  expect_refusal(nestim(y ~ x, d, level = NA), "missing")
  expect_refusal(nestim(y ~ x, d, threads = 0), "threads")
  expect_refusal(nestim(minimize = sum), "cannot hold")
  expect_refusal(nestim(y ~ x, mean), "not a table")
  expect_refusal(predict(nestim(y ~ x, d), new_data = d), "new_data")
})
