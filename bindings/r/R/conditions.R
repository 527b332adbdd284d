# Errors, warnings and notes.

refuse <- function(place, cause, remedy = "") {
  message <- paste0(if (nzchar(place)) paste0(place, ": "), cause,
                    if (nzchar(remedy)) paste0("\n  ", remedy))
  stop(errorCondition(message, place = place, cause = cause, remedy = remedy,
                      class = "nestim_error"))
}

argument <- function(name) sprintf("argument '%s'", name)

# The library's errors come back as values, so that R never jumps over its frames.
checked <- function(answer) {
  if (inherits(answer, "nestim_failure")) refuse(answer$place, answer$cause, answer$remedy)
  answer
}

need_number <- function(value, name, least, most, is_whole = FALSE) {
  is_one <- is.numeric(value) && length(value) == 1 && !is.na(value)
  if (!is_one || any(value < least, value > most, is_whole & value != round(value))) {
    kind <- if (is_whole) "a whole number" else "a number"
    refuse(argument(name), sprintf("it must be %s from %.10g to %.10g", kind, least, most))
  }
}

need_probability <- function(value, name) {
  if (!is.numeric(value) || !isTRUE(value > 0) || value >= 1) {
    refuse(argument(name), "it must be one number above 0 and below 1")
  }
}

need_texts <- function(value, name) {
  if (!is.null(value) && (!is.character(value) || anyNA(value))) {
    refuse(argument(name), "it must be text")
  }
}

# A misspelt argument would otherwise change an answer in silence.
need_no_more <- function(...) {
  if (...length() > 0) {
    refuse(argument(c(...names(), "...")[1]), "this method has no such argument",
           "?nestim lists the methods, and their pages the arguments.")
  }
}

tell <- function(notes, quiet) {
  for (note in notes) if (!isTRUE(quiet)) message("note: ", note)
}

warn_of_status <- function(object) {
  fits <- object$fits
  failed <- which(!fits$is_optimum)
  shown <- utils::head(failed, 3)
  reasons <- paste0(fits$status[shown], ": ", fits$message[shown])
  message <- if (length(fits$status) == 1) {
    paste("the fit is", reasons)
  } else {
    paste(c(sprintf("%d of %d fits have no optimum:", length(failed), length(fits$status)),
            paste0(fit_labels(object)[shown], " is ", reasons),
            if (length(failed) > length(shown)) "summary() shows the others."), collapse = "\n  ")
  }
  warning(warningCondition(message, status = fits$status[failed], reason = fits$message[failed],
                           class = "nestim_warning"))
}
