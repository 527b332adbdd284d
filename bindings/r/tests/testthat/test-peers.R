test_that("a curve agrees with nls", {
  d <- decay_data()
  fit <- nestim(y ~ a * exp(-k * x), d)
  peer <- nls(y ~ a * exp(-k * x), d, c(a = 4, k = 0.3), nls.control(tol = 1e-7))
  expect_named(coef(fit), c("a", "k", "sd"))
  expect_coefficients(fit, coef(peer))
  expect_equal(vcov(fit)[1:2, 1:2], vcov(peer), tolerance = 1e-5)
  expect_likelihood(fit, peer)
  for (figure in c(BIC, nobs, deviance, df.residual, sigma)) expect_equal(figure(fit), figure(peer))
  expect_equal(unname(fitted(fit)), c(fitted(peer)), tolerance = 1e-6)
  expect_equal(unname(residuals(fit)), c(residuals(peer)), tolerance = 1e-5)
  expect_equal(unname(predict(fit, list(x = c(0, 20)))), predict(peer, list(x = c(0, 20))),
               tolerance = 1e-5)

  wider <- nls(y ~ a[g] * exp(-k * x), droplevels(d), list(a = c(4, 4), k = 0.3))
  tests <- anova(fit, nestim(y ~ a[g] * exp(-k * x), d, list(a = c(4, 4), k = 0.3)))
  columns <- c("F value", "Pr(>F)")
  expect_equal(as.list(tests[columns]), as.list(anova(peer, wider)[columns]), tolerance = 1e-6,
               ignore_attr = TRUE)
})

test_that("linear models agree with lm, whatever their terms", {
  d <- survey_data()
  d$x[3] <- d$g[7] <- NA
  formulas <- c(y ~ x + z, y ~ x + z + 0, y ~ x + x + z, y ~ x + flag, y ~ x * g,
                y ~ 0 + g + h, y ~ g:h - 1, y ~ h / x, y ~ (x + z + flag)^2,
                y ~ poly(z, 2) + grade, log(z) ~ I(x^2) + offset(y), y ~ factor(id) + I(x > 0),
                y ~ splines::ns(z, 3) + scale(x), y ~ 0 + z + x:g, y ~ cut(z, c(0, 2, 3)))
  for (formula in formulas) {
    fit <- nestim(formula, d)
    peer <- lm(formula, d, na.action = na.exclude)
    expect_coefficients(fit, coef(peer))
    expect_likelihood(fit, peer)
    expect_equal(residuals(fit), residuals(peer), tolerance = 1e-6)
    for (interval in c("confidence", "prediction")) {
      expect_equal(predict(fit, d[5:9, ], interval = interval, level = 0.9),
                   predict(peer, d[5:9, ], interval = interval, level = 0.9), tolerance = 1e-6)
    }
  }
  expect_no_match(format(nestim(y ~ count, d)), "nearly")
  expect_named(coef(nestim(y ~ x + z, d, start = c(b_x = 1), set = "parameters.b_z.upper=9")),
               c("b_Intercept", "b_x", "b_z", "sd"))
  fit <- nestim(y ~ x * h, d, subset = z > 1.5)
  peer <- lm(y ~ x * h, d, subset = z > 1.5)
  expect_named(coef(fit), c("b_Intercept", "b_x", "b_hp", "b_x:hp", "sd"))
  expect_equal(unname(confint(fit, 1:4, 0.8)), unname(confint(peer, level = 0.8)), tolerance = 1e-5)
  expect_equal(predict(fit, d, se.fit = TRUE)$se.fit, predict(peer, d, se.fit = TRUE)$se.fit)
  expect_coefficients(update(fit, . ~ . - x:h), coef(update(peer, . ~ . - x:h)))
  expect_coefficients(nestim(y ~ ., d[c("x", "y", "h")]), coef(lm(y ~ x + h, d)))
})

test_that("counts agree with glm", {
  d <- survey_data()
  tight <- glm.control(1e-12)
  cases <- list(list(count ~ x + g + offset(log(z)), poisson()),
                list(flag ~ x, binomial("probit")), list(h ~ z, binomial()),
                list(cbind(hits, 8 - hits) ~ x, binomial()))
  for (case in cases) {
    fit <- nestim(case[[1]], d, distribution = case[[2]])
    peer <- glm(case[[1]], case[[2]], d, control = tight)
    expect_coefficients(fit, coef(peer))
    expect_likelihood(fit, peer)
    expect_equal(fitted(fit), fitted(peer), tolerance = 1e-6)
    expect_equal(residuals(fit), residuals(peer, "response"), tolerance = 1e-6)
    expect_equal(predict(fit, d[1:3, ]), predict(peer, d[1:3, ], "response"), tolerance = 1e-6)
  }
  fit <- nestim(count ~ x + z, d, distribution = "poisson")
  peer <- glm(count ~ x + z, poisson, d, control = tight)
  expect_equal(unname(vcov(fit)), unname(vcov(peer)), tolerance = 1e-6)
  expect_equal(anova(update(fit, . ~ x), fit)[2, "Pr(>Chisq)"],
               anova(update(peer, . ~ x), peer, test = "Chisq")[2, "Pr(>Chi)"], tolerance = 1e-6)
})

test_that("lifetimes agree with survreg", {
  skip_if_not_installed("survival")
  d <- survey_data()
  d$from <- ifelse(d$time < 2, NA, floor(d$time))
  d$to <- ifelse(d$status == 1, NA, pmax(2, floor(d$time) + 1))
  formulas <- c(survival::Surv(time, status) ~ x + g,
                survival::Surv(time, flag, type = "left") ~ x,
                survival::Surv(from, to, type = "interval2") ~ x)
  for (formula in formulas) {
    for (name in c("weibull", "lognormal", "loglogistic")) {
      fit <- nestim(formula, d, distribution = name)
      peer <- survival::survreg(formula, d, dist = name)
      size <- seq_along(coef(peer))
      expect_coefficients(fit, coef(peer))
      expect_equal(unname(vcov(fit)[size, size]), unname(vcov(peer)[size, size]), tolerance = 1e-5)
      expect_likelihood(fit, peer)
      expect_equal(predict(fit, d[1:4, ], "quantile", p = 0.1, se.fit = TRUE),
                   predict(peer, d[1:4, ], "quantile", p = 0.1, se.fit = TRUE), tolerance = 1e-5)
    }
  }
  peer <- survival::survreg(survival::Surv(time, status) ~ 1, d)
  expect_equal(coef(nestim(Surv(time, status) ~ 1, d)),
               c(scale = exp(coef(peer)[[1]]), shape = 1 / peer$scale), tolerance = 1e-6)
  # With delayed entry, an exponential's mean is the exposure for each failure.
  late <- nestim(Surv(time / 3, time, status) ~ 1, d, distribution = "exponential")
  expect_equal(unname(predict(late, d[1, ], "mean")), sum(d$time * 2 / 3) / sum(d$status == 2))
})

test_that("mixed models agree with lme4", {
  skip_if_not_installed("lme4")
  d <- survey_data()
  d$y <- d$y + rnorm(12)[d$id] * d$x + rnorm(24)[d$id + 12 * (d$h == "p")]
  for (formula in c(y ~ x + (x | id), y ~ x + (x || id), y ~ x + (1 | id / h),
                    y ~ x + (1 | id) + (1 | g))) {
    fit <- nestim(formula, d, intervals = "wald")
    peer <- lme4::lmer(formula, d, REML = FALSE, control = lme4::lmerControl("bobyqa"))
    expect_coefficients(fit, lme4::fixef(peer), 1e-4)
    expect_likelihood(fit, peer, 1e-7)
    expect_equal(sigma(fit), sigma(peer), tolerance = 1e-4)
    expect_equal(fitted(fit), fitted(peer), tolerance = 1e-4)
    expect_equal(predict(fit, d[1:5, ], population = TRUE), predict(peer, d[1:5, ], re.form = NA),
                 tolerance = 1e-4)
  }
  expect_equal(lme4::ranef(fit)$id[[1]], lme4::ranef(peer)$id[[1]], tolerance = 1e-4)

  fit <- nestim(count ~ exp(a + b * x), d, distribution = "poisson", random = list(a = "id"))
  peer <- lme4::glmer(count ~ x + (1 | id), d, poisson, nAGQ = 15)
  expect_coefficients(fit, c(lme4::fixef(peer), lme4::getME(peer, "theta")), 1e-4)
})
