# examples/analyses/capacitors.toml in R.
library(survival)
source("common.R")

# Centred on the conditions of use, so that the intercept is the location there.
arrhenius <- function(celsius) 11604.5 / (celsius + 273.15)
rows$heat <- arrhenius(rows$celsius) - arrhenius(55)
rows$load <- log(rows$volts / 35)

# The logarithms of B10 and of the mean, less the location, for survreg's scale s.
offsets <- list(
  weibull = function(s) c(b10 = s * log(-log(0.9)), mean_life = lgamma(1 + s)),
  lognormal = function(s) c(b10 = s * qnorm(0.1), mean_life = s^2 / 2),
  loglogistic = function(s) c(b10 = s * qlogis(0.1), mean_life = log(pi * s / sin(pi * s)))
)

# The negative log-likelihood, with the logarithm of a life in the place of the intercept.
criterion_for <- function(family, life) {
  function(x) {
    s <- exp(x[4])
    location <- x[1] - offsets[[family]](s)[[life]] + x[2] * rows$heat + x[3] * rows$load
    -sum(log(ifelse(rows$failed == 1, dsurvreg(rows$hours, location, s, family),
                    1 - psurvreg(rows$hours, location, s, family))))
  }
}

fits <- list()
for (family in names(offsets)) {
  fit <- fits[[family]] <- survreg(Surv(hours, failed) ~ heat + load, rows, dist = family)
  terms <- function(x) {
    s <- exp(x[4])
    c(a = x[1] - x[2] * arrhenius(55) - x[3] * log(35), energy = x[2], power = x[3],
      if (family == "lognormal") c(sdlog = s) else c(shape = 1 / s),
      exp(x[1] + offsets[[family]](s)))
  }
  x <- unname(c(coef(fit), log(fit$scale)))
  model <- sprintf("common (%s)", family)
  report_terms(model, terms, x, vcov(fit))
  report(model, "aic", c(fit = AIC(fit)))
  for (life in if (with_profiles) c("b10", "mean_life")) {
    report_profile(model, life, criterion_for(family, life), c(log(terms(x)[[life]]), x[-1]), 1)
  }
}

rows$cell <- factor(sprintf("shape[%d,%d]", rows$celsius, rows$volts))
separate <- survreg(Surv(hours, failed) ~ heat + load + strata(cell), rows)
report("separate", "estimate", setNames(1 / separate$scale, levels(rows$cell)))
report_test("separate", "same_shape", 2 * (separate$loglik[2] - fits$weibull$loglik[2]),
            nlevels(rows$cell) - 1)
