# Times models with random effects beside lme4, glmmTMB and nlme, on simulated data, and checks that
# the log-likelihoods agree.
#
# usage: Rscript random.R NESTIM [PATTERN [SEED]]
suppressPackageStartupMessages({
  library(lme4)
  library(glmmTMB)
})
arguments <- commandArgs(trailingOnly = TRUE)
nestim <- normalizePath(arguments[1])
pattern <- if (length(arguments) > 1) arguments[2] else ""
seed <- if (length(arguments) > 2) as.integer(arguments[3]) else sample.int(1e7, 1)
patience <- 0.5  # seconds, within which a fit is repeated
same <- 1e-6     # of the log-likelihood, or 0.01: as close as the peers' defaults come

by_level <- function(level, sd) rnorm(max(level), sd = sd)[level]
in_groups <- function(groups) {
  data.frame(g = rep(seq_len(groups), each = 10), x = rep(0:9, groups) + runif(10 * groups))
}
# Each level of g meets so many levels of h.
crossing <- function(size) {
  h <- as.vector(replicate(size[1], sample.int(size[2], size[3])))
  data.frame(g = rep(seq_len(size[1]), each = size[3]), h = h, x = runif(length(h), -1, 1))
}
lines_of <- function(d, slope_sd) {
  intercept <- by_level(d$g, 1)
  10 + 2 * intercept + (1 + slope_sd * (0.4 * intercept + by_level(d$g, 0.9))) * d$x
}
with_noise <- function(d, mean) cbind(d, y = rnorm(nrow(d), mean))
counts <- function(groups) {
  d <- in_groups(groups)
  cbind(d, y = rpois(nrow(d), exp(0.5 + 0.1 * d$x + by_level(d$g, 0.7))))
}
growth <- function(groups) {
  d <- in_groups(groups)
  with_noise(d, (30 + by_level(d$g, 4)) / (1 + exp((5 + by_level(d$g, 0.6) - d$x) / 1.2)))
}

# Each peer takes the data and gives its log-likelihood.
by_lmer <- function(formula) function(d) logLik(lmer(formula, d, REML = FALSE))
by_glmer <- function(formula, family) function(d) logLik(glmer(formula, d, family))
by_tmb <- function(formula, family = gaussian) function(d) logLik(glmmTMB(formula, d, family))
by_lme <- function(random) function(d) logLik(nlme::lme(y ~ x, d, random, method = "ML"))
# With more than one node, glmer measures from the saturated model.
by_quadrature <- function(d) {
  logLik(lme4::glmer(y ~ x + (1 | g), d, poisson, nAGQ = 15)) + sum(dpois(d$y, d$y, log = TRUE))
}
# It needs starts, and is given the truth.
by_nlme <- function(d) {
  logLik(nlme::nlme(y ~ top / (1 + exp((middle - x) / width)), d, top + middle + width ~ 1,
                    nlme::pdDiag(top + middle ~ 1), ~g, c(top = 30, middle = 5, width = 1.2)))
}

line <- "model.formula = 'y ~ a + b*x'"
slopes <- c(line, "model.correlated = ['a', 'b']", "parameters.b.random = 'g'")
of_g <- "parameters.a.random = 'g'"
of_both <- "parameters.a.random = ['g', 'h']"
rates <- c("model.distribution = 'poisson'", "model.formula = 'y ~ exp(a + b*x)'", of_g)
curve <- c("model.formula = 'y ~ top/(1 + exp((middle - x)/width))'",
           "parameters.top.random = 'g'", "parameters.middle.random = 'g'")
laplace <- "strategy.nodes = 1"
crossings <- list(c(30, 20, 20), c(1000, 100, 100), c(3000, 1000, 25))

jobs <- list(
  "intercept and slope" = list(
    sizes = list(20, 10000), plan = c(slopes, of_g),
    draw = function(groups) with_noise(d <- in_groups(groups), lines_of(d, 0.5)),
    peers = list(lmer = by_lmer(y ~ x + (x | g)), lme = by_lme(~ x | g))),
  "Poisson, Laplace" = list(
    sizes = list(20, 10000), plan = c(rates, laplace), draw = counts,
    peers = list(glmer = by_glmer(y ~ x + (1 | g), poisson),
                 glmmTMB = by_tmb(y ~ x + (1 | g), poisson))),
  "Poisson, quadrature" = list(
    sizes = list(20, 10000), plan = rates, draw = counts, peers = list(glmer = by_quadrature)),
  # nlme linearizes the curve, so its likelihood is another.
  "logistic curve, Laplace" = list(
    sizes = list(20, 1000), plan = c(curve, laplace), draw = growth, peers = list(nlme = by_nlme),
    differs = TRUE),
  "logistic curve, quadrature" = list(
    sizes = list(20, 1000), plan = curve, draw = growth, peers = list(nlme = by_nlme),
    differs = TRUE),
  "nested" = list(
    sizes = list(20, 10000), plan = c(line, of_both),
    draw = function(groups) {
      d <- transform(in_groups(groups), h = (g - 1) %/% 4 + 1)
      with_noise(d, lines_of(d, 0) + by_level(d$h, 2))
    },
    peers = list(lmer = by_lmer(y ~ x + (1 | g) + (1 | h)))),
  "crossed" = list(
    sizes = crossings, plan = c(line, of_both),
    draw = function(size) with_noise(d <- crossing(size), lines_of(d, 0) + by_level(d$h, 0.7)),
    peers = list(lmer = by_lmer(y ~ x + (1 | g) + (1 | h)))),
  "crossed, with a slope" = list(
    sizes = list(c(30, 20, 20), c(500, 200, 50)), plan = c(slopes, of_both),
    draw = function(size) with_noise(d <- crossing(size), lines_of(d, 0.5) + by_level(d$h, 0.7)),
    peers = list(lmer = by_lmer(y ~ x + (x | g) + (1 | h)))),
  "crossed, binary" = list(
    sizes = list(c(30, 20, 20), c(500, 100, 40)),
    plan = c("model.distribution = 'binomial'", "model.formula = 'y ~ 1/(1 + exp(-(a + b*x)))'",
             of_both),
    draw = function(size) {
      d <- crossing(size)
      cbind(d, y = rbinom(nrow(d), 1, plogis(d$x + by_level(d$g, 1) + by_level(d$h, 0.7))))
    },
    peers = list(glmer = by_glmer(y ~ x + (1 | g) + (1 | h), binomial),
                 glmmTMB = by_tmb(y ~ x + (1 | g) + (1 | h), binomial))))

# The mean CPU time of a call, that of its child processes included, and its result.
timed <- function(call) {
  invisible(gc())
  spent <- function() sum(proc.time()[-3])
  start <- spent()
  for (count in 1:100) {
    loglik <- as.numeric(call())
    if (spent() - start > patience) break
  }
  list(seconds = (spent() - start) / count, loglik = loglik)
}

# The shell times the whole process, since starting one from R costs as much as a small fit.
by_nestim <- function(plan, d) {
  files <- file.path(tempdir(), c("data.csv", "plan.toml", "fit.json"))
  write.csv(d, files[1], row.names = FALSE)
  writeLines(c("data.file = 'data.csv'", "inference.intervals = 'wald'", plan), files[2])
  seconds <- function(count) {
    fit <- paste(shQuote(nestim), "fit", shQuote(files[2]), "--threads 1 --quiet --format json >",
                 shQuote(files[3]))
    script <- sprintf("TIMEFORMAT='%%U %%S'; time for _ in {1..%d}; do %s; done", count, fit)
    said <- system2("bash", c("-c", shQuote(script)), stdout = TRUE, stderr = TRUE)
    sum(scan(text = tail(said, 1), quiet = TRUE)) / count
  }
  once <- seconds(1)
  fit <- jsonlite::read_json(files[3])$fits[[1]]
  stopifnot(fit$status %in% c("converged", "at_bound"))
  list(seconds = if (once > patience / 2) once else seconds(min(20, patience %/% once)),
       loglik = fit$loglik)
}

# Prints a row for each peer, and says whether all agree.
compare <- function(name, job, size) {
  set.seed(seed)
  d <- job$draw(size)
  ours <- by_nestim(job$plan, d)
  all(vapply(names(job$peers), function(peer) {
    fit <- function() suppressMessages(suppressWarnings(job$peers[[peer]](d)))
    theirs <- tryCatch(timed(fit), error = function(e) list(seconds = NA, loglik = NA))
    gap <- ours$loglik - theirs$loglik
    cat(sprintf("| %s | %s | %d | %.1f | %s | %.0f | %.1f | %.1g |\n", name,
                paste(head(size, 2), collapse = " by "), nrow(d), 1000 * ours$seconds, peer,
                1000 * theirs$seconds, theirs$seconds / ours$seconds, gap))
    isTRUE(job$differs) || is.na(gap) || abs(gap) < max(0.01, same * abs(ours$loglik))
  }, TRUE))
}

cat("Seed", seed, "\n\n")
cat("| Model | Levels | Rows | nestim, ms | Peer | Its time, ms | Ratio |",
    "Log-likelihood, less its |\n")
cat("|---|--:|--:|--:|---|--:|--:|--:|\n")
agree <- TRUE
for (name in grep(pattern, names(jobs), value = TRUE))
  for (size in jobs[[name]]$sizes) agree <- compare(name, jobs[[name]], size) && agree
if (!agree) stop("some log-likelihoods disagree")
