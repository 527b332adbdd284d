# The methods for broom's and nlme's generics. NAMESPACE registers them once those are loaded.

as_tibble <- function(frame) {
  structure(frame, row.names = .set_row_names(nrow(frame)),
            class = c("tbl_df", "tbl", "data.frame"))
}

# nolint start: object_name.
tidy_nestim <- function(x, conf.int = FALSE, conf.level = x$level, ...) {
  # nolint end
  terms <- (if (isTRUE(conf.int)) with_intervals(x, conf.level) else x)$estimates
  columns <- list(term = terms$name, estimate = terms$estimate, std.error = terms$std_error)
  if (isTRUE(conf.int)) columns[c("conf.low", "conf.high")] <- terms[c("lower", "upper")]
  as_tibble(keyed_frame(lapply(fit_keys(x), `[`, terms$fit), columns))
}

glance_frame <- function(x) {
  fits <- x$fits
  keyed_frame(fit_keys(x), list(
    status = fits$status, objective = fits$objective, sigma = unname(sigma(x)),
    logLik = fits$loglik, AIC = fits$aic, BIC = fits$bic, deviance = fits$rss, df = fits$df,
    df.residual = fits$residual_df, nobs = fits$n
  ))
}

glance_nestim <- function(x, ...) as_tibble(glance_frame(x))

augment_nestim <- function(x, newdata = NULL, ...) {
  data <- if (is.null(newdata)) x$request$data else columns_of(newdata, "newdata")
  if (is.null(data)) {
    refuse("", "the data were read from a file", "Use as.data.frame(fit, what = \"fitted\").")
  }
  points <- points_of(x, newdata)
  rows <- rep(seq_len(points$count), length(points$columns))
  frame <- structure(data, row.names = seq_len(points$count), class = "data.frame")
  frame <- frame[rows, setdiff(names(data), if (is.null(newdata)) x$design$added), drop = FALSE]
  if (length(points$columns) > 1) frame$.model <- rep(points$columns, each = points$count)
  frame$.fitted <- as.vector(aligned(points, "fitted"))
  frame$.se.fit <- as.vector(aligned(points, "std_error"))
  if (is.null(newdata)) frame$.resid <- as.vector(aligned(points, "residual"))
  as_tibble(frame)
}

ranef_nestim <- function(object, ...) {
  rows <- as.data.frame(object)
  rows <- rows[rows$term_kind %in% "effect", ]
  if (nrow(rows) == 0) refuse("", "the result has no random effects")
  if (fit_count(object) > 1) {
    refuse("", "the result has several fits", "as.data.frame() has the effects of each.")
  }
  in_order <- function(labels) factor(labels, unique(labels))
  lapply(split(rows, in_order(rows$effect_column)), function(column) {
    as.data.frame(tapply(column$deviation, lapply(unname(
      column[c("effect_level", "effect_parameter")]
    ), in_order), identity))
  })
}
