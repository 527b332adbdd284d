test_that("a simulation gives its cells and its estimates", {
  study <- nestim_simulate(distribution = "normal", truth = list(mean = 3, sd = c(1, 2)), n = 10,
                           replications = 50, estimates = TRUE)
  cells <- as.data.frame(study)
  means <- study$estimates[study$estimates$term == "mean", ]
  expect_equal(cells$bias[cells$term == "mean"],
               as.vector(tapply(means$estimate, means$true_sd, mean)) - 3)
  expect_output(print(study), "bias")
  designed <- nestim_simulate(formula = y ~ a * exp(-k * x), data = data.frame(x = 1:9),
                              truth = c(a = 5, k = 0.3, sd = 0.1), replications = 10)
  expect_equal(as.data.frame(designed)$n, rep(9, 3))
  pdf(NULL)
  on.exit(dev.off())
  expect_gt(length(plot(study)), 0)
})

test_that("a comparison ranks minimizers on plans and suites", {
  minimizers <- c("auto", "nlopt:LN_BOBYQA")
  plan <- list(model = list(formula = y ~ a * exp(-k * x)))
  comparison <- nestim_compare(plan, minimizers, decay_data(), suite = "mgh", problems = "beale")
  expect_setequal(comparison$ranking$minimizer, minimizers)
  expect_equal(as.data.frame(comparison)$solved, rep(TRUE, 4))
  expect_refusal(nestim_compare(plan, "newtn", decay_data()), "newton")
})

test_that("an interrupt stops a long run, and leaves the package in order", {
  skip_on_os("windows")
  d <- survey_data()
  # Each would run for minutes.
  runs <- alist(
    nestim(time ~ 1, d[rep(1:120, 100), ], distribution = "weibull", intervals = "bootstrap",
           resamples = 1e6, threads = 2),
    nestim_simulate(distribution = "gamma", truth = c(scale = 1, shape = 2), n = 1000,
                    replications = 1e8),
    nestim_compare(suite = "mgh", minimizers = "nlopt:LN_NELDERMEAD", starts = 10000)
  )
  for (run in runs) {
    outcome <- tryCatch(interrupt = function(condition) "interrupted", {
      system(sprintf("(sleep 0.4; kill -INT %d)", Sys.getpid()), wait = FALSE)
      eval(run)
    })
    expect_identical(outcome, "interrupted")
  }
  expect_equal(coef(nestim(y ~ 1, d))[["mean"]], mean(d$y))
})

test_that("an error of R's in the middle of a call comes out whole", {
  d <- decay_data()
  class(d$x) <- "sealed"
  registerS3method("as.double", "sealed", function(...) stop(errorCondition("no", class = "own")))
  expect_error(nestim(y ~ a * exp(-k * x), d), class = "own")
})
