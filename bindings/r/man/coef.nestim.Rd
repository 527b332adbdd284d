\name{coef.nestim}
\alias{coef.nestim}
\alias{vcov.nestim}
\alias{confint.nestim}
\alias{logLik.nestim}
\alias{nobs.nestim}
\alias{summary.nestim}
\alias{update.nestim}
\title{Estimates and Figures of a Fit}
\description{
  The usual methods. \code{print}, \code{AIC}, \code{BIC}, \code{sigma}, \code{deviance} (the residual
  sum of squares), \code{df.residual}, \code{formula} and \pkg{nlme}'s \code{ranef} work too.
}
\usage{
\method{coef}{nestim}(object, derived = FALSE, ...)
\method{vcov}{nestim}(object, ...)
\method{confint}{nestim}(object, parm, level = object$level, method = NULL, ...)
\method{logLik}{nestim}(object, ...)
\method{nobs}{nestim}(object, ...)
\method{summary}{nestim}(object, ...)
\method{update}{nestim}(object, formula, ..., evaluate = TRUE)
}
\arguments{
  \item{object}{A result of \code{\link{nestim}}.}
  \item{derived}{Whether to add the derived quantities.}
  \item{parm}{Names of parameters or derived quantities, or the numbers of parameters.}
  \item{level, method}{The level, and \code{"profile"}, \code{"wald"} or \code{"bootstrap"}. If they
    differ from the fit's, it is made again.}
  \item{formula}{A new formula, in which a dot stands for that side of the old one.}
  \item{evaluate}{Whether to fit, or to return the call.}
  \item{\dots}{For \code{update}, the arguments to change.}
}
\details{
  The parameters include those of the spread, such as \code{sd}. That one is the maximum-likelihood
  estimate, while \code{sigma()} divides by the residual degrees of freedom. Mixed models are fitted
  by maximum likelihood, as with \code{REML = FALSE}.

  An end of an interval that the data do not bound is the edge of the parameter's range, which may be
  infinite. One that was not found is \code{NA}.
}
\value{
  With several fits, \code{coef} gives a matrix with a row for each, and \code{vcov} and
  \code{confint} give lists. \code{logLik}, \code{AIC}, \code{BIC} and \code{nobs} take all groups
  together; the first three have a value for each model.

  A summary has the matrix \code{coefficients}, or a list of them, and the data frame \code{fits}.
}
\examples{
set.seed(1)
decay <- data.frame(t = 1:20)  # simulated
decay$y <- 5 * exp(-0.2 * decay$t) + rnorm(20, sd = 0.1)
fit <- nestim(y ~ a * exp(-k * t), decay, derived = list(half = "log(2)/k"))
coef(fit)
confint(fit, c("k", "half"), level = 0.9)
AIC(fit, update(fit, . ~ . + c))
}
