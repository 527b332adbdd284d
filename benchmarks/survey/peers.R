# Times R's fits for survey.py. Each line of standard input is a file, the rows of one sample and a
# call, parted by tabs. The answer is the mean CPU seconds of the call on the file's first samples.
suppressPackageStartupMessages({
  library(data.table)
  library(survival)
  library(fitdistrplus)
  library(mclust)
})
setDTthreads(1)

# rtdists has the density but no fit. This search is given a good start.
by_rtdists <- function(rt, response) {
  criterion <- function(p) {
    density <- rtdists::ddiffusion(rt, response, a = p[1], v = p[2], t0 = p[3], z = p[4] * p[1])
    if (any(density == 0)) 1e6 else -sum(log(density))
  }
  nlminb(c(1, 1, 0.8 * min(rt), 0.5), criterion,
         lower = c(0.01, -Inf, 0, 0.01), upper = c(Inf, Inf, min(rt), 0.99))
}

cpu_seconds <- function() sum(proc.time()[1:2])

# The clock counts milliseconds, so quick calls are repeated.
seconds_of <- function(file, size, call) {
  rows <- data.table::fread(file, nrows = 20 * size, data.table = FALSE)
  groups <- split(rows, (seq_len(nrow(rows)) - 1) %/% size)
  run <- function(d) try(suppressMessages(suppressWarnings(eval(call))), silent = TRUE)
  if (size <= 1000) run(groups[[1]])
  gc()
  start <- cpu_seconds()
  count <- 0
  while (cpu_seconds() - start < 0.1) {
    answer <- run(groups[[count %% length(groups) + 1]])
    count <- count + 1
  }
  if (size > 10 && inherits(answer, "try-error")) stop(answer)
  (cpu_seconds() - start) / count
}

input <- file("stdin", open = "r")
while (length(line <- readLines(input, n = 1)) > 0) {
  words <- strsplit(line, "\t")[[1]]
  sink(nullfile())
  seconds <- seconds_of(words[1], as.numeric(words[2]), str2lang(words[3]))
  sink()
  cat(seconds, "\n")
  flush(stdout())
}
