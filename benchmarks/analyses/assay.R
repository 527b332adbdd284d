# examples/analyses/assay.toml in R. nlme's gnls would not give the maximum of the likelihood.
source("common.R")

compound <- match(rows$compound, c("standard", "sample"))
readings <- c(3000, 15000, 35000)
typical <- exp(mean(log(rows$signal)))

# x has the logarithms of bottom, top, ec50 and hill for each compound, that of the sd at the
# typical signal, and the power.
criterion <- function(x) {
  own <- matrix(exp(x[1:8]), 2)[compound, ]
  mean <- own[, 1] + (own[, 2] - own[, 1]) / (1 + (own[, 3] / rows$dose)^own[, 4])
  -sum(dnorm(rows$signal, mean, exp(x[9]) * (mean / typical)^x[10], log = TRUE))
}
widen <- function(x) x[c(1, 1, 2, 2, 3, 4, 5, 5, 6, 7)]
parallel_criterion <- function(x) criterion(widen(x))

# The logarithm of an unknown's dose over the standard's ec50.
log_ratio <- function(x, reading) {
  log((reading - exp(x[1])) / (exp(x[2]) - reading)) / exp(x[5])
}
unknowns <- sprintf("unknown[%d]", readings)
terms <- function(x) {
  c(setNames(exp(x[1:5]), c("bottom", "top", "ec50[standard]", "ec50[sample]", "hill")),
    s = exp(x[6]) / typical^x[7], p = x[7], potency = exp(x[3] - x[4]),
    setNames(exp(x[3] + log_ratio(x, readings)), unknowns))
}

middle <- median(rows$dose)
parallel <- nlminb(c(log(c(range(rows$signal), middle, middle, 1, typical / 10)), 1),
                   parallel_criterion)
x <- parallel$par
separate <- nlminb(widen(x), criterion)
report_terms("parallel", terms, x, solve(optimHess(x, parallel_criterion)))
report("parallel", "aic", c(fit = 2 * (parallel$objective + length(x))))
report_test("separate", "parallelism", 2 * (parallel$objective - separate$objective), 3)

test_constant_sd <- function(model, fit, criterion) {
  constant <- nlminb(head(fit$par, -1), function(x) criterion(c(x, 0)))
  report_test(model, "constant_sd", 2 * (constant$objective - fit$objective), 1)
}
test_constant_sd("parallel", parallel, parallel_criterion)
test_constant_sd("separate", separate, criterion)

# Each quantity in turn takes the place of the standard's ec50.
profile_of <- function(name, log_ec50) {
  report_profile("parallel", name, function(y) parallel_criterion(replace(y, 3, log_ec50(y))),
                 replace(x, 3, log(terms(x)[[name]])), 3)
}
if (with_profiles) {
  profile_of("potency", function(y) y[3] + y[4])
  for (i in seq_along(readings)) {
    profile_of(unknowns[i], function(y) y[3] - log_ratio(y, readings[i]))
  }
}
