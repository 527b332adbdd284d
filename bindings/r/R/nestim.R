nestim <- function(formula = NULL, data = NULL, start = NULL, distribution = NULL, ...,
                   subset = NULL, plan = NULL,
                   link, curve, log_density, minimize, residuals, objective, constraint,
                   response, trials, by, where, event, compute, count, sigma, truncate,
                   lower, upper, fixed, per, reference, random, correlated, parameters,
                   estimator, minimizer, fallback, starts,
                   intervals, level, derived, at, tests, set, seed,
                   output, format, report, plots, fitted, bands, trace = FALSE, explain = FALSE,
                   print_plan = FALSE, threads = getOption("nestim.threads"), plugin_dir = NULL,
                   quiet = FALSE) {
  call <- match.call(nestim)
  given <- names(call)
  keywords <- mget(as.character(given[given %in% plan_arguments]), environment())
  if (...length() > 0) keywords <- c(keywords, more_keywords(...))
  files <- if (any(given %in% file_arguments)) files_asked(mget(given[given %in% file_arguments]))

  # The data may come first, as from a pipe, and so may a plan's path.
  if (is.character(formula) && isTRUE(endsWith(formula, ".toml"))) {
    plan <- formula
    formula <- NULL
    names(call)[given == "formula"] <- "plan"
  } else if (is_data(formula)) {
    first <- formula
    formula <- data
    data <- first
    names(call)[match(c("formula", "data"), given, 0)] <-
      c("data", "formula")[c("formula", "data") %in% given]
  }

  formula <- as_formula(formula, parent.frame())
  model <- translation(formula, columns_of(data), keywords, substitute(subset), parent.frame(),
                       has_plan = !is.null(plan))
  request <- request_of(plan, model$data, model$keywords, threads, plugin_dir)
  if (isTRUE(print_plan)) return(show_plan(request))

  if (is.character(trace)) files <- c(files, files_asked(list(trace = trace)))
  if (length(files) > 0) need_other_files(files, list(plan, data))
  result <- run_fit(request, explain, trace, quiet)
  object <- c(list(call = call, formula = formula, design = model$design), result)
  class(object) <- "nestim"
  tell(c(model$notes, result$notes), quiet)
  if (length(files) > 0) write_files(object, files)
  if (!all(result$fits$is_optimum)) warn_of_status(object)
  object
}

file_arguments <- c("output", "format", "report", "plots", "fitted", "bands")
plan_arguments <- setdiff(names(formals(nestim)), c(
  "formula", "data", "...", "subset", "plan", file_arguments, "trace", "explain", "print_plan",
  "threads", "plugin_dir", "quiet"
))

run_fit <- function(request, explain = FALSE, trace = FALSE, quiet = TRUE) {
  progress <- progress_bar(quiet)
  if (!is.null(progress)) on.exit(progress(NULL))
  result <- checked(.Call(C_fit, request, explain, manner_of(trace), progress))
  if (!is.null(result$toml)) {
    request$plan <- structure(result$toml, class = "toml")
    request$keywords <- list()
    result$toml <- NULL
  }
  c(result, list(request = request, handle = .Call(C_new_handle)))
}

show_plan <- function(request) {
  text <- checked(.Call(C_toml, request))
  cat(text)
  invisible(text)
}

update.nestim <- function(object, formula, ..., evaluate = TRUE) {
  call <- object$call
  if (!missing(formula)) call$formula <- updated_formula(object, formula)
  changes <- match.call(expand.dots = FALSE)$...
  if (sum(nzchar(names(changes))) < length(changes)) refuse("", "name each argument to change")
  for (name in names(changes)) {
    if (name %in% names(call) || !is.null(changes[[name]])) call[[name]] <- changes[[name]]
  }
  if (evaluate) eval(call, parent.frame()) else call
}

# update.formula() would take a curve's arithmetic for the terms of a linear model.
updated_formula <- function(object, new) {
  old <- object$formula
  if (!inherits(new, "formula") || !inherits(old, "formula")) return(new)
  if (!is.null(object$design$terms)) {
    return(stats::update.formula(stats::formula(object$design$terms), new))
  }
  with_old <- function(side, meaning) do.call(substitute, list(side, list(. = meaning)))
  if (length(new) == 3) old[[2]] <- with_old(new[[2]], old[[2]])
  old[[3]] <- with_old(new[[length(new)]], old[[3]])
  old
}
