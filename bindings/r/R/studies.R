# Simulation and comparison.

nestim_simulate <- function(plan = NULL, data = NULL, ..., formula = NULL, estimates = FALSE,
                            output = NULL, format = NULL, report = NULL, plots = NULL,
                            threads = getOption("nestim.threads"), plugin_dir = NULL,
                            quiet = FALSE) {
  files <- files_asked(list(output = output, format = format, report = report, plots = plots,
                            estimates = if (is.character(estimates)) estimates))
  need_other_files(files, list(plan, data))
  request <- study_request(plan, data, formula, more_keywords(...), threads, plugin_dir)
  run_study(request, manner_of(estimates), files, quiet, "nestim_simulation")
}

nestim_compare <- function(plans = NULL, minimizers = NULL, data = NULL, ..., formula = NULL,
                           suite = NULL, problems = NULL, starts = 1, spread = 50, budget = 1e5,
                           raw = FALSE, output = NULL, format = NULL, report = NULL, plots = NULL,
                           threads = getOption("nestim.threads"), plugin_dir = NULL,
                           quiet = FALSE) {
  need_texts(minimizers, "minimizers")
  need_texts(suite, "suite")
  need_texts(problems, "problems")
  need_number(starts, "starts", 1, 1e6, is_whole = TRUE)
  need_number(spread, "spread", 0, 1e4)
  need_number(budget, "budget", 1, 1e8, is_whole = TRUE)
  if (!is.null(problems) && is.null(suite)) {
    refuse(argument("problems"), "it needs a suite", "Add suite = \"mgh\" or \"hs\".")
  }
  if (is.list(plans) && "model" %in% names(plans)) plans <- list(plans)
  files <- files_asked(list(output = output, format = format, report = report, plots = plots))
  need_other_files(files, c(as.list(plans), list(data)))
  request <- study_request(NULL, data, formula, more_keywords(...), threads, plugin_dir)
  # The other arguments may be the whole plan.
  plans <- if (is.null(plans) && is.null(suite)) list(NULL) else lapply(plans, plan_given)
  wanted <- list(plans = plans, minimizers = minimizers, suite = suite, problems = problems,
                 starts = starts, spread = spread, budget = budget, raw = isTRUE(raw))
  run_study(request, wanted, files, quiet, "nestim_comparison")
}

# A simulated response is no column, so a formula is taken as it is written.
study_request <- function(plan, data, formula, keywords, threads, plugin_dir) {
  caller <- parent.frame(2)
  formula <- as_formula(formula, caller)
  model <- translation(formula, NULL, keywords, NULL, caller, has_plan = TRUE)
  request_of(plan, columns_of(data), model$keywords, threads, plugin_dir)
}

run_study <- function(request, wanted, files, quiet, class) {
  progress <- progress_bar(quiet)
  if (!is.null(progress)) on.exit(progress(NULL))
  formats <- unique(c("table", files$format, if (!is.null(files$report)) "html"))
  study <- checked(if (class == "nestim_simulation") {
    .Call(C_simulate, request, formats, wanted, progress)
  } else {
    .Call(C_compare, request, formats, wanted, progress)
  })
  class(study) <- c(class, "nestim_study")
  tell(study$notes, quiet)
  write_files(study, files)
  study
}

print.nestim_study <- function(x, ...) {
  cat(x$texts$table)
  invisible(x)
}

as.data.frame.nestim_study <- function(x, row.names = NULL, # nolint: object_name.
                                       optional = FALSE, ...) {
  x$frame
}
