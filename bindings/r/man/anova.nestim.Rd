\name{anova.nestim}
\alias{anova.nestim}
\title{Tests of Nested Models}
\description{
  Tests each model against the one before it, in each group. Least squares with an estimated
  \code{sd} has the F test, and all else the likelihood-ratio test. With one model, it shows the
  \code{tests} that the fit was asked for.
}
\usage{
\method{anova}{nestim}(object, ..., test = NULL)
}
\arguments{
  \item{object, \dots}{Results of \code{\link{nestim}} for the same rows, each with one model.}
  \item{test}{Not needed. \code{"F"}, \code{"Chisq"} or \code{"LRT"} is accepted if it is the test
    that applies.}
}
\details{
  The caller must know that the smaller model is a special case of the larger, away from the edge of
  its range. For a restriction on an edge, such as a random effect's sd of 0, the p-value is too large.
  The argument \code{tests} of \code{\link{nestim}} then uses a bootstrap.
}
\value{A table of class \code{"anova"}.}
\examples{
set.seed(1)
decay <- data.frame(t = 1:20)  # simulated
decay$y <- 5 * exp(-0.2 * decay$t) + rnorm(20, sd = 0.1)
plain <- nestim(y ~ a * exp(-k * t), decay)
anova(plain, update(plain, . ~ . + c))
anova(update(plain, tests = list(rate = "k = 0.2")))
}
