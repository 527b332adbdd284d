# The arguments that fitting, simulating and comparing share. src/request.cpp reads the result.

is_one_text <- function(x) is.character(x) && length(x) == 1 && !is.na(x)

is_named_list <- function(x) is.list(x) && !is.null(names(x))

is_data <- function(x) is.list(x) || is.numeric(x)

# A named list of columns, a path, or NULL.
columns_of <- function(data, name = "data") {
  if (inherits(data, "data.frame") || is.null(data)) return(data)
  if (is.matrix(data)) return(as.data.frame(data))
  if (is.numeric(data)) return(list(x = data))
  is_path <- is_one_text(data) && name == "data"
  if (is_path || is_named_list(data)) return(data)
  refuse(argument(name), "it is not a table",
         "Give a data frame, a named list of columns or a numeric vector.")
}

row_count <- function(data) {
  if (is.data.frame(data)) .row_names_info(data, 2L) else max(0, vapply(data, NROW, 0))
}

# src/columns.cpp calls these two, for columns that have a class.
column_numbers <- function(column) as.double(unclass(as.double(column)))

date_labels <- function(dates) {
  days <- sort(unique(dates))
  structure(match(dates, days), levels = format(days), class = "factor")
}

# Of other fitting functions, with what takes their place.
foreign_arguments <- c(
  family = "Give it as distribution.",
  weights = "Name a column as count for frequencies, or as sigma for known standard deviations.",
  na.action = "Rows with NA are always left out, and get NA as fitted values.",
  REML = "Estimates are by maximum likelihood.",
  mpi = "Only the program runs on a cluster: print_plan = TRUE gives the plan for it."
)

# The arguments that are keys of a plan.
more_keywords <- function(...) {
  given <- ...names()
  for (name in given[given %in% names(foreign_arguments)]) {
    refuse(argument(name), "there is no such argument", foreign_arguments[[name]])
  }
  if (sum(nzchar(given) & !is.na(given)) < ...length()) {
    refuse("", "an argument has no name", "Name it, as in by = \"id\".")
  }
  list(...)
}

request_of <- function(plan, data, keywords, threads, plugin_dir) {
  if (!is.null(threads)) need_number(threads, "threads", 1, 1e6, is_whole = TRUE)
  if (!is.null(plugin_dir)) {
    need_texts(plugin_dir, "plugin_dir")
    plugin_dir <- normalizePath(plugin_dir, mustWork = FALSE)
  }
  if (is.character(data)) {
    # Methods read it again, perhaps from another working directory.
    keywords$file <- normalizePath(data, mustWork = FALSE)
    data <- NULL
  }
  list(plan = if (!is.null(plan)) plan_given(plan), data = data, keywords = keywords,
       threads = threads, plugin_dir = plugin_dir)
}

plan_given <- function(plan) {
  if (is_named_list(plan)) return(plan)
  if (!is_one_text(plan)) {
    refuse(argument("plan"), "it is not a plan",
           "Give the path of a TOML file, or a list such as list(model = list(...)).")
  }
  if (grepl("\n", plan, fixed = TRUE)) structure(plan, class = "toml") else path.expand(plan)
}

# How rows such as those of a trace are wanted: TRUE keeps them, and a path saves them.
manner_of <- function(wanted) {
  if (is.character(wanted)) "text" else if (isTRUE(wanted)) "frame" else "none"
}

# A function of the share that is done, or of NULL at the end. The bar appears after a second.
progress_bar <- function(quiet) {
  if (!interactive() || isTRUE(quiet)) return(NULL)
  bar <- NULL
  began <- NULL
  function(share) {
    if (is.null(share)) return(if (!is.null(bar)) close(bar))
    now <- proc.time()[["elapsed"]]
    if (is.null(began)) began <<- now
    if (is.null(bar) && now > began + 1) bar <<- utils::txtProgressBar(style = 3, file = stderr())
    if (!is.null(bar)) utils::setTxtProgressBar(bar, share)
  }
}
