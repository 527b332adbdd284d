# Times the survey's jobs through the R package, beside R's own functions in the same process.
# usage: benchmarks/run r [PATTERN [SEED [LARGEST-N]]]
suppressPackageStartupMessages({
  library(nestim)
  library(survival)
})
options(nestim.threads = 1)

words <- commandArgs(TRUE)
pattern <- if (length(words) > 0) words[1] else ""
seed <- if (length(words) > 1) as.integer(words[2]) else sample.int(1e7, 1)
sizes <- c(10, 1000, if (length(words) > 2) as.numeric(words[3]) else 1e6)
groups <- 1000

# `ours` has the arguments of nestim() but the data, and each peer is a call on the data `d`.
job <- function(name, draw, ours, ..., least = 10) {
  list(name = name, draw = draw, ours = as.list(substitute(ours))[-1],
       peers = eval(substitute(alist(...))), least = least)
}

lives <- function(n) data.frame(x = rweibull(n, runif(1, 1.5, 3.5), runif(1, 50, 150)))
stressed <- function(n) {
  stress <- runif(n, 24, 30)
  data.frame(x = lives(n)$x * exp(0.6 * (stress - 27)), stress, level = gl(3, 1, n))
}
# Each unit is withdrawn at a time of its own.
censored <- function(rows) {
  end <- pmax(sample(rows$x), sample(rows$x))
  rows$event <- rows$x <= end
  rows$x <- pmin(rows$x, end)
  rows
}
inspected <- function(n) {
  x <- lives(n)$x
  data.frame(left = x * runif(n, 0.7, 0.99), right = x * runif(n, 1.01, 1.3))
}
covariates <- function(n) {
  rows <- data.frame(u = rnorm(n), v = rnorm(n), w = runif(n))
  eta <- 0.5 + 0.4 * rows$u - 0.3 * rows$v + runif(1) * rows$w
  cbind(rows, y = eta + rnorm(n), count = rpois(n, exp(eta)), hit = rbinom(n, 1, plogis(eta)),
        clumped = rnbinom(n, 2, mu = exp(eta)))
}

# Both sides start from the typical values, as in the survey.
curve_job <- function(name, formula, typical, span) {
  draw <- function(n) {
    x <- span[1] + diff(span) * (seq_len(n) %% 10 + runif(n)) / 10
    y <- eval(formula[[3]], c(list(x = x), typical * runif(length(typical), 0.85, 1.15)))
    data.frame(x, y = y + rnorm(n, sd = 0.02 * sd(y)))
  }
  do.call(job, list(name, draw, call("list", formula, start = typical),
                    nls = call("nls", formula, quote(d), typical)))
}

jobs <- list(
  job("weibull", lives, list(distribution = "weibull"), survreg = survreg(Surv(x) ~ 1, d),
      fitdistr = MASS::fitdistr(d$x, "weibull")),
  job("loglogistic", lives, list(distribution = "loglogistic"),
      survreg = survreg(Surv(x) ~ 1, d, dist = "loglogistic")),
  job("gamma", lives, list(distribution = "gamma"), fitdistr = MASS::fitdistr(d$x / 100, "gamma")),
  job("lognormal", lives, list(distribution = "lognormal"),
      fitdistr = MASS::fitdistr(d$x, "lognormal")),
  job("normal", lives, list(distribution = "normal"), fitdistr = MASS::fitdistr(d$x, "normal")),
  job("exponential", lives, list(distribution = "exponential"),
      fitdistr = MASS::fitdistr(d$x, "exponential")),
  job("right-censored weibull", function(n) censored(lives(n)), list(Surv(x, event) ~ 1),
      survreg = survreg(Surv(x, event) ~ 1, d)),
  job("right-censored lognormal", function(n) censored(lives(n)),
      list(distribution = "lognormal", response = "x", event = "event == 1"),
      survreg = survreg(Surv(x, event) ~ 1, d, dist = "lognormal")),
  job("interval-censored weibull", inspected,
      list(distribution = "weibull", interval = c("left", "right")),
      survreg = survreg(Surv(left, right, type = "interval2") ~ 1, d)),
  job("censored regression", function(n) censored(stressed(n)), list(Surv(x, event) ~ stress),
      survreg = survreg(Surv(x, event) ~ stress, d)),
  job("per level", stressed,
      list(distribution = "weibull", response = "x", per = list(scale = "level")),
      survreg = survreg(Surv(x) ~ level, d)),
  curve_job("boxbod", y ~ b1 * (1 - exp(-b2 * x)), c(b1 = 150, b2 = 0.3), c(0.5, 15)),
  curve_job("chwirut", y ~ exp(-b1 * x) / (b2 + b3 * x), c(b1 = 0.3, b2 = 0.02, b3 = 0.01),
            c(0.2, 8)),
  curve_job("rat42", y ~ b1 / (1 + exp(b2 - b3 * x)), c(b1 = 40, b2 = 4, b3 = 0.2), c(0, 45)),
  curve_job("mgh09", y ~ b1 * (x^2 + x * b2) / (x^2 + x * b3 + b4),
            c(b1 = 2, b2 = 3, b3 = 0.5, b4 = 4), c(0.1, 12)),
  curve_job("bennett5", y ~ b1 * (b2 + x)^(-1 / b3), c(b1 = 90, b2 = 2, b3 = 0.8), c(0, 15)),
  job("linear regression", covariates, list(y ~ u + v + w), lm = lm(y ~ u + v + w, d)),
  job("poisson regression", covariates, list(count ~ u + v + w, distribution = "poisson"),
      glm = glm(count ~ u + v + w, poisson, d), least = 100),
  job("logistic regression", covariates, list(hit ~ u + v + w, distribution = "binomial"),
      glm = glm(hit ~ u + v + w, binomial, d), least = 100),
  job("negative-binomial regression", covariates,
      list(clumped ~ u + v + w, distribution = "negative-binomial"),
      glm.nb = MASS::glm.nb(clumped ~ u + v + w, d), least = 100)
)

# The wall clock is fine enough for a short call, and CPU time spares a long one the waits.
seconds_once <- function(run, d) {
  cpu <- sum(proc.time()[1:2])
  began <- Sys.time()
  try(run(d), silent = TRUE)
  ended <- Sys.time()
  resolution <- 0.002
  min(as.double(ended) - as.double(began), sum(proc.time()[1:2]) - cpu + resolution)
}

# The mean over the samples of each one's best time, in up to 15 rounds.
seconds_of <- function(call, samples) {
  run <- function(d) NULL
  body(run) <- call
  best <- Inf
  spent <- 0
  for (round in 1:15) {
    times <- suppressWarnings(vapply(samples, seconds_once, 0, run = run))
    best <- pmin(best, times)
    spent <- spent + sum(times)
    if (spent > 0.1 && (round > 1 || length(samples) == 1)) break
  }
  mean(best)
}

in_words <- function(seconds) {
  unit <- findInterval(seconds, c(1e-3, 1)) + 1
  paste(signif(seconds * c(1e6, 1e3, 1)[unit], 3), c("\u00b5s", "ms", "s")[unit])
}

# A time counts only if the answer is as good as the peer's.
check_answer <- function(job, ours, d) {
  fit <- eval(ours, list(d = d))
  peer <- tryCatch(suppressWarnings(eval(job$peers[[1]], list(d = d))), error = function(e) NULL)
  scale <- if (job$name == "gamma") nrow(d) * log(100) else 0
  if (!is.null(peer) && !isTRUE(logLik(fit) > logLik(peer) - scale - 1e-3)) {
    stop(job$name, ": the log-likelihood is below the peer's")
  }
}

row_of <- function(job) {
  ours <- as.call(c(quote(nestim), job$ours, data = quote(d), intervals = "wald", quiet = TRUE))
  cell <- function(own, peer) {
    sprintf("%s (%s)", in_words(own), format(signif(peer / own, 2), big.mark = ","))
  }
  cells <- character()
  fastest <- character()
  for (n in pmax(sizes, job$least)) {
    samples <- lapply(rep(n, if (n <= 1000) 10 else 1), job$draw)
    if (n == 1000) check_answer(job, ours, samples[[1]])
    peers <- vapply(job$peers, seconds_of, 0, samples)
    if (length(cells) == 0) of_one_group <- min(peers)
    fastest <- union(fastest, names(which.min(peers)))
    cells <- c(cells, cell(seconds_of(ours, samples), min(peers)))
  }
  ours$by <- "id"
  many <- cbind(job$draw(groups * job$least), id = gl(groups, job$least))
  cells <- c(cells, cell(seconds_of(ours, list(many)), groups * of_one_group))
  c(job$name, cells, toString(fastest))
}

show <- function(cells) cat("|", paste(cells, collapse = " | "), "|\n")

cat(sprintf("Seed %d. The ratio to the fastest peer is in brackets.\n\n", seed))
show(c("Job", paste("n =", format(sizes, big.mark = ",", scientific = FALSE, trim = TRUE)),
       "1,000 groups", "Peer"))
cat("|---|--:|--:|--:|--:|---|\n")
for (each in jobs) {
  set.seed(seed)
  if (grepl(pattern, each$name)) show(row_of(each))
}
