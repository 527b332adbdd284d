#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include <nestim/problem/builder.hpp>
#include <nestim/problem/compile.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// With a list of distributions, an entry of [parameters] need only suit one of them.
void check_parameters_exist(const Plan& plan, const Source& source,
                            const std::vector<std::string>& known) {
  for (const auto& entry : plan.parameters) {
    const std::string& name = entry.first;
    if (std::ranges::count(known, name) > 0) continue;
    const std::string place = plan.place("parameters." + name);
    if (std::ranges::count(source.columns(), name) > 0)
      throw Error(place,
                  fmt::format("'{}' is a column of {}, not a parameter", name, source.name()),
                  "Give the parameter another name.");
    const auto nearest = nearest_name(name, known);
    throw Error(
        place, fmt::format("the model has no parameter '{}'", name),
        nearest ? suggestion(name, known) : fmt::format("It has {}.", list_in_words(known)));
  }
}

void check_needs_no_cdf(const Plan& plan, const Problem& problem) {
  if (problem.distribution->flags & NESTIM_HAS_CDF) return;
  if (!problem.censored && problem.window.is_everything()) return;
  throw Error(plan.place("model.distribution"),
              fmt::format("censoring, rounding and truncation need a cdf, and '{}' has none",
                          problem.distribution.name),
              "Add a log_cdf or log_sf member to the plugin.");
}

}  // namespace

Problems compile_problems(const Plan& plan, const Source& source, const Registry& registry,
                          Response response) {
  const ModelPlan& model = plan.model;
  const bool regression = !model.formula.empty() || !model.curve.empty();
  if (model.distributions.empty() && !regression)
    throw Error(plan.place("model"), "the plan has no model",
                "Give a distribution, a formula or a curve.");

  Description description;
  if (!model.formula.empty())
    description.formula = parse_model_formula(model.formula, plan.place("model.formula"));
  if (!model.curve.empty())
    description.curve = registry.curve(model.curve, plan.place("model.curve"));

  Problems problems{.columns = named_columns(plan, source)};
  std::vector<std::string> known;
  const std::vector<std::string> usual{std::string(usual_noise)};
  for (const std::string& name : model.distributions.empty() ? usual : model.distributions) {
    ProblemBuilder builder(plan, source, registry, problems.columns);
    Problem problem =
        builder.build(registry.distribution(name, plan.place("model.distribution")), description);
    check_needs_no_cdf(plan, problem);
    if (!regression || model.distributions.size() > 1) {
      problem.name = problem.distribution.name;
    } else {
      problem.name = description.curve ? description.curve->name : model.formula;
    }
    for (const std::string& parameter : builder.names())
      if (std::ranges::count(known, parameter) == 0) known.push_back(parameter);
    problems.models.push_back(std::move(problem));
  }
  check_parameters_exist(plan, source, known);

  choose_predictor_sigmas(problems.columns, plan, source);
  if (response == Response::observed) {
    const bool logarithm = description.curve && ((*description.curve)->flags & NESTIM_LOG_RESPONSE);
    choose_response(
        problems.columns, plan, source,
        description.formula ? std::optional(description.formula->response) : std::nullopt,
        logarithm);
  }
  return problems;
}

Problem least_squares_of(const Problem& problem, std::size_t argument) {
  Curve curve = *problem.arguments[argument].curve;
  Problem squares{.name = problem.name,
                  .distribution = problem.distribution,
                  .kernels = problem.kernels,
                  .squares = Noise{.name = "sd"}};
  for (const std::size_t index : curve.parameters) {
    Parameter& parameter = squares.parameters.emplace_back(problem.parameters[index]);
    parameter.role = NESTIM_SHAPE;
    parameter.argument.reset();
    parameter.prior.reset();
  }
  std::iota(curve.parameters.begin(), curve.parameters.end(), 0);
  squares.arguments.push_back({.curve = std::move(curve)});
  return squares;
}

}  // namespace nestim
