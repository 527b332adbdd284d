\name{plot.nestim}
\alias{plot.nestim}
\alias{plot.nestim_study}
\title{Figures of a Fit, a Simulation or a Comparison}
\description{
  Draws the figures of the program's reports with base graphics, each on a page of its own. The
  argument \code{figures} of \code{\link{nestim}} sets their titles, units, scales and groups.
}
\usage{
\method{plot}{nestim}(x, which = NULL, ask = grDevices::dev.interactive(TRUE), ...)
\method{plot}{nestim_study}(x, which = NULL, ask = grDevices::dev.interactive(TRUE), ...)
}
\arguments{
  \item{x}{A result of \code{\link{nestim}}, \code{\link{nestim_simulate}} or
    \code{\link{nestim_compare}}.}
  \item{which}{The numbers of the figures, or their kinds such as \code{"curve"}. By default all.}
  \item{ask}{Whether to wait before each new page.}
  \item{\dots}{Not used.}
}
\value{Invisibly, the captions of the figures, named by their kinds.}
\examples{
set.seed(1)
decay <- data.frame(t = 1:20)  # simulated
decay$y <- 5 * exp(-0.2 * decay$t) + rnorm(20, sd = 0.1)
plot(nestim(y ~ a * exp(-k * t), decay, figures = list(units = list(t = "s"))), "curve")
}
