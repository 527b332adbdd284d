# From R's formulas to the text of nestim's. What only R can compute becomes a new column.

as_formula <- function(formula, env) {
  if (is.null(formula) || inherits(formula, "formula")) return(formula)
  is_text <- is_one_text(formula)
  # Text that R cannot parse may still be in nestim's own spelling.
  parsed <- if (is_text) tryCatch(str2lang(formula), error = function(e) NULL) else formula
  if (is_call(parsed, "~")) return(eval(parsed, env))
  if (is_text) return(formula)
  refuse(argument("formula"), "it is not a formula", "Write one such as y ~ a*exp(-k*x).")
}

is_call <- function(x, heads) is.call(x) && is.name(x[[1]]) && any(as.character(x[[1]]) == heads)

mentions <- function(expression, one, other) {
  names <- all.names(expression)
  any(names == one, names == other)
}

# The last name of survival::Surv.
head_name <- function(x) {
  if (!is.call(x)) return("")
  head <- if (is_call(x[[1]], "::")) x[[1]][[3]] else x[[1]]
  if (is.name(head)) as.character(head) else ""
}

# Gives the data with their new columns, the keywords with text for each formula, and in `design`
# what predict() needs to make those columns again.
translation <- function(formula, data, keywords, subset, caller, has_plan = FALSE) {
  is_model <- is.call(formula)
  model <- new_model(if (is_model) formula, data, keywords, caller, has_plan)
  if (is_model) formula <- gather_columns(formula, model)
  if (!is.null(subset)) take_subset(subset, model, caller)

  if (is_model) translate_model(formula, model) else model$keywords$formula <- formula
  for (i in seq_along(keywords)) {
    if (is.language(keywords[[i]])) translate_keyword(names(keywords)[i], model)
  }
  if (!is.null(keywords[["start"]])) spread_starts(formula, model)
  list(data = model$data, keywords = model$keywords, notes = model$notes,
       design = list(made = model$made, levels = model$levels, terms = model$terms,
                     trials = model$trials, added = model$added,
                     env = if (!is.null(model$made)) model$env))
}

# What the steps of a translation read and change.
new_model <- function(formula, data, keywords, caller, has_plan) {
  model <- new.env(hash = FALSE, parent = emptyenv())
  model$data <- if (is.null(data) && !is.null(formula) && !has_plan) list() else data
  model$has_plan <- has_plan
  model$keywords <- keywords
  model$env <- if (is.null(attr(formula, ".Environment"))) caller else environment(formula)
  model$declared <- declared_names(keywords)
  if (!is.null(keywords$distribution) && !is.character(keywords$distribution)) use_family(model)
  model
}

setting_names <- c("start", "lower", "upper", "fixed", "per", "random", "prior", "parameters")

# The names that the call itself calls parameters.
declared_names <- function(keywords) {
  names <- NULL
  for (setting in keywords[match(setting_names, names(keywords), 0L)]) {
    names <- c(names, names(setting))
  }
  if (!is.null(names) && any(endsWith(names, "]"))) sub("[[].*", "", names) else names
}

column_names <- function(model) c(names(model$data), names(model$keywords$compute))

parameters_in <- function(expression, model) {
  names <- if (is.name(expression)) as.character(expression) else all.vars(expression)
  names[is.na(match(names, c(column_names(model), if (all(model$declared != "pi")) "pi")))]
}

# As in lm(), a vector of the workspace serves as a column, and so does d$x.
gather_columns <- function(formula, model) {
  if (length(formula) != 3) {
    refuse(argument("formula"), "it has no response", "Write it as in y ~ a + b*x.")
  }
  if (!is.list(model$data)) return(formula)
  if (mentions(formula, "$", "[[")) formula <- with_members(formula, model)
  for (name in parameters_in(formula, model)) {
    if (any(name == model$declared)) next
    value <- get0(name, model$env)
    if (!is_column(value, model)) next
    if (is.data.frame(model$data)) {
      model$notes <- c(model$notes, sprintf("'%s' is a column from the workspace.", name))
    }
    set_column(model, name, value)
  }
  formula
}

is_column <- function(value, model) {
  is.atomic(value) && length(value) > 1 &&
    (length(model$data) == 0 || NROW(value) == row_count(model$data))
}

with_members <- function(expression, model) {
  if (is_call(expression, c("$", "[["))) {
    value <- evaluated(expression, model$data, model$env)
    if (length(value) == 1) return(value)
    return(set_column(model, name_for(expression), value))
  }
  for (i in seq_along(expression)[-1]) {
    if (is.call(expression[[i]])) expression[[i]] <- with_members(expression[[i]], model)
  }
  expression
}

# Without the methods of any class of table, some of which would copy it all.
with_column <- function(data, name, value) {
  rows <- if (is.data.frame(data)) .row_names_info(data, 0L)
  attributes(data) <- list(names = names(data))
  data[[name]] <- value
  if (!is.null(rows)) {
    attributes(data) <- list(names = names(data), row.names = rows, class = "data.frame")
  }
  data
}

set_column <- function(model, name, value) {
  model$added <- c(model$added, name)
  model$data <- with_column(model$data, name, value)
  as.name(name)
}

# In a name of nestim's, square brackets hold a level.
safe_name <- function(text) chartr("[]`\"", "()''", text)

name_for <- function(expression) {
  if (is.name(expression)) return(as.character(expression))
  safe_name(gsub("`", "", deparse1(expression), fixed = TRUE))
}

evaluated <- function(expression, data, env, place = argument("formula")) {
  withCallingHandlers(eval(expression, data, env), error = function(e) {
    refuse(place, sprintf("R cannot compute %s: %s", deparse1(expression), conditionMessage(e)))
  })
}

take_subset <- function(subset, model, caller) {
  rows <- evaluated(subset, if (is.list(model$data)) model$data, caller, argument("subset"))
  if (is.null(rows)) return()
  if (!is.list(model$data)) {
    refuse(argument("subset"), "it needs data in memory", "For a file, use where.")
  }
  data <- model$data
  if (!is.data.frame(data)) data <- list2DF(data)
  if (!is.numeric(rows) && !(is.logical(rows) && length(rows) == nrow(data))) {
    refuse(argument("subset"), "it gives neither row numbers nor a truth value for each row",
           "Write it without quotes, as in subset = x > 0. Text goes in where.")
  }
  model$data <- data[if (is.logical(rows)) which(rows) else rows, , drop = FALSE]
}

spelt <- function(expression, model, name = "formula", is_condition = FALSE) {
  pi_is_name <- any(c(names(model$data), model$declared) == "pi")
  checked(.Call(C_spell, expression, name, is_condition, pi_is_name))
}

translate_model <- function(formula, model) {
  curve <- formula[[3]]
  # As in nlme's lmList() and nlsList().
  if (is_call(curve, "|")) {
    model$keywords$by <- I(c(model$keywords[["by"]], all.vars(curve[[3]])))
    formula[[3]] <- curve <- curve[[2]]
  }
  parameters <- parameters_in(curve, model)
  is_linear <- is.list(model$data) && all(parameters == ".")
  response <- translate_response(formula[[2]], model)
  if (is_linear) {
    curve <- linear_curve(formula, response, model)
    if (is.null(curve)) return()
  } else {
    check_curve(curve, parameters, model)
    curve <- rewritten(curve, model)
  }
  model$keywords$formula <- spelt(call("~", response, curve), model)
}

translate_keyword <- function(name, model) {
  given <- model$keywords[[name]]
  expression <- if (is_call(given, "~")) given[[length(given)]] else given
  is_condition <- name %in% c("where", "event")
  if (name %in% c("by", "response", "trials", "count", "sigma", "correlated")) {
    model$keywords[[name]] <- all.vars(expression)
  } else if (is_condition && is.list(model$data) && !is_native(expression, model)) {
    env <- if (is.null(environment(given))) model$env else environment(given)
    value <- evaluated(expression, model$data, env, argument(name))
    model$keywords[[name]] <- spelt(set_column(model, name_for(expression), value), model, name,
                                    is_condition)
  } else {
    model$keywords[[name]] <- spelt(rewritten(expression, model), model, name, is_condition)
  }
}

# As in nls(): a vector starts b[1], b[2] or the levels of a[group], and bounds need no names.
spread_starts <- function(formula, model) {
  start <- model$keywords$start
  for (side in c("lower", "upper")) {
    bounds <- model$keywords[[side]]
    if (is.null(names(bounds)) && any(length(bounds) == c(1, sum(lengths(start))))) {
      model$keywords[[side]] <- setNames(rep_len(bounds, sum(lengths(start))),
                                         start_names(start, formula, model))
    }
  }
  if (is.list(start) && any(lengths(start) > 1)) {
    model$keywords$start <- setNames(unlist(start), start_names(start, formula, model))
  }
}

start_names <- function(start, formula, model) {
  unlist(lapply(names(start), function(name) {
    values <- start[[name]]
    if (length(values) == 1) return(name)
    levels <- names(values)
    column <- index_of(name, formula)
    if (is.null(levels) && is.name(column) && is.list(model$data)) {
      levels <- levels(factor(model$data[[as.character(column)]]))
    }
    paste0(name, "[", if (length(levels) == length(values)) levels else seq_along(values), "]")
  }))
}

index_of <- function(name, expression) {
  if (!is.call(expression)) return(NULL)
  if (is_call(expression, "[") && identical(expression[[2]], as.name(name))) return(expression[[3]])
  Find(Negate(is.null), lapply(as.list(expression)[-1], index_of, name = name))
}
