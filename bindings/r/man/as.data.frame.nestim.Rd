\name{as.data.frame.nestim}
\alias{as.data.frame.nestim}
\alias{format.nestim}
\title{A Fit as a Data Frame or as Text}
\description{
  The same tables and text as the program writes. \pkg{broom}'s \code{tidy} (with \code{conf.int} and
  \code{conf.level}), \code{glance} and \code{augment} (with \code{newdata}) work too.
}
\usage{
\method{as.data.frame}{nestim}(x, row.names = NULL, optional = FALSE, ...,
              what = c("terms", "fits", "tests", "optima", "fitted", "bands"))
\method{format}{nestim}(x, format = c("table", "json", "csv", "markdown", "latex", "html"),
       ...)
}
\arguments{
  \item{x}{A result of \code{\link{nestim}}.}
  \item{what}{What has a row: each term of each fit, as in the program's CSV; each fit; each test;
    each term at each optimum of several starts; each row of the data; or each of 101 points along
    the covariate.}
  \item{format}{The kind of text.}
  \item{row.names, optional, \dots}{Not used.}
}
\value{A data frame, or one string.}
\examples{
set.seed(1)
lives <- data.frame(lot = gl(2, 30), hours = rweibull(60, 2, 100))  # simulated
fits <- nestim(hours ~ 1, lives, distribution = c("weibull", "gamma"), by = "lot")
as.data.frame(fits)[c("lot", "model", "term", "estimate", "lower", "upper")]
cat(format(fits, "markdown"))
}
