# What the four analyses share. Each is run as: Rscript NAME.R DATA [profiles]
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1])
# An R user would settle for standard errors, so profiles are made for the check and not timed.
with_profiles <- length(arguments) > 1

# Prints a line for each value, in the words of nestim's JSON.
report <- function(model, field, values) {
  cat(sprintf("%s\t%s\t%s\t%.12g\n", model, names(values), field, values), sep = "")
}

report_test <- function(model, name, statistic, df) {
  report(model, "statistic", setNames(statistic, name))
  report(model, "p", setNames(pchisq(statistic, df, lower.tail = FALSE), name))
}

# The estimates and delta-method errors of terms(x), a named vector.
report_terms <- function(model, terms, x, covariance) {
  slopes <- numDeriv::jacobian(terms, x, method.args = list(r = 2))
  report(model, "estimate", terms(x))
  errors <- sqrt(rowSums(slopes %*% covariance * slopes))
  report(model, "std_error", setNames(errors, names(terms(x))))
}

# The 95% profile interval of exp(x[index]), at the minimum x of a negative log-likelihood.
report_profile <- function(model, name, criterion, x, index) {
  excess <- function(value) {
    # A trial step may leave the domain, from which nlminb draws back.
    held <- suppressWarnings(
      nlminb(x[-index], function(rest) criterion(append(rest, value, index - 1)))
    )
    2 * (held$objective - criterion(x)) - qchisq(0.95, 1)
  }
  reach <- 3 * sqrt(solve(optimHess(x, criterion))[index, index])
  end <- function(side) exp(uniroot(excess, x[[index]] + c(0, side * reach), tol = 1e-8)$root)
  report(model, "lower", setNames(end(-1), name))
  report(model, "upper", setNames(end(1), name))
}

# Start-up is R itself and its packages: all that comes before this file is read.
invisible(loadNamespace("numDeriv"))
report("R", "seconds", c(start_up = sum(proc.time()[-3])))
