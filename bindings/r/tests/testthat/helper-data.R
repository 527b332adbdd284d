# Simulated data. Each call gives the same rows.
options(nestim.threads = 1)

decay_data <- function(n = 40) {
  set.seed(11)
  x <- rep_len(seq(0.5, 10, length.out = 20), n)
  g <- factor(rep(c("wet", "dry"), each = n / 2), c("wet", "unused", "dry"))
  data.frame(x, g, y = ifelse(g == "wet", 5, 4) * exp(-0.3 * x) + rnorm(n, sd = 0.1))
}

survey_data <- function(n = 120) {
  set.seed(12)
  rows <- data.frame(x = rnorm(n), z = runif(n, 1, 3), g = sample(c("c", "a", "b"), n, TRUE),
                     h = factor(sample(c("p", "q"), n, TRUE), c("q", "p")), flag = runif(n) < 0.4,
                     grade = ordered(sample(1:3, n, TRUE)), id = rep_len(1:12, n))
  rows$y <- 1 + rows$x - rows$z + (rows$g == "b") + rnorm(12)[rows$id] + rnorm(n)
  rows$count <- rpois(n, exp(0.5 + 0.4 * rows$x + rnorm(12, sd = 0.5)[rows$id]))
  rows$hits <- rbinom(n, 8, plogis(rows$x))
  life <- rweibull(n, 2, exp(2 + 0.5 * rows$x))
  rows$time <- pmin(life, 12)
  rows$status <- 1 + (life < 12)
  rows
}

# Of the coefficients that the peer has, which come first.
expect_coefficients <- function(fit, expected, tolerance = 1e-6) {
  testthat::expect_equal(unname(coef(fit)[seq_along(expected)]), unname(expected),
                         tolerance = tolerance)
}

expect_likelihood <- function(fit, peer, tolerance = 1e-8) {
  testthat::expect_equal(c(logLik(fit), AIC(fit)), c(logLik(peer), AIC(peer)),
                         tolerance = tolerance)
}

expect_refusal <- function(call, pattern) {
  testthat::expect_error(call, pattern, class = "nestim_error")
}
