# examples/analyses/words.toml in R.
library(rtdists)
source("common.R")

# Each model's x starts with the two levels of the parameter that is tested. Its scale is about
# 1 over the standard errors: without that, nlminb can stop short.
exgaussian <- list(
  name = "exgaussian", test = "same_tau", effect = "tau_effect",
  start = function(rt) {
    tau <- 0.8 * sd(rt)
    c(`tau[high]` = tau, `tau[low]` = tau, `mu[high]` = mean(rt) - tau,
      `mu[low]` = mean(rt) - tau, sigma = 0.3 * sd(rt))
  },
  lower = c(1e-3, 1e-3, 0, 0, 1e-3), scale = rep(50, 5),
  log_density = function(x, trials) {
    tau <- x[trials$level]
    z <- (trials$rt - x[2 + trials$level]) / x[5]
    -log(tau) + (x[5] / tau)^2 / 2 - z * x[5] / tau + pnorm(z - x[5] / tau, log.p = TRUE)
  }
)
diffusion <- list(
  name = "diffusion", test = "same_drift", effect = "drift_effect",
  start = function(rt) {
    c(`drift[high]` = 2, `drift[low]` = 2, boundary = 1.5, delay = 0.8 * min(rt))
  },
  lower = c(-Inf, -Inf, 0.1, 0), scale = c(5, 5, 20, 200),
  log_density = function(x, trials) {
    # A call for each level is quicker than one with a vector of drifts.
    unlist(lapply(1:2, function(level) {
      own <- trials$level == level
      log(ddiffusion(trials$rt[own], trials$correct[own] + 1, a = x[3], v = x[level], t0 = x[4]))
    }))
  }
)

analyse <- function(trials, model) {
  criterion <- function(x) min(-sum(model$log_density(x, trials)), 1e10)
  full <- nlminb(model$start(trials$rt), criterion, scale = model$scale, lower = model$lower)
  same <- nlminb(full$par[-1], function(x) criterion(c(x[1], x)), scale = model$scale[-1],
                 lower = model$lower[-1])
  terms <- function(x) c(x, setNames(x[2] - x[1], model$effect))
  curvature <- optimHess(full$par, criterion, control = list(ndeps = rep(1e-4, length(full$par))))
  label <- paste(model$name, trials$id[1])
  report_terms(label, terms, full$par, solve(curvature))
  statistic <- 2 * (same$objective - full$objective)
  report_test(label, model$test, statistic, 1)
  c(statistic = statistic, effect = terms(full$par)[[model$effect]])
}

rows$level <- match(rows$frequency, c("high", "low"))
for (model in list(exgaussian, diffusion)) {
  each <- sapply(split(rows, rows$id), analyse, model)
  label <- paste(model$name, "all")
  report_test(label, model$test, sum(each["statistic", ]), ncol(each))
  paired <- t.test(each["effect", ])
  report(label, c("mean", "lower", "upper"),
         setNames(c(paired$estimate, paired$conf.int), rep(model$effect, 3)))
}
