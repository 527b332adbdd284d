# R's own value of the curve at the estimates must be the fitted value.
expect_same_curve <- function(formula, data, ...) {
  fit <- nestim(formula, data, ..., intervals = "none")
  expected <- eval(formula[[3]], c(data, as.list(coef(fit))), environment(formula))
  testthat::expect_equal(unname(fitted(fit)), as.vector(expected), tolerance = 1e-10)
  testthat::expect_equal(predict(fit, data), fitted(fit))
}

test_that("R's spelling means what it does in R", {
  d <- decay_data()
  d$`flow rate` <- d$e <- d$x
  d$flag <- d$x > 4
  d$count <- seq_len(nrow(d))
  hump <- function(u, height, rate = 0.3) {
    height * exp(-rate * u)
  }
  formulas <- c(
    y ~ a + b * x**-0.5 + c * sin(pi * x / 10), y ~ a - b * I(x - 1)^2 / 2 / 3L - -c * -x^0.5,
    y ~ `top value` * e^-k + b * `flow rate`, y ~ a + b * (flag == TRUE) + c * x * !flag,
    y ~ a + b * (x > 2 & g == "wet" | !flag) + c * (g %in% c("dry")) + d * (count %in% 3:9),
    y ~ a + b * log(x, 2) + c * log2(x)^2 + d * pmax(x - 5, 0), y ~ a * plogis(-x, m, 2) + c,
    y ~ a + b * (x - mean(x)) / max(x) + c * besselJ(x, 0), y ~ hump(x, a) + hump(x^2, rate = 1, b),
    y ~ SSasymp(x, Asym, R0, lrc), y ~ ifelse(g == "wet", a, b) * cosh(k * (x - 12)),
    y ~ a * pnorm(-x, m, 4) + b * dnorm(x * m, sd = 9), y ~ Count * exp(-k * x)
  )
  for (formula in formulas) expect_same_curve(formula, d)
})

test_that("each self-starting model is R's", {
  x <- c(0.5, 2, 7)
  for (name in names(self_starting)) {
    model <- getExportedValue("stats", name)
    values <- lapply(setNames(seq_along(formals(model)), names(formals(model))), `/`, 4)
    values[[intersect(c("input", "x"), names(values))]] <- x
    expect_equal(eval(self_starting[[name]], values), c(do.call(model, values)), label = name)
  }
})

test_that("numbers keep every digit, and trees their shape", {
  plan_of <- function(formula) capture.output(nestim(formula, decay_data(), print_plan = TRUE))
  expect_match(plan_of(eval(bquote(y ~ a * x + b * .(0.1 + 0.2)))), "b*0.30000000000000004",
               fixed = TRUE, all = FALSE)
  built <- call("*", call("+", quote(a), quote(x)), call("^", -2, call("-", quote(b), 1)))
  expect_match(plan_of(eval(call("~", quote(y), built))), "(a + x)*(-2)^(b - 1)", fixed = TRUE,
               all = FALSE)
})

test_that("a long formula is whole", {
  set.seed(3)
  d <- as.data.frame(matrix(rnorm(200 * 41), 200))
  names(d) <- c("y", paste0("a_rather_long_name_", 1:40))
  formula <- as.formula(paste("y ~", paste0("b", 1:40, "*", names(d)[-1], collapse = " + ")))
  expect_coefficients(nestim(formula, d, intervals = "none"), coef(lm(y ~ 0 + ., d)))
})

test_that("columns may come from the workspace, and parameters never do", {
  d <- decay_data()
  expected <- coef(nestim(y ~ a * exp(-k * x), d))
  k <- 7
  u <- d$x
  v <- d$y
  expect_equal(coef(nestim(v ~ a * exp(-k * u))), expected)
  expect_equal(coef(nestim(d$y ~ a * exp(-k * d$x))), expected)
  expect_message(nestim(y ~ a * exp(-k * u), d), "'u' is a column from the workspace")
  expect_warning(nestim(y ~ a * exp(-k * x), d, start = c(a = 4)), "'k' is estimated")
  expect_equal(coef(nestim("y ~ a*exp(-k*x)", d)), expected)
  expect_equal(coef(d |> nestim(y ~ a * exp(-k * x))), expected)
  expect_equal(coef(nestim(y ~ b[1] * exp(-b[2] * x), d, list(b = c(4, 1)), lower = c(0, 0))),
               expected, ignore_attr = TRUE, tolerance = 1e-6)
  expect_equal(nobs(nestim(y ~ a * exp(-b * x), d, where = ~ x < k & g == "wet")), 13)
})

test_that("what would be misread is refused with a remedy", {
  d <- survey_data()
  limit <- 1
  expect_refusal(nestim(y ~ x + zz, d), "no column 'zz'")
  expect_refusal(nestim(y ~ I(x - limit), d), "no column 'limit'")
  expect_refusal(nestim(yy ~ x, d), "no column 'yy'")
  expect_refusal(nestim(y ~ a + b * x + (1 | id), d), "random = ")
  expect_refusal(nestim(y ~ (x | id), d), "no fixed term")
  expect_refusal(nestim(y ~ x + (x | id) + (x || g), d), "correlated in one term")
  expect_refusal(nestim(time ~ x, d, distribution = "gamma"), "link")
  expect_refusal(nestim(time ~ x + strata(g), d), "per")
  expect_refusal(nestim(y ~ factor(x), d), "a\\[group\\]")
  expect_refusal(nestim(y ~ ifelse(x > k, sqrt(x - k), 0), d), "pmax")
  expect_refusal(nestim(y ~ a * exq(b * x), d), "exp")
  expect_refusal(nestim(y ~ a * qgamma(0.5, b * z), d), "qgamma")
  expect_refusal(nestim(y ~ a + b * x + NA, d), "missing")
  expect_refusal(nestim(y ~ a + b * x:z, d), "x\\*z")
  expect_refusal(nestim(cbind(y, z) ~ x, d), "binomial")
  expect_refusal(predict(nestim(y ~ g, d), data.frame(g = "new")), "not fitted")
  expect_equal(coef(nestim(y ~ x + zz, d, start = c(zz = 0)))[["zz"]], mean(d$y - d$x))
})
