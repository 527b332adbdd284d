\name{nestim}
\alias{nestim}
\alias{nestim-package}
\title{Fit a Distribution, a Curve or a Regression}
\description{
  Estimates each model in each group of the data. No starting values are needed. Each fit has a
  status, and one that is no optimum gives a warning with the reason.
}
\usage{
nestim(formula = NULL, data = NULL, start = NULL, distribution = NULL, ...,
       subset = NULL, plan = NULL,
       link, curve, log_density, minimize, residuals, objective, constraint,
       response, trials, by, where, event, compute, count, sigma, truncate,
       lower, upper, fixed, per, reference, random, correlated, parameters,
       estimator, minimizer, fallback, starts,
       intervals, level, derived, at, tests, set, seed,
       output, format, report, plots, fitted, bands, trace = FALSE,
       explain = FALSE, print_plan = FALSE,
       threads = getOption("nestim.threads"), plugin_dir = NULL, quiet = FALSE)
}
\arguments{
  \item{formula}{A curve with parameters, as for \code{\link{nls}}, or a linear model without them:
    see \sQuote{Formulas}. The data or a plan's path may stand here too.}
  \item{data}{A data frame, a named list of columns, a numeric vector or a file's path. Rows with
    \code{NA} in a column of the model are left out.}
  \item{start, lower, upper, fixed}{Values by parameter, as a named list or vector.}
  \item{distribution}{A name such as \code{"weibull"} or \code{"mixture(normal, normal)"}, or several
    to rank by AIC. \code{binomial}, \code{poisson} and \code{gaussian} may be family objects. The
    default is \code{"normal"} with a formula, and \code{"weibull"} with \code{Surv()}.}
  \item{\dots}{Any other key of a plan, such as \code{interval}, \code{resolution}, \code{choice},
    \code{prior}, \code{nodes}, \code{resamples}, \code{strategy} or \code{figures}.}
  \item{subset}{An expression that chooses rows, as for \code{\link{lm}}.}
  \item{plan}{The path of a plan in TOML, its text, or the same as nested lists. The other
    arguments override it.}
  \item{link}{What the formula gives: \code{"identity"}, \code{"log"}, \code{"logit"} or
    \code{"probit"}.}
  \item{curve, objective}{The name of a compiled curve, or of a compiled objective.}
  \item{log_density}{Each row's log-likelihood, as text or a one-sided formula.}
  \item{minimize, residuals}{An objective without data: terms to add, or to square and add.}
  \item{constraint}{What the parameters must meet, such as \code{"a + b <= 1"}.}
  \item{response, trials, count, sigma}{The column to fit; and those of a binomial's trials, of the
    units that each row stands for, and of known standard deviations.}
  \item{by}{Columns. Each combination of their labels is fitted on its own.}
  \item{where, event}{The rows to keep, and those whose value is not right-censored. Each is a
    one-sided formula, or text such as \code{"rt < 3 and block != 'practice'"}.}
  \item{compute}{New columns, such as \code{list(old = "age >= 70")}.}
  \item{truncate}{A list with \code{lower}, \code{upper} or both: each a number or a column.}
  \item{per, random}{By parameter, the columns for whose levels it has its own values, or its random
    deviations: \code{list(a = "subject")}.}
  \item{reference}{The level to hold at 0, as in \code{list(t = "placebo")}.}
  \item{correlated}{The parameters whose random effects are correlated.}
  \item{parameters}{All settings by parameter, as in \code{list(sd = list(formula = "cv*mean"))}.}
  \item{estimator, minimizer, fallback}{The criterion (by default \code{"ml"}), the search, and the
    one that takes over if that fails.}
  \item{starts}{Searches from so many starts, and lists the distinct optima.}
  \item{intervals, level}{\code{"profile"} (the default), \code{"wald"}, \code{"bootstrap"} or
    \code{"none"}; and their level, by default 0.95.}
  \item{derived, at}{Quantities to estimate too, such as \code{list(b10 = "quantile(0.1)")}, and the
    covariates' values for them.}
  \item{tests}{Restrictions to test, such as \code{list(flat = "b = 0", same = "equal(a)")}.}
  \item{set}{Changes to any key of the plan, such as \code{"parameters.shape.upper=5"}.}
  \item{seed}{Of all random numbers, by default 1. R's own are neither used nor changed.}
  \item{output, format}{A file for the results, and \code{"table"}, \code{"json"}, \code{"csv"},
    \code{"markdown"} or \code{"latex"}. By default the extension decides. A format without a file
    is printed.}
  \item{report, plots}{An HTML file for the table and the figures, and a folder for the figures as
    SVG files. R draws them.}
  \item{fitted, bands}{CSV files for each row's fitted value, and for the bands along one covariate.}
  \item{trace}{\code{TRUE} keeps every evaluation as the data frame \code{trace} of the result. A
    path saves them as CSV.}
  \item{explain}{Whether the printed table says what each search did.}
  \item{print_plan}{Prints the plan that the call stands for, and fits nothing.}
  \item{threads}{By default all cores. Results do not depend on it.}
  \item{plugin_dir}{Folders to search first for plugins.}
  \item{quiet}{Leaves out notes and the progress bar.}
}
\section{Formulas}{
  A name is a column if the data have it, or if it is a vector of the workspace with as many rows.
  Any other name is a parameter, even if the workspace has a number of that name: hold a constant
  with \code{fixed}.

  \bold{With parameters}, the formula is arithmetic. \code{a[group]} has a value for each level, and a
  condition is 1 or 0. \code{min} and \code{max} of several values compare within a row. R computes
  any call that holds no parameter. A function whose body is one expression is written out in place,
  and so are \code{plogis}, \code{ifelse} and the self-starting models such as \code{SSlogis}.

  \bold{Without parameters}, it is a linear model as for \code{\link{lm}}, with up to 64
  coefficients. They have \code{lm}'s names after \code{b_}, such as \code{b_Intercept} and
  \code{b_dose}. Offsets and \pkg{lme4}'s terms such as \code{(1 + x | subject)} may be used. The link
  is by default that of \code{glm} or \code{survreg}; other distributions need \code{link}.
  \code{y ~ 1} fits the distribution itself.

  The response may be \code{Surv(...)}, or \code{cbind(successes, failures)}. \code{y ~ ... | group} is
  short for \code{by = "group"}.
}
\section{Conditions}{
  A mistake is an error of class \code{nestim_error}, with the members \code{place}, \code{cause} and
  \code{remedy}. A fit whose status is neither \code{converged} nor \code{at_bound} gives a warning of
  class \code{nestim_warning}, with \code{status} and \code{reason}. An interrupt stops the work.
}
\value{
  An object of class \code{"nestim"}, with a fit for each group, model and strategy. It keeps the
  data, and can be saved with \code{\link{saveRDS}}.
}
\seealso{
  The methods \code{\link{coef.nestim}}, \code{\link{predict.nestim}}, \code{\link{anova.nestim}},
  \code{\link{plot.nestim}} and \code{\link{as.data.frame.nestim}}; \code{\link{nestim_simulate}}.
  The library's manual, in \file{share/doc/nestim}, describes the distributions and plans.
}
\examples{
## All data here are simulated.
set.seed(1)
assay <- data.frame(conc = rep(2^(-2:5), 4), batch = gl(2, 16, labels = c("old", "new")))
assay$rate <- 100 * assay$conc / (3 + assay$conc) + rnorm(32, sd = 3)
nestim(rate ~ Vm * conc / (K + conc), assay)
coef(nestim(rate ~ Vm[batch] * conc / (K + conc), assay))

## One distribution for each participant.
trials <- data.frame(id = rep(1:3, each = 100), rt = rnorm(300, 400, 40) + rexp(300, 1 / 100))
coef(nestim(data = trials, distribution = "exgaussian", response = "rt", by = "id"))

## Censored lifetimes, with two distributions ranked.
units <- data.frame(load = runif(80))
life <- rweibull(80, 2, exp(5 - units$load))
units <- transform(units, hours = pmin(life, 120), failed = life < 120)
AIC(nestim(hours ~ load, units, distribution = c("weibull", "lognormal"), event = ~failed))

## Counts with a random intercept.
plots <- data.frame(site = gl(12, 6), x = rnorm(72))
plots$n <- rpois(72, exp(1 + 0.4 * plots$x + rnorm(12, sd = 0.5)[plots$site]))
confint(nestim(n ~ x + (1 | site), plots, distribution = poisson))
}
