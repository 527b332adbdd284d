# examples/analyses/silver.toml in R.
source("common.R")

# Most resamples barely identify a second component. So the amplitudes are projected out, and the
# second rate starts from the best of a grid.
linear_fit <- function(rates, counts) {
  .lm.fit(cbind(exp(-outer(rows$t, rates)), 1) / rows$error, counts / rows$error)
}
chi_square <- function(log_rates, counts) sum(linear_fit(exp(log_rates), counts)$residuals^2)
grid <- -log(max(rows$t)) + seq(-2, 5, by = 0.5)

fit_both <- function(counts) {
  one <- optimize(chi_square, range(grid), counts = counts, tol = 1e-8)
  screened <- vapply(grid, function(rate) chi_square(c(one$minimum, rate), counts), 0)
  two <- nlminb(c(one$minimum, grid[which.min(screened)]), chi_square, counts = counts)
  list(one = exp(one$minimum), two = sort(exp(two$par), decreasing = TRUE),
       statistic = one$objective - two$objective)
}

# Finishes a fit with nls, for its covariance, which is scaled back to the known errors.
finish <- function(model, formula, rates) {
  index <- seq_along(rates)
  start <- c(linear_fit(rates, rows$counts)$coefficients, 1 / rates)
  names(start) <- c(paste0("a", index), "background", paste0("tau", index))
  fit <- nls(formula, rows, start, weights = 1 / rows$error^2)
  terms <- function(x) c(x, setNames(log(2) * x[paste0("tau", index)], paste0("half_life", index)))
  report_terms(model, terms, coef(fit), summary(fit)$cov.unscaled)
  report_test(model, "fit", deviance(fit), df.residual(fit))
  fit
}

observed <- fit_both(rows$counts)
one <- finish("one", counts ~ a1 * exp(-t / tau1) + background, observed$one)
two <- finish("two", counts ~ a1 * exp(-t / tau1) + a2 * exp(-t / tau2) + background, observed$two)

set.seed(1)
resampled <- replicate(1000, fit_both(rnorm(nrow(rows), fitted(one), rows$error))$statistic)
report("two", "statistic", c(one_component = observed$statistic))
report("two", "p", c(one_component = mean(c(TRUE, resampled >= observed$statistic))))
