\name{nestim_simulate}
\alias{nestim_simulate}
\alias{nestim_compare}
\title{Simulate a Plan, or Compare Minimizers}
\description{
  \code{nestim_simulate} measures each strategy's bias, spread, RMSE and coverage on drawn samples.
  \code{nestim_compare} ranks minimizers, or the plans' own strategies, on the plans' problems.
}
\usage{
nestim_simulate(plan = NULL, data = NULL, ..., formula = NULL, estimates = FALSE,
                output = NULL, format = NULL, report = NULL, plots = NULL,
                threads = getOption("nestim.threads"), plugin_dir = NULL,
                quiet = FALSE)

nestim_compare(plans = NULL, minimizers = NULL, data = NULL, ..., formula = NULL,
               suite = NULL, problems = NULL, starts = 1, spread = 50,
               budget = 1e5, raw = FALSE,
               output = NULL, format = NULL, report = NULL, plots = NULL,
               threads = getOption("nestim.threads"), plugin_dir = NULL,
               quiet = FALSE)
}
\arguments{
  \item{plan, plans}{A plan as for \code{\link{nestim}}; for a comparison, also several.}
  \item{data}{The design of a simulation, or the data of all the plans.}
  \item{\dots}{Keys of the plan, as for \code{\link{nestim}}. A simulation needs \code{truth}, and
    takes \code{n}, \code{replications} and \code{outliers}.}
  \item{formula}{A curve with every parameter written out.}
  \item{estimates}{\code{TRUE} keeps every replication's estimates as the data frame
    \code{estimates} of the result. A path saves them as CSV.}
  \item{minimizers}{Names, patterns such as \code{"nlopt:LD_*"}, \code{"all"} or \code{"auto"}.}
  \item{suite, problems}{Adds the bundled problems of \code{"mgh"} or \code{"hs"}, or those of them
    whose names match.}
  \item{starts, spread}{The starts on each problem, and how far in percent the later ones are moved.}
  \item{budget}{The most evaluations in one run.}
  \item{raw}{Whether minimizers get the problem as it is typed, without scaling or restarts.}
  \item{output, format, report, plots, threads, plugin_dir, quiet}{As for \code{\link{nestim}}.}
}
\details{
  The runs of a comparison take place in R's own process. A minimizer that hangs or crashes takes R
  with it, so try an unknown one with the program first.
}
\value{
  An object for \code{print}, \code{as.data.frame} and \code{\link[=plot.nestim]{plot}}. A comparison
  also has the data frame \code{ranking}.
}
\examples{
nestim_simulate(distribution = "weibull", truth = list(scale = 100, shape = c(1, 2)),
                n = c(10, 40), replications = 100, threads = 1)
nestim_compare(suite = "mgh", problems = c("rosenbrock", "beale"),
               minimizers = c("auto", "nlopt:LN_BOBYQA"), threads = 1)
}
