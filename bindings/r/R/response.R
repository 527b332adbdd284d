# The left sides and the families of survreg() and glm().

use_family <- function(model) {
  family <- model$keywords$distribution
  if (is.function(family)) family <- family()
  if (!inherits(family, "family")) return()
  name <- c(gaussian = "normal", poisson = "poisson", binomial = "binomial")[family$family]
  if (is.na(name)) {
    refuse(argument("distribution"), sprintf("R's family %s has no equal here", family$family),
           "Name a distribution and a link, as in distribution = \"gamma\", link = \"log\".")
  }
  model$keywords$distribution <- unname(name)
  if (is.null(model$keywords[["link"]])) model$keywords$link <- family$link
}

set_implied <- function(model, name, value, source) {
  if (!is.null(model$keywords[[name]])) {
    refuse(argument(name), sprintf("%s in the formula gives it already", source), "Leave one out.")
  }
  model$keywords[[name]] <- value
}

check_response <- function(response, model) {
  for (name in parameters_in(response, model)) {
    # With `interval`, the response is only a name.
    if (name %in% model$declared || !is.null(model$keywords[["interval"]])) next
    refuse(argument("formula"), sprintf("the data have no column '%s' for the response", name),
           paste0("The columns are ", toString(names(model$data), width = 200), "."))
  }
}

# Gives the expression that stands for the response.
translate_response <- function(response, model) {
  if (!is.list(model$data)) return(rewritten(response, model))
  check_response(response, model)
  if (is.name(response)) return(plain_response(response, model))
  head <- head_name(response)
  if (head == "Surv") {
    response[[1]] <- quote(survival::Surv)
    return(censored_response(evaluated(response, model$data, model$env), response[[2]], model))
  }
  if (head == "cbind") return(counted_response(response, model))
  if (calls_only(response, c(arithmetic, "log"))) return(rewritten(response, model))
  value <- evaluated(response, model$data, model$env)
  plain_response(set_column(model, name_for(response), value), model)
}

plain_response <- function(response, model) {
  column <- .subset2(model$data, as.character(response))
  if (inherits(column, "Surv")) return(censored_response(column, response, model))
  if (is.factor(column) && identical(model$keywords$distribution, "binomial")) {
    # As in glm(), the first level is failure.
    name <- safe_name(paste(as.character(response), "is not", levels(column)[1]))
    return(set_column(model, name, as.integer(column) > 1))
  }
  response
}

# A column under the name of its expression, unless that is another's.
response_column <- function(expression, values, model) {
  name <- name_for(expression)
  known <- .subset2(model$data, name)
  if (is.null(known)) return(set_column(model, name, values))
  if (is.numeric(known) && !is.object(known) && identical(as.double(known), as.double(values))) {
    return(as.name(name))
  }
  set_column(model, paste(name, "value"), values)
}

censored_response <- function(times, expression, model) {
  type <- attr(times, "type")
  if (!type %in% c("right", "counting", "left", "interval")) {
    refuse(argument("formula"), "Surv() has several kinds of event",
           "Name one, as in Surv(time, cause == \"relapse\").")
  }
  if (is.null(model$keywords$distribution)) model$keywords$distribution <- "weibull"
  attributes(times) <- list(dim = dim(times))
  status <- times[, dim(times)[2]]
  add <- function(name, values) as.character(set_column(model, name, values))
  if (type %in% c("right", "counting")) {
    set_implied(model, "event", sprintf("`%s` == 1", add("Surv status", status)), "Surv()")
    if (type == "right") return(response_column(expression, times[, 1], model))
    set_implied(model, "truncate", list(lower = add("Surv entry", times[, 1])), "Surv()")
    return(set_column(model, "Surv time", times[, 2]))
  }
  # 0 is right-censored, 1 exact, 2 left-censored, and 3 between the two times.
  if (type == "left") status <- 2 - status
  lower <- ifelse(status == 2, NA_real_, times[, 1])
  upper <- ifelse(status == 0, NA_real_, ifelse(status == 3, times[, 2], times[, 1]))
  set_implied(model, "interval", c(add("Surv lower", lower), add("Surv upper", upper)), "Surv()")
  as.name("Surv time")
}

counted_response <- function(response, model) {
  if (length(response) != 3 || !identical(model$keywords$distribution, "binomial")) {
    refuse(argument("formula"), "cbind() serves only as the successes and failures of a binomial",
           "Add distribution = \"binomial\", or fit each response on its own.")
  }
  counts <- unname(evaluated(response, model$data, model$env))
  model$trials <- as.character(set_column(model, "cbind trials", counts[, 1] + counts[, 2]))
  set_implied(model, "trials", model$trials, "cbind()")
  response_column(response[[2]], counts[, 1], model)
}
