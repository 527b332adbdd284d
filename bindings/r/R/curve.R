# A formula with parameters, as for nls().

arithmetic <- c("(", "I", "+", "-", "*", "/", "^", "**", "exp", "log10", "sqrt", "abs", "sin",
                "cos", "tan", "atan", "tanh", "lgamma", "log1p", "expm1")
# These mean the same to R and to nestim, however they are called.
shared_functions <- c(arithmetic, "==", "!=", "<", "<=", ">", ">=", "&", "|", "!")
# These do for some arguments, or are nestim's alone.
other_functions <- c("log", "pnorm", "min", "max", "pmin", "pmax", "logistic", "erf", "erfc", "&&",
                     "||")

# R's functions that nestim lacks, in its terms. Their arguments are R's.
definitions <- list(
  log = function(x, base) log(x) / log(base),
  log2 = function(x) log(x) / log(2),
  sinh = function(x) (expm1(x) - expm1(-x)) / 2,
  cosh = function(x) (exp(x) + exp(-x)) / 2,
  pnorm = function(q, mean = 0, sd = 1) pnorm((q - mean) / sd),
  dnorm = function(x, mean = 0, sd = 1) exp(-((x - mean) / sd)^2 / 2) / (sd * 2.5066282746310002),
  qlogis = function(p) log(p) - log1p(-p),
  ifelse = function(test, yes, no) test * yes + (!test) * no,
  offset = function(object) object
)
definitions$plogis <- as.function(alist(q = , location = 0, scale = 1,
                                        logistic((q - location) / scale)))

# The self-starting models of stats. Their arguments have the names that they have there.
self_starting <- alist(
  SSasymp = Asym + (R0 - Asym) * exp(-exp(lrc) * input),
  SSasympOff = Asym * (1 - exp(-exp(lrc) * (input - c0))),
  SSasympOrig = Asym * (1 - exp(-exp(lrc) * input)),
  SSbiexp = A1 * exp(-exp(lrc1) * input) + A2 * exp(-exp(lrc2) * input),
  SSfol = Dose * exp(lKe + lKa - lCl) * (exp(-exp(lKe) * input) - exp(-exp(lKa) * input)) /
    (exp(lKa) - exp(lKe)),
  SSfpl = A + (B - A) / (1 + exp((xmid - input) / scal)),
  SSgompertz = Asym * exp(-b2 * b3^x),
  SSlogis = Asym / (1 + exp((xmid - input) / scal)),
  SSmicmen = Vm * input / (K + input),
  SSweibull = Asym - Drop * exp(-exp(lrc) * x^pwr)
)

calls_only <- function(expression, functions) {
  # A parameter may have the name of a function, so uses are counted.
  sum(is.na(match(all.names(expression), functions))) ==
    sum(is.na(match(all.names(expression, functions = FALSE), functions)))
}

is_native <- function(expression, model) {
  calls_only(expression, shared_functions) && length(parameters_in(expression, model)) == 0
}

# The same with only nestim's functions.
rewritten <- function(expression, model, depth = 0) {
  if (!is.call(expression) || calls_only(expression, shared_functions)) return(expression)
  head <- head_name(expression)
  inner <- function(part) rewritten(part, model, depth)
  if (is_own_call(expression, head)) {
    return(as.call(c(as.name(head), lapply(as.list(expression)[-1], inner))))
  }
  if (is.list(model$data) && length(parameters_in(expression, model)) == 0) {
    return(made_column(expression, model))
  }
  if (head == "[") return(as.call(lapply(expression, inner)))
  if (head == "%in%") {
    return(call("%in%", inner(expression[[2]]), evaluated(expression[[3]], NULL, model$env)))
  }
  expanded(expression, head, model, depth)
}

is_own_call <- function(expression, head) {
  count <- length(expression) - 1
  if (head %in% c("log", "pnorm")) return(count == 1 && is.null(names(expression)))
  # max(x) is the greatest of a column, and max(x, 0) that of each row.
  if (head %in% c("min", "max")) return(count > 1 && is.null(names(expression)))
  # The spelling refuses a colon, which is no product here.
  head %in% c(shared_functions, other_functions, ":")
}

# R computes what holds no parameter. One number, such as mean(x), stays as it is for new data.
made_column <- function(expression, model) {
  value <- evaluated(expression, model$data, model$env)
  if (length(value) == 1) return(as.vector(value))
  keep_made(expression, value, model)[[1]]
}

# Gives the symbols of the new columns. A matrix, as of poly(), makes several.
keep_made <- function(expression, value, model) {
  name <- name_for(expression)
  model$made[[name]] <- stats::makepredictcall(value, expression)
  columns <- split_made(name, value, model$data, argument("formula"))
  Map(set_column, list(model), names(columns), columns, USE.NAMES = FALSE)
}

split_made <- function(name, value, data, place) {
  if (NROW(value) != row_count(data)) {
    refuse(place, sprintf("%s has %d values, and the data have %d rows", name, NROW(value),
                          row_count(data)), "Make it a column of the data.")
  }
  if (NCOL(value) == 1) return(setNames(list(value), name))
  suffixes <- if (is.null(colnames(value))) seq_len(ncol(value)) else colnames(value)
  setNames(lapply(seq_len(ncol(value)), function(j) value[, j]), safe_name(paste0(name, suffixes)))
}

# A call of a function whose body is one expression gives way to that body.
expanded <- function(expression, head, model, depth) {
  definition <- definition_of(head, model$env)
  # The library names the functions that there are.
  if (is.null(definition)) return(expression)
  place <- argument("formula")
  body <- body(definition)
  while (is_call(body, c("{", "return")) && length(body) == 2) body <- body[[2]]
  deepest <- 20
  if (is.null(body) || any(all.names(body) %in% r_statements) || depth > deepest) {
    refuse(place, sprintf("%s() cannot go with parameters, as it is not one expression", head),
           "Write it out in arithmetic, or as a function whose body is arithmetic.")
  }
  arguments <- arguments_of(definition, expression, head)
  if (head == "ifelse") check_branches(arguments)
  free <- setdiff(all.vars(body), c(names(formals(definition)), "pi"))
  constants <- lapply(setNames(nm = free), function(name) {
    evaluated(as.name(name), NULL, environment(definition))
  })
  rewritten(do.call(substitute, list(body, c(arguments, constants))), model, depth + 1)
}

r_statements <- c("{", "<-", "=", "if", "for", "while", "function", "UseMethod", ".Call",
                  ".Internal", ".External", "...")

definition_of <- function(head, env) {
  found <- if (nzchar(head)) get0(head, env, mode = "function")
  if (is.primitive(found)) found <- NULL
  # A user's own function comes before R's of the same name.
  if (!is.null(found) && !isNamespace(environment(found))) return(found)
  if (head %in% names(definitions)) return(definitions[[head]])
  if (!head %in% names(self_starting)) return(found)
  as.function(c(formals(getExportedValue("stats", head)), self_starting[[head]]))
}

arguments_of <- function(definition, expression, head) {
  mismatch <- function(cause) {
    refuse(argument("formula"), sprintf("in %s(): %s", head, cause),
           "With parameters it takes only its plain arguments.")
  }
  given <- tryCatch(as.list(match.call(definition, expression))[-1],
                    error = function(e) mismatch(conditionMessage(e)))
  defaults <- formals(definition)
  for (name in setdiff(names(defaults), names(given))) {
    if (!nzchar(deparse1(defaults[[name]]))) mismatch(sprintf("'%s' is missing", name))
    given[[name]] <- do.call(substitute, list(defaults[[name]], given))
  }
  given
}

# Both branches are computed for every row, so each needs a value everywhere.
check_branches <- function(arguments) {
  is_total <- function(x) {
    if (!is.call(x)) return(TRUE)
    if (is_call(x, "^")) return(is.numeric(x[[3]]) && x[[3]] %% 1 == 0 && is_total(x[[2]]))
    !is_call(x, c("log", "log2", "log10", "log1p", "sqrt", "lgamma")) &&
      all(vapply(as.list(x)[-1], is_total, NA))
  }
  if (!is_total(arguments$yes) || !is_total(arguments$no)) {
    refuse(argument("formula"), "a branch of ifelse() may have no value on the other one's rows",
           "Use pmax() or pmin(), as in b*sqrt(pmax(x - k, 0)).")
  }
}

summands <- function(x) {
  found <- list()
  while (is_call(x, c("+", "-")) && length(x) == 3) {
    found <- c(x[[3]], found)
    x <- x[[2]]
  }
  c(x, found)
}

# Stops at what an R user would read in another way than nestim does.
check_curve <- function(curve, parameters, model) {
  if (mentions(curve, "|", "||") && any(vapply(summands(curve), is_bar, NA))) {
    refuse(argument("formula"),
           sprintf("a term such as (1 | group) cannot go with the parameter '%s'", parameters[1]),
           "Say which parameter is random, as in random = list(a = \"group\").")
  }
  if (!is.list(model$data)) return()
  unknown <- parameters[is.na(match(parameters, model$declared))]
  if (length(unknown) == 0) return()
  if (length(unknown) == length(parameters)) check_for_slip(summands(curve), unknown, model)
  if (!is.null(model$keywords[["start"]])) warn_of_constants(unknown, model)
  declare(unknown[tolower(unknown) %in% tolower(names(model$data))], model)
}

# Lists names in [parameters]. The library would else take Time for the column time, and b_dose for
# a slip.
declare <- function(names, model) {
  if (model$has_plan || length(names) == 0) return()
  entries <- rep(list(list()), length(names))
  names(entries) <- names
  model$keywords <- c(list(parameters = entries), model$keywords)
}

is_bar <- function(term) is_call(term, "(") && has_bar(term[[2]])

is_constant <- function(name, model) {
  value <- get0(name, model$env)
  is.numeric(value) && length(value) == 1
}

# y ~ x + zz is a linear model with a misspelt column, more likely than one with the intercept zz.
check_for_slip <- function(terms, parameters, model) {
  mixes <- is_protected <- is_bare <- logical(length(terms))
  for (i in seq_along(terms)) {
    is_parameter <- all.vars(terms[[i]]) %in% parameters
    mixes[i] <- any(is_parameter) && !all(is_parameter)
    is_protected[i] <- is_call(terms[[i]], "I")
    if (mixes[i] && !is_protected[i]) return()
    is_bare[i] <- length(is_parameter) > 0 && !any(is_parameter)
  }
  if (any(mixes)) {
    if (!all(vapply(parameters, is_constant, NA, model))) return()
  } else if (!any(is_bare)) {
    return()
  }
  refuse(argument("formula"),
         sprintf("it reads as a linear model, but the data have no column '%s'", parameters[1]),
         "Mend the name, or write out a constant. If it is a parameter, give it a start.")
}

warn_of_constants <- function(names, model) {
  for (name in names[vapply(names, is_constant, NA, model)]) {
    warning(warningCondition(class = "nestim_warning", sprintf(paste(
      "'%1$s' is estimated, where nls() would take its value from the workspace.\n ",
      "Hold it with fixed = list(%1$s = %1$s), or give it a start."
    ), name)))
  }
}
