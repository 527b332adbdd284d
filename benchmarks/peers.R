# Times R's fits. Each line of the file JOBS is "FILE PEER FAMILY", where FILE has the columns
# g (a group) and x, and for a regression also event and stress. For each job it prints the mean
# seconds per group, each group at its best of three.
#
# usage: Rscript peers.R JOBS
suppressPackageStartupMessages({
  library(survival)
  library(fitdistrplus)
})

fit_of <- function(peer, family) {
  if (peer == "fitdistrplus") return(function(d) fitdist(d$x, family))
  function(d) {
    model <- if (is.null(d$stress)) Surv(x) ~ 1 else Surv(x, event) ~ stress
    survreg(model, d, dist = family)
  }
}

seconds_of <- function(fit, group) {
  min(replicate(3, {
    start <- Sys.time()
    suppressWarnings(fit(group))
    as.numeric(Sys.time() - start, units = "secs")
  }))
}

jobs <- read.table(commandArgs(trailingOnly = TRUE)[1], col.names = c("file", "peer", "family"))
for (i in seq_len(nrow(jobs))) {
  data <- read.csv(jobs$file[i])
  fit <- fit_of(jobs$peer[i], jobs$family[i])
  cat(mean(sapply(split(data, data$g), function(group) seconds_of(fit, group))), "\n")
}
