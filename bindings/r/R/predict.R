# Fitted values, residuals and predictions, in the order of the rows.

predict.nestim <- function(object, newdata = NULL, type = c("response", "mean", "quantile"),
                           p = 0.5, interval = c("none", "confidence", "prediction"),
                           level = object$level, se.fit = FALSE, # nolint: object_name.
                           population = FALSE, ...) {
  need_no_more(...)
  if (identical(type, "link") || identical(type, "lp")) {
    refuse(argument("type"), "predictions are on the scale of the response",
           "Apply the link to them, as in log(predict(fit)).")
  }
  interval <- match.arg(interval)
  points <- points_of(object, newdata, match.arg(type), p, level, population)
  fit <- aligned(points, "fitted")
  if (interval != "none") {
    ends <- paste0(if (interval == "prediction") "prediction_", c("lower", "upper"))
    lower <- as.matrix(aligned(points, ends[1]))
    upper <- as.matrix(aligned(points, ends[2]))
    fit <- as.matrix(fit)
    fit <- lapply(setNames(seq_len(ncol(fit)), colnames(fit)), function(j) {
      cbind(fit = fit[, j], lwr = lower[, j], upr = upper[, j])
    })
    if (length(fit) == 1) fit <- fit[[1]]
  }
  if (isTRUE(se.fit)) list(fit = fit, se.fit = aligned(points, "std_error")) else fit
}

fitted.nestim <- function(object, ...) predict(object, NULL, ...)

residuals.nestim <- function(object, type = c("response", "quantile"), ...) {
  need_no_more(...)
  points <- points_of(object)
  if (match.arg(type) == "response") return(aligned(points, "residual"))
  stats::qnorm(aligned(points, "probability"))
}

# The library's points, with the row and the column of the answer that each belongs in.
points_of <- function(object, newdata = NULL, type = "response", p = 0.5, level = object$level,
                      population = FALSE) {
  if (object$is_objective) refuse("", "an objective has no data, and so no predictions")
  need_probability(p, "p")
  need_probability(level, "level")
  if (!is.null(newdata)) newdata <- with_made_columns(columns_of(newdata, "newdata"), object$design)
  wanted <- list(type = type, p = p, level = level, population = isTRUE(population))
  points <- if (is.null(newdata) || row_count(newdata) > 0) {
    checked(.Call(C_predict, object, newdata, wanted))
  } else {
    list(fit = integer(), row = integer())
  }
  data <- if (is.null(newdata)) object$request$data else newdata
  if (!is.null(object$design$trials)) points <- as_shares(points, data[[object$design$trials]])

  # Rows that name no group get the prediction of each.
  by_group <- is.null(newdata) || all(names(object$groups) %in% names(newdata))
  labels <- if (by_group) candidate_labels(object) else fit_labels(object)
  points$columns <- unique(labels)
  points$column <- match(labels, points$columns)[points$fit]
  if (is.null(data)) {
    # The rows of a file are known by their lines.
    points$rows <- sort(unique(points$row))
    points$row <- match(points$row, points$rows)
    points$count <- length(points$rows)
  } else {
    points$count <- row_count(data)
    if (is.data.frame(data)) points$rows <- attr(data, "row.names")
  }
  points
}

aligned <- function(points, name) {
  values <- rep(NA_real_, points$count * length(points$columns))
  values[points$row + (points$column - 1) * points$count] <- as.double(points[[name]])
  rows <- points[["rows"]]
  if (length(points$columns) == 1) return(setNames(values, rows))
  matrix(values, points$count, length(points$columns), dimnames = list(rows, points$columns))
}

# As in glm(), cbind(successes, failures) stands for a proportion.
as_shares <- function(points, trials) {
  counts <- setdiff(names(points)[lengths(points) > 0], c("fit", "row", "probability"))
  points[counts] <- lapply(points[counts], `/`, trials[points$row])
  points
}

with_made_columns <- function(data, design) {
  place <- argument("newdata")
  for (name in names(design$made)) {
    value <- evaluated(design$made[[name]], data, design$env, place)
    columns <- split_made(name, value, data, place)
    for (column in names(columns)) data <- with_column(data, column, columns[[column]])
  }
  # A new level would pass for the reference, whose indicators are all 0.
  for (name in names(design$levels)) {
    found <- as.character(unique(data[[name]]))
    for (level in setdiff(found[!is.na(found)], design$levels[[name]])) {
      refuse(place, sprintf("'%s' is a level of %s that was not fitted", level, name),
             paste0("The levels are ", toString(design$levels[[name]], width = 200), "."))
    }
  }
  # One trial makes a count a proportion; and rows without any column must still be counted.
  ones <- c(design$trials, if (length(data) == 0) "(row)")
  if (is.null(ones)) data else with_column(data, ones[1], rep(1, row_count(data)))
}
