# What reads a result. Its fits stand by group, then model, then strategy.

fit_count <- function(object) length(object$fits$status)

# Names the model and the strategy of each fit, as far as they differ.
candidate_labels <- function(object) {
  parts <- Filter(function(x) any(x != x[1]), object$fits[c("model", "strategy")])
  if (length(parts) == 0) object$fits$model else do.call(paste, c(unname(parts), sep = ", "))
}

group_labels <- function(object) do.call(paste, c(unname(object$groups), sep = ", "))

fit_labels <- function(object) {
  candidates <- candidate_labels(object)
  if (length(object$groups) == 0) return(candidates)
  groups <- group_labels(object)
  if (all(candidates == candidates[1])) groups else paste0(groups, ": ", candidates)
}

# One fit gives its item, and several a named list.
by_fit <- function(items, object) {
  if (length(items) == 1) items[[1]] else setNames(items, fit_labels(object))
}

# The indices of some terms, for each fit.
terms_by_fit <- function(object, chosen) {
  owners <- object$estimates$fit
  unname(split(seq_along(owners)[chosen], factor(owners[chosen], seq_len(fit_count(object)))))
}

# The columns that tell the fits apart.
fit_keys <- function(object) {
  keys <- c(object$groups, Filter(function(x) any(x != x[1]), object$fits[c("model", "strategy")]))
  for (name in names(object$groups)) {
    column <- .subset2(object$request$data, name)
    if (is.factor(column)) {
      keys[[name]] <- factor(keys[[name]], intersect(levels(column), keys[[name]]))
    }
  }
  keys
}

# A key that is named like one of the columns gets group_ in front, as in the program's CSV.
keyed_frame <- function(keys, columns) {
  clashes <- names(keys) %in% names(columns) | duplicated(names(keys), fromLast = TRUE)
  names(keys)[clashes] <- paste0("group_", names(keys)[clashes])
  list2DF(c(keys, columns))
}

format.nestim <- function(x, format = c("table", "json", "csv", "markdown", "latex", "html"), ...) {
  checked(.Call(C_text, x, match.arg(format)))
}

print.nestim <- function(x, ...) {
  cat(format(x))
  invisible(x)
}

as.data.frame.nestim <- function(x, row.names = NULL, optional = FALSE, ..., # nolint: object_name.
                                 what = c("terms", "fits", "tests", "optima", "fitted", "bands")) {
  what <- match.arg(what)
  if (what %in% c("fitted", "bands")) return(checked(.Call(C_bands, x, what == "fitted", FALSE)))
  checked(.Call(C_frame, x, what))
}

formula.nestim <- function(x, ...) x$formula

coef.nestim <- function(object, derived = FALSE, ...) {
  terms <- object$estimates
  chosen <- isTRUE(derived) | !terms$is_derived
  names <- terms$name[chosen]
  if (fit_count(object) == 1) return(setNames(terms$estimate[chosen], names))
  columns <- unique(names)
  estimates <- matrix(NA_real_, fit_count(object), length(columns),
                      dimnames = list(fit_labels(object), columns))
  estimates[cbind(terms$fit[chosen], match(names, columns))] <- terms$estimate[chosen]
  estimates
}

vcov.nestim <- function(object, ...) {
  terms <- object$estimates
  covariances <- unname(checked(.Call(C_covariances, object)))
  by_fit(Map(function(values, rows) {
    matrix(values, length(rows), length(rows), dimnames = rep(list(terms$name[rows]), 2))
  }, covariances, terms_by_fit(object, !terms$is_derived)), object)
}

# The same fits with other intervals.
with_intervals <- function(object, level, method = NULL) {
  need_probability(level, "level")
  if (is.null(method)) method <- if (object$intervals == "none") "profile" else object$intervals
  if (isTRUE(all.equal(level, object$level)) && identical(method, object$intervals)) return(object)
  request <- object$request
  request$keywords[c("level", "intervals")] <- list(level, method)
  result <- run_fit(request)
  if (result$level != level || result$intervals != method) {
    refuse(argument("set"), "it holds the level or the kind of the intervals",
           "Give them as level and intervals.")
  }
  object[names(result)] <- result
  object
}

confint.nestim <- function(object, parm, level = object$level, method = NULL, ...) {
  need_no_more(...)
  if (object$is_objective) refuse("", "an objective has no data, and so no intervals")
  terms <- with_intervals(object, level, method)$estimates
  known <- unique(terms$name)
  if (missing(parm)) parm <- unique(terms$name[!terms$is_derived])
  if (!is.character(parm)) parm <- unique(terms$name[!terms$is_derived])[parm]
  for (name in setdiff(parm, known)) {
    refuse(argument("parm"), sprintf("there is no term '%s'", name),
           paste0("The terms are ", toString(known, width = 200), "."))
  }
  ends <- paste(format(50 * (1 + c(-level, level)), trim = TRUE, digits = 6), "%")
  by_fit(lapply(terms_by_fit(object, terms$name %in% parm), function(rows) {
    rows <- rows[order(match(terms$name[rows], parm))]
    matrix(c(terms$lower[rows], terms$upper[rows]), ncol = 2,
           dimnames = list(terms$name[rows], ends))
  }), object)
}

# The sum over groups, for each model and strategy.
total <- function(object, figure) {
  sums <- rowsum(object$fits[[figure]], candidate_labels(object), reorder = FALSE)
  if (length(sums) == 1) as.vector(sums) else sums[, 1]
}

logLik.nestim <- function(object, ...) {
  loglik <- total(object, "loglik")
  structure(loglik, df = total(object, "df"), nobs = nobs(object),
            class = c(if (length(loglik) > 1) "nestim_logLik", "logLik"))
}

print.nestim_logLik <- function(x, ...) {
  print(data.frame(logLik = as.vector(x), df = attr(x, "df")), ...)
  invisible(x)
}

# The default methods would mix up the figures of results that have several models.
need_one_model <- function(results) {
  for (result in results) {
    if (inherits(result, "nestim") && length(total(result, "df")) > 1) {
      refuse("", "a result with several models or strategies cannot be set beside another",
             "Fit all the models in one call, or each in its own.")
    }
  }
}

AIC.nestim <- function(object, ..., k = 2) {
  if (...length() > 0) need_one_model(list(object, ...))
  NextMethod()
}

BIC.nestim <- function(object, ...) {
  if (...length() > 0) need_one_model(list(object, ...))
  NextMethod()
}

nobs.nestim <- function(object, ...) max(total(object, "n"))
deviance.nestim <- function(object, ...) total(object, "rss")
df.residual.nestim <- function(object, ...) total(object, "residual_df")

sigma.nestim <- function(object, ...) {
  fits <- object$fits
  values <- fits$residual_sd
  # With random effects, that within groups.
  own <- which(object$estimates$name == "sd" & is.na(values[object$estimates$fit]))
  values[object$estimates$fit[own]] <- object$estimates$estimate[own]
  if (length(values) == 1) values else setNames(values, fit_labels(object))
}

summary.nestim <- function(object, ...) {
  terms <- object$estimates
  table <- cbind(Estimate = terms$estimate, "Std. Error" = terms$std_error, Lower = terms$lower,
                 Upper = terms$upper)
  rownames(table) <- terms$name
  tables <- lapply(terms_by_fit(object, TRUE), function(rows) table[rows, , drop = FALSE])
  structure(class = "summary.nestim", list(
    call = object$call, coefficients = by_fit(tables, object), fits = glance_frame(object),
    sigma = sigma(object), text = format(object)
  ))
}

print.summary.nestim <- function(x, ...) {
  cat("Call:\n", paste(deparse(x$call, nlines = 20), collapse = "\n"), "\n\n", x$text, sep = "")
  invisible(x)
}
