# A formula without parameters, as for lm() or lmer(). Each column of its model matrix is written
# out with a coefficient, so that the library sees the data's own columns.

# Those of lm(), glm(), glm.nb() and survreg().
usual_links <- c(normal = "identity", student = "identity", logistic = "identity", poisson = "log",
                 "negative-binomial" = "log", binomial = "logit", beta = "logit", weibull = "log",
                 exponential = "log", lognormal = "log", loglogistic = "log")

# NULL for y ~ 1, which is the distribution itself.
linear_curve <- function(formula, response, model) {
  columns <- plain_sum(formula, model)
  if (is.null(columns)) return(curve_of_terms(formula, response, model))
  model$terms <- formula
  sum_of(columns, model)
}

# The columns of y ~ x + z, or NULL for any other formula. Reading its terms would take as long as
# fitting a hundred rows.
plain_sum <- function(formula, model) {
  names <- all.names(formula[[3]])
  variables <- all.vars(formula)[-1]
  is_sum <- is.name(formula[[2]]) && length(names) == 2 * length(variables) - 1 &&
    identical(names[names != "+"], variables)
  if (!is_sum) return(NULL)
  columns <- list(Intercept = 1)
  for (name in variables) {
    column <- .subset2(model$data, name)
    if (!is.numeric(column) || !is.null(dim(column)) || name == "Intercept") return(NULL)
    columns[[name]] <- as.name(name)
  }
  columns
}

sum_of <- function(columns, model) {
  choose_link(model)
  names <- model$coefficients <- coefficient_names(columns, model)
  declare(names, model)
  curve <- 0
  for (i in seq_along(columns)) curve <- plus(curve, times(as.name(names[i]), columns[[i]]))
  curve
}

curve_of_terms <- function(formula, response, model) {
  terms <- withCallingHandlers(
    stats::terms.formula(formula, data = own_columns(formula, model)),
    error = function(e) refuse(argument("formula"), conditionMessage(e))
  )
  model$terms <- terms
  variables <- attr(terms, "variables")
  if (length(variables) == 2 && attr(terms, "intercept") == 1 && is_plain(response, model)) {
    if (is.null(model$keywords$distribution)) model$keywords$distribution <- "normal"
    if (is.null(model$keywords[["interval"]])) model$keywords$response <- as.character(response)
    return(NULL)
  }
  curve <- sum_of(design_columns(terms, model), model)
  if (mentions(variables, "|", "||")) {
    set_random(random_blocks(Filter(has_bar, as.list(variables)), model), model)
  }
  for (i in attr(terms, "offset")) curve <- plus(curve, rewritten(variables[[i + 1]][[2]], model))
  curve
}

has_bar <- function(variable) is_call(variable, c("|", "||"))

# What a dot in the formula stands for.
own_columns <- function(formula, model) {
  if (!any(all.vars(formula) == ".")) return(NULL)
  .subset(model$data, setdiff(names(model$data), c(model$added, unlist(model$keywords[["by"]]))))
}

is_plain <- function(response, model) {
  is.name(response) && is.null(model$keywords[["link"]]) &&
    !any(startsWith(as.character(model$declared), "b_"))
}

choose_link <- function(model) {
  families <- model$keywords$distribution
  if (is.null(families) || !is.null(model$keywords[["link"]])) return()
  link <- unique.default(usual_links[as.character(families)])
  if (length(link) != 1 || is.na(link)) {
    refuse(argument("link"), paste("a linear model needs one with", toString(families)),
           "Add link = \"log\" or \"identity\". It applies to the first parameter after any shift.")
  }
  model$keywords$link <- link
}

plus <- function(sum, term) if (is.double(sum) && sum == 0) term else call("+", sum, term)

# Only the intercept's column is a number.
times <- function(factor, column) {
  if (is.double(column)) return(factor)
  if (is.double(factor) && factor == 1) column else call("*", factor, column)
}

# A coefficient cannot have the name of its column.
coefficient_names <- function(columns, model) {
  if (length(columns) > 64) {
    refuse(argument("formula"),
           sprintf("it has %d coefficients, and 64 is the most", length(columns)),
           "Give a factor with many levels one parameter with brackets: y ~ a[group] + b*x.")
  }
  names <- safe_name(sprintf("b_%s", names(columns)))
  for (name in names[duplicated.default(names) | names %in% column_names(model)]) {
    refuse(argument("formula"), sprintf("the name '%s' would mean two things", name),
           "Rename a column or a level.")
  }
  names
}

# An expression for each column of model.matrix(), in its order and under its names.
design_columns <- function(terms, model) {
  columns <- if (attr(terms, "intercept") == 1) list(Intercept = 1) else list()
  codes <- attr(terms, "factors")
  if (length(codes) == 0) return(columns)
  variables <- attr(terms, "variables")
  parts <- rep(list(NULL), dim(codes)[1])
  lacks_constant <- length(columns) == 0
  for (term in seq_len(dim(codes)[2])) {
    product <- NULL
    for (i in seq_along(parts)[codes[, term] > 0]) {
      if (is.null(parts[[i]])) parts[[i]] <- variable_of(variables[[i + 1]], model)
      # Without an intercept, the first factor keeps all its levels.
      is_factor <- !is.null(parts[[i]]$all)
      keeps_all <- is_factor & (codes[i, term] == 2 | lacks_constant)
      lacks_constant <- lacks_constant & !is_factor
      product <- crossed(product, parts[[i]][[if (keeps_all) "all" else "contrasts"]])
    }
    columns <- c(columns, product)
  }
  columns
}

crossed <- function(first, second) {
  if (is.null(first)) return(second)
  i <- rep(seq_along(first), length(second))
  j <- rep(seq_along(second), each = length(first))
  setNames(Map(times, first[i], second[j]), paste(names(first)[i], names(second)[j], sep = ":"))
}

# NULL is a column that `compute` will make.
is_plain_number <- function(column) is.null(column) || (is.numeric(column) && is.null(dim(column)))

special_terms <- c("strata", "cluster", "frailty", "pspline", "ridge", "s", "Error")

# Its columns beside an intercept, and for a factor also those without one.
variable_of <- function(variable, model) {
  if (is.name(variable)) {
    label <- as.character(variable)
    is_plain <- is_plain_number(.subset2(model$data, label))
  } else {
    if (has_bar(variable)) return(list())
    label <- name_for(variable)
    is_plain <- calls_only(variable, c(arithmetic, "log")) &&
      all(vapply(.subset(model$data, all.vars(variable)), is_plain_number, NA))
    if (is_plain) variable <- rewritten(variable, model)
  }
  if (!is_plain) return(computed_variable(variable, label, model))
  list(contrasts = `names<-`(list(variable), label))
}

computed_variable <- function(variable, label, model) {
  if (head_name(variable) %in% special_terms) {
    refuse(argument("formula"), sprintf("%s is no column of a linear model", label),
           "Use per for a parameter that differs between groups, or (1 | group).")
  }
  value <- evaluated(variable, model$data, model$env)
  is_column <- is.name(variable) && NCOL(value) == 1
  symbols <- if (is_column) list(variable) else keep_made(variable, value, model)
  if (is.factor(value) || is.character(value) || is.logical(value)) {
    return(factor_columns(symbols[[1]], label, value, model))
  }
  list(contrasts = setNames(symbols, vapply(symbols, as.character, "")))
}

factor_columns <- function(symbol, label, value, model) {
  levels <- levels_in_use(value, model)
  if (length(levels) < 2) {
    refuse(argument("formula"), sprintf("%s has fewer than two levels", label), "Leave it out.")
  }
  if (!identical(levels, levels(value))) {
    value <- factor(levels, levels, ordered = is.ordered(value))
  }
  model$levels[[as.character(symbol)]] <- levels
  indicators <- lapply(levels, function(level) call("==", symbol, level))
  weights <- stats::contrasts(value)
  contrasts <- lapply(seq_len(ncol(weights)), function(j) {
    used <- weights[, j] != 0
    Reduce(plus, Map(times, unname(weights[used, j]), indicators[used]))
  })
  suffixes <- if (is.null(colnames(weights))) seq_along(contrasts) else colnames(weights)
  list(contrasts = setNames(contrasts, paste0(label, suffixes)),
       all = setNames(indicators, paste0(label, levels)))
}

# Those of the rows that have no NA.
levels_in_use <- function(value, model) {
  for (column in .subset(model$data, all.vars(model$terms))) {
    if (anyNA(column) && is.null(model$keywords[["interval"]])) {
      value[!stats::complete.cases(column)] <- NA
    }
  }
  if (is.factor(value)) return(levels(value)[tabulate(value, nlevels(value)) > 0])
  as.character(sort(unique(value)))
}

# lme4's terms, such as (1 + x | group). Gives each column's sets of correlated coefficients.
random_blocks <- function(bars, model) {
  blocks <- list()
  for (bar in bars) {
    columns <- design_columns(stats::terms(stats::as.formula(call("~", bar[[2]]))), model)
    names <- coefficient_names(columns, model)
    for (name in setdiff(names, model$coefficients)) {
      refuse(argument("formula"), sprintf("(%s) makes '%s' random, which is no fixed term",
                                          deparse1(bar), name), "Add that term to the formula.")
    }
    sets <- if (is_call(bar, "||")) as.list(names) else list(names)
    for (group in grouping_columns(bar[[3]], model)) blocks[[group]] <- c(blocks[[group]], sets)
  }
  blocks
}

set_random <- function(blocks, model) {
  random <- list()
  for (group in names(blocks)) {
    for (name in unlist(blocks[[group]])) random[[name]] <- c(random[[name]], group)
  }
  set_implied(model, "random", random, "a term with a bar")
  correlated <- correlated_in(blocks)
  if (length(correlated) > 0) set_implied(model, "correlated", correlated, "a term with a bar")
}

grouping_columns <- function(grouping, model) {
  terms <- stats::terms(stats::as.formula(call("~", grouping)))
  names <- vapply(as.list(attr(terms, "variables"))[-1], function(variable) {
    as.character(if (is.name(variable)) variable else made_column(variable, model))
  }, "")
  unname(apply(attr(terms, "factors") > 0, 2, function(used) paste(names[used], collapse = ":")))
}

# A plan has one set of correlated parameters, for all columns.
correlated_in <- function(blocks) {
  correlated <- unique(unlist(lapply(blocks, function(column) column[lengths(column) > 1])))
  for (column in blocks) {
    if (sum(vapply(column, function(block) any(block %in% correlated), NA)) > 1) {
      refuse(argument("formula"), "some effects would be correlated in one term and not in another",
             "Correlate them in all terms, or in none with ||.")
    }
  }
  correlated
}
