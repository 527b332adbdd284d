#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include <nestim/model/problem/builder.hpp>
#include <nestim/model/problem/compile.hpp>
#include <nestim/model/problem/computed.hpp>
#include <nestim/model/problem/inputs.hpp>
#include <nestim/model/problem/levels.hpp>
#include <nestim/model/problem/link.hpp>
#include <nestim/model/problem/measure.hpp>
#include <nestim/model/problem/monotone.hpp>
#include <nestim/model/problem/objective.hpp>
#include <nestim/model/problem/random_terms.hpp>
#include <nestim/model/problem/typed_density.hpp>
#include <nestim/plan/unsuited.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

std::string remedy_for_parameter(const std::string& name, const Plan& plan, const Problem& problem,
                                 const std::vector<std::string>& known) {
  const std::span declared = problem.distribution.parameters();
  for (std::size_t k = 0; k < declared.size(); ++k) {
    if (declared[k].name != name) continue;
    if (problem.arguments[k].is_known_sigma)
      return "`sigma` in [data] gives it for each row. Remove one of the two.";
    if (!plan.model.formula.empty() || !plan.model.curve.empty())
      return fmt::format("The formula stands for it. The parameters are {}.", list_in_words(known));
  }
  return nearest_name(name, known) ? suggestion(name, known)
                                   : fmt::format("It has {}.", list_in_words(known));
}

// With a list of distributions, an entry of [parameters] need only suit one of them.
void check_parameters_exist(const Plan& plan, const Source& source, const Problems& problems,
                            const std::vector<std::string>& known) {
  for (const auto& entry : plan.parameters) {
    const std::string& name = entry.first;
    if (std::ranges::count(known, name) > 0) continue;
    const std::string place = plan.place("parameters." + name);
    if (std::ranges::count(problems.columns.predictors, name) > 0)
      throw Error(place,
                  fmt::format("'{}' is a column of {}, not a parameter", name, source.name()),
                  "Give the parameter another name.");
    throw Unsuited(Unsuited::Entry::parameter, name,
                   Error(place, fmt::format("the model has no parameter '{}'", name),
                         remedy_for_parameter(name, plan, problems.models.front(), known)));
  }
}

void check_needs_no_cdf(const Plan& plan, const Problem& problem) {
  if (problem.distribution.has_cdf()) return;
  if (!problem.censored && !problem.is_truncated()) return;
  throw Error(plan.place("model.distribution"),
              fmt::format("censoring, rounding and truncation need a cdf, and '{}' has none",
                          problem.distribution.name),
              "Add a log_cdf or log_sf member to the plugin.");
}

// What is known of a response means nothing to a typed density, which has none.
void check_needs_no_response(const Plan& plan, Response response) {
  const DataPlan& data = plan.data;
  if (response == Response::simulated)
    throw Error(plan.place("model.log_density"),
                "nothing can be drawn from a typed density, which has no response and no support",
                "Write it as a plugin ('nestim plugin new'), which needs only the density too.");
  const bool is_truncated = data.truncate_lower || data.truncate_upper || data.truncates_by_row();
  for (const auto& [key, is_given] : {std::pair{"event", data.event.has_value()},
                                      {"interval", data.interval.has_value()},
                                      {"resolution", data.resolution.has_value()},
                                      {"truncate", is_truncated}})
    if (is_given)
      throw Error(plan.place(std::string("data.") + key),
                  fmt::format("`{}` needs a cdf, and a typed density has none", key),
                  "Type each row's whole log-likelihood, as in 'died*log(r) - r*time' for "
                  "censored lifetimes, or write a plugin ('nestim plugin new').");
}

// A limit of truncation can itself be recorded, but a value without its event lies above its own.
void check_discrete_limits(const Plan& plan, const Problem& problem,
                           std::vector<std::string>& notes) {
  if (!problem.distribution.is_discrete()) return;
  const SupportEnd& end = problem.distribution.end(Side::lower);
  if (end.kind == SupportEnd::Kind::constant && problem.window.lower == end.value)
    throw Error(
        plan.place("data.truncate.lower"),
        fmt::format("lower = {} cuts nothing off, as it is the least value that could be recorded",
                    end.value),
        fmt::format("If {} could not be recorded, give lower = {}.", end.value, end.value + 1));
  const std::string note =
      "A censored count is more than its value. For \"3 or more\", give 2, or use `interval`.";
  if (plan.data.event && std::ranges::count(notes, note) == 0) notes.push_back(note);
}

// Likelihoods can be compared only if they are of the same thing.
void check_comparable(const Plan& plan, const Problem& first, const Problem& other) {
  const auto subject = [&](const Distribution& distribution) {
    // In the order of Measure.
    constexpr std::array<std::string_view, 4> words{"a density", "probabilities",
                                                    "a probability at its end",
                                                    "a response together with its choice"};
    return words[static_cast<std::size_t>(measure_of(distribution, plan.data))];
  };
  if (subject(first.distribution) == subject(other.distribution)) return;
  throw Error(plan.place("model.distribution"),
              fmt::format("'{}' gives {} and '{}' {}, so they cannot be ranked",
                          first.distribution.name, subject(first.distribution),
                          other.distribution.name, subject(other.distribution)),
              first.distribution.choice_count() == other.distribution.choice_count()
                  ? "Give `resolution` in [data] (1 for counts), so that both give the probability "
                    "of each recorded value."
                  : "Give each a [[model]] of its own: both are then fitted, without a rank.");
}

// A distribution whose parameters follow the value that is drawn from it has no likelihood.
void check_response_is_no_covariate(const Plan& plan, Problems& problems) {
  const Columns& columns = problems.columns;
  if (!columns.response || columns.response->symbols.size() != 1) return;
  const std::string& name = columns.response->symbols[0].name;
  const auto index = static_cast<std::size_t>(std::ranges::find(columns.predictors, name) -
                                              columns.predictors.begin());
  for (Problem& problem : problems.models)
    for (std::size_t k = 0; k < problem.arguments.size(); ++k) {
      const std::optional<Curve>& curve = problem.arguments[k].curve;
      if (!curve || std::ranges::count(curve->predictors, index) == 0) continue;
      const std::string parameter = problem.distribution.parameters()[k].name;
      if (k != problem.described_argument())
        throw Error(
            plan.place("parameters." + parameter),
            fmt::format("the formula of {} holds the response '{}' itself, which biases the fit",
                        parameter, name),
            fmt::format("For the fitted value, write '{}'. Errors that are known go in `sigma`, "
                        "under [data].",
                        problem.distribution.parameters()[problem.described_argument()].name));
      problem.caution += fmt::format(
          "{}The response is on both sides of the formula, so its likelihood, AIC and intervals "
          "have no meaning.",
          problem.caution.empty() ? "" : " ");
    }
}

Description description_of(const Plan& plan, const Registry& registry) {
  const ModelPlan& model = plan.model;
  Description description;
  if (!model.formula.empty())
    description.formula = parse_model_formula(model.formula, plan.place("model.formula"));
  if (!model.curve.empty())
    description.curve = registry.curve(model.curve, plan.place("model.curve"));
  if (!model.log_density.empty())
    description.log_density = parse_formula(model.log_density, plan.place("model.log_density"));
  return description;
}

std::string name_of_model(const ModelPlan& model, const Description& description,
                          const Problem& problem) {
  const std::string& family = problem.distribution.name;
  const bool is_listed = model.distributions.size() > 1;
  if (!model.name.empty())
    return is_listed ? fmt::format("{} ({})", model.name, family) : model.name;
  if (problem.is_typed) return model.log_density;
  if (is_listed) return family;
  if (description.curve) return description.curve->name;
  return description.formula ? model.formula : family;
}

// The response as the model sees it, where that is not a column as it stands.
std::optional<Formula> transformation_of(const Description& description) {
  if (description.curve && ((*description.curve)->flags & NESTIM_LOG_RESPONSE))
    return formula_of_column("y", true);
  if (description.formula && description.formula->response.nodes.size() > 1)
    return description.formula->response;
  return std::nullopt;
}

// `event`, `interval`, `resolution` and `truncate` speak of the column, in its own units.
void transform_limits(const Plan& plan, const Formula& transformation, Response response,
                      Problem& problem) {
  const std::string_view remedy = "Transform the column in the file instead.";
  if (problem.resolution > 0 && response == Response::simulated)
    throw Error(plan.place("data.resolution"),
                "values that are drawn on a transformed scale cannot be rounded",
                "Remove `resolution`, or model the response as it stands.");
  problem.resolution = 0;  // its steps are no longer equal
  const Interval window = problem.window;
  if ((problem.censored || problem.is_truncated()) && transformation.symbols.size() != 1)
    throw Error(plan.place("model.formula"),
                "a censored, rounded or truncated response must come from one column", remedy);
  if (problem.has_row_windows && response == Response::simulated)
    throw Error(plan.place("data.truncate"),
                "values that are drawn on a transformed scale cannot be truncated by a column",
                remedy);
  // Observed rows are checked with their own ends.
  if (response == Response::simulated)
    falls_throughout(transformation, {}, {}, window, plan.place("model.formula"));
  problem.window = {};
  for (const double end : {window.lower, window.upper}) {
    if (std::isinf(end)) continue;
    const double value = transformation.evaluate({&end, 1});
    const double slope = transformation.derivative(0).evaluate({&end, 1});
    if (std::isnan(value) || !(std::abs(slope) > 0))
      throw Error(
          plan.place("data.truncate"),
          fmt::format("the end {} of `truncate` cannot be transformed as the response is", end),
          remedy);
    ((end == window.lower) == (slope > 0) ? problem.window.lower : problem.window.upper) = value;
  }
}

void complete_response(const Plan& plan, const Source& source, const Description& description,
                       Problems& problems) {
  Columns& columns = problems.columns;
  const bool logarithm = description.curve && ((*description.curve)->flags & NESTIM_LOG_RESPONSE);
  choose_response(columns, plan, source,
                  description.formula ? std::optional(description.formula->response) : std::nullopt,
                  logarithm);
  check_response_is_no_covariate(plan, problems);
  if (transformation_of(description) && !columns.sigma.empty())
    problems.notes.push_back(
        fmt::format("'{}' is taken as the sd of {}, and not of the column as it stands.",
                    columns.sigma, columns.response_text));
}

}  // namespace

Problems compile_problems(const Plan& plan, const Source& file, const Registry& registry,
                          Response response) {
  const ModelPlan& model = plan.model;
  if (!plan.rivals.empty())
    throw Error(plan.place("model"), "one model is needed here, and the plan has several",
                "Give each a plan of its own.");
  if (model.is_empty())
    throw Error(plan.place("model"), "the plan has no model",
                "Give a distribution, a formula, a curve or a log_density.");

  if (model.is_objective()) {
    if (response == Response::simulated)
      throw Error(plan.place("model"), "nothing can be drawn from an objective, which has no data",
                  "Run it with 'nestim fit' or 'nestim compare'.");
    check_nothing_is_random(plan);
    return {.models = {compile_objective(plan, registry)}};
  }
  const ExtendedSource source(file, plan);
  const Description description = description_of(plan, registry);
  if (description.log_density) check_needs_no_response(plan, response);

  Problems problems{.columns = named_columns(plan, source)};
  const std::optional<Formula> transformation = transformation_of(description);
  std::vector<std::string> known;
  std::map<std::string, std::vector<std::string>> models_with;
  const std::vector<std::string> usual{std::string(usual_noise)};
  for (const std::string& name : model.distributions.empty() ? usual : model.distributions) {
    ProblemBuilder builder(plan, source, registry, problems.columns);
    Problem problem = builder.build(
        description.log_density ? typed_density()
                                : registry.distribution(name, plan.place("model.distribution")),
        description);
    problem.inputs = choose_inputs(problem.distribution, plan, source, response, problems.columns);
    if (transformation) transform_limits(plan, *transformation, response, problem);
    check_needs_no_cdf(plan, problem);
    check_discrete_limits(plan, problem, problems.notes);
    if (!problems.models.empty()) check_comparable(plan, problems.models.front(), problem);
    problem.name = name_of_model(model, description, problem);
    std::vector<std::string> names = builder.names();
    std::ranges::copy(add_random_terms(problem, plan, source, registry, problems.columns),
                      std::back_inserter(names));
    for (const std::string& parameter : names) {
      models_with[parameter].push_back(problem.distribution.name);
      if (std::ranges::count(known, parameter) == 0) known.push_back(parameter);
    }
    problems.models.push_back(std::move(problem));
  }
  check_meanings(plan, problems.models);
  check_levels_are_used(plan, problems.models);
  check_parameters_exist(plan, source, problems, known);
  check_inputs_are_read(plan, problems);
  std::ranges::copy(add_constraints(plan, problems.models, source.columns()),
                    std::back_inserter(problems.notes));
  problems.columns.holds_lower = problems.models.front().distribution.is_discrete();
  for (const auto& entry : plan.parameters)
    if (const auto& having = models_with[entry.first]; having.size() < problems.models.size())
      problems.notes.push_back(fmt::format(
          "The settings of '{}' apply only to {}: the other distributions have no such parameter.",
          entry.first, list_in_words(having)));

  choose_predictor_sigmas(problems.columns, plan, source);
  if (response == Response::observed && !description.log_density)
    complete_response(plan, source, description, problems);
  return problems;
}

Problem least_squares_of(const Problem& problem, std::size_t argument) {
  Curve curve = *problem.arguments[argument].curve;
  Problem squares{.name = problem.name,
                  .distribution = problem.normal,
                  .kernels = problem.kernels,
                  .is_least_squares = true,
                  .residual_sd = curve.parameters.size()};
  for (const std::size_t index : curve.parameters) {
    const Parameter& whole = problem.parameters[index];
    squares.parameters.push_back({.name = whole.name,
                                  .domain = whole.domain,
                                  .bounds = whole.bounds,
                                  .start = whole.start,
                                  .fixed = whole.fixed,
                                  .factor = whole.factor,
                                  .linear = whole.linear,
                                  .levels = whole.levels});
  }
  squares.parameters.push_back({.role = NESTIM_SCALE, .domain = {0, infinity}, .argument = 1});
  std::iota(curve.parameters.begin(), curve.parameters.end(), 0);
  squares.arguments = {{.curve = std::move(curve)}, {.parameter = *squares.residual_sd}};
  return squares;
}

}  // namespace nestim
