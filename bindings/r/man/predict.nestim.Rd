\name{predict.nestim}
\alias{predict.nestim}
\alias{fitted.nestim}
\alias{residuals.nestim}
\title{Predictions, Fitted Values and Residuals}
\description{
  Each has a value for every row of the data, in their order. It is \code{NA} where the row was left
  out. With \code{by}, a row gets the value of its own group.
}
\usage{
\method{predict}{nestim}(object, newdata = NULL, type = c("response", "mean", "quantile"),
        p = 0.5, interval = c("none", "confidence", "prediction"),
        level = object$level, se.fit = FALSE, population = FALSE, ...)
\method{fitted}{nestim}(object, ...)
\method{residuals}{nestim}(object, type = c("response", "quantile"), ...)
}
\arguments{
  \item{object}{A result of \code{\link{nestim}}.}
  \item{newdata}{New rows. If they lack the columns of \code{by}, each group predicts them all.}
  \item{type}{\code{"response"} is the median, which with symmetric errors is the curve, or the mean
    of a count. A residual is the observed value less that, or the normal score of its fitted
    probability. A censored row has none.}
  \item{p}{The probability of the quantile.}
  \item{interval, level}{A Wald interval for the value, or one for a new response.}
  \item{se.fit}{Whether to add standard errors.}
  \item{population}{With random effects: whether to predict for the median group, in place of each
    row's own. A new level always gets that.}
  \item{\dots}{For \code{fitted}, arguments of \code{predict}.}
}
\details{
  Values are on the scale of the formula's left side, and not that of the link. For
  \code{cbind(successes, failures)} they are proportions. If the data were a file, the values are
  those of the rows that were used, named by their lines.
}
\value{
  A vector, or with several models a matrix with a column for each. With an interval, a matrix of
  \code{fit}, \code{lwr} and \code{upr}, or a list of those. With \code{se.fit}, a list of \code{fit}
  and \code{se.fit}.
}
\examples{
set.seed(1)
decay <- data.frame(t = 1:20)  # simulated
decay$y <- 5 * exp(-0.2 * decay$t) + rnorm(20, sd = 0.1)
fit <- nestim(y ~ a * exp(-k * t), decay)
predict(fit, data.frame(t = c(0, 10)), interval = "confidence")
plot(fitted(fit), residuals(fit))
}
