# Tests of nested models, and those that a fit was asked for.

anova.nestim <- function(object, ..., test = NULL) {
  results <- list(object, ...)
  if (length(results) == 1) return(own_tests(object))
  if (!all(vapply(results, inherits, NA, "nestim"))) refuse("", "each model must be from nestim()")
  need_one_model(results)
  if (!all(vapply(results, function(x) identical(x$groups, object$groups), NA))) {
    refuse("", "the models are not fitted to the same groups",
           "Give each the same by. To test whether groups differ, use per and tests.")
  }
  rows <- lapply(seq_along(results), function(i) anova_rows(results, i))
  table <- do.call(rbind, rows)[order(rep(seq_len(fit_count(object)), length(results))), ]
  is_f <- all(table$kind[!is.na(table$p)] == "F") && !all(is.na(table$p))
  if (!is.null(test) && is_f != identical(test, "F")) {
    refuse(argument("test"), "least squares has the F test, and all else the likelihood ratio",
           "Leave it out.")
  }
  labels <- seq_along(results)
  if (fit_count(object) > 1) {
    labels <- paste0(rep(group_labels(object), each = length(results)), ": ", labels)
  }
  shown <- table[c("npar", "AIC", "logLik", if (is_f) "RSS", "df", "statistic", "p")]
  names(shown)[ncol(shown) - 2:0] <-
    if (is_f) c("Df", "F value", "Pr(>F)") else c("Df", "Chisq", "Pr(>Chisq)")
  models <- vapply(results, model_in_words, "")
  as_anova(shown, labels, c(if (is_f) "F tests\n" else "Likelihood-ratio tests\n",
                            paste0("Model ", seq_along(results), ": ", models)), table$message)
}

model_in_words <- function(object) {
  if (is.null(object$formula)) return(object$fits$model[1])
  paste(c(deparse1(object$formula), unlist(object$request$keywords$distribution)), collapse = ", ")
}

# Each model is tested against the one before it.
anova_rows <- function(results, i) {
  fits <- results[[i]]$fits
  tests <- list(kind = "none", statistic = NA_real_, df = NA_real_, p = NA_real_, message = "")
  if (i > 1) tests <- checked(.Call(C_tests_between, results[[i - 1]], results[[i]]))
  data.frame(npar = fits$df, AIC = fits$aic, logLik = fits$loglik, RSS = fits$rss, tests)
}

own_tests <- function(object) {
  tests <- as.data.frame(object, what = "tests")
  if (nrow(tests) == 0) {
    refuse("", "there is nothing to test",
           "Give anova() two nested fits, or fit with tests = list(flat = \"b = 0\").")
  }
  keys <- tests[c(seq_along(object$groups), match(
    c(intersect(names(fit_keys(object)), c("model", "strategy")), "test"), names(tests)
  ))]
  labels <- do.call(paste, c(lapply(unname(keys), function(x) ifelse(is.na(x), "all", x)),
                             sep = ", "))
  table <- data.frame(Df = tests$df, Statistic = tests$statistic, "Pr(>Statistic)" = tests$p,
                      check.names = FALSE)
  as_anova(table, labels, paste0("Tests: ", toString(unique(tests$kind))), tests$message)
}

as_anova <- function(table, labels, heading, messages) {
  rownames(table) <- make.unique(as.character(labels))
  said <- !is.na(messages) & nzchar(messages)
  structure(table, class = c("anova", "data.frame"),
            heading = c(heading, paste0(labels, ": ", messages)[said]))
}
