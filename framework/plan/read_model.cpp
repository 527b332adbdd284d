#include <algorithm>

#include <fmt/format.h>

#include <nestim/plan/limits.hpp>
#include <nestim/plan/sections.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

PriorPlan read_prior(const Field& prior) {
  constexpr std::string_view example = R"(prior = { distribution = "normal", mean = 0, sd = 1 })";
  const std::vector<Field> entries = prior.entries(example);
  PriorPlan plan{prior.require("distribution", fmt::format("For example, {}", example)).text()};
  for (const Field& entry : entries)
    if (entry.key() != "distribution") plan.parameters.emplace_back(entry.key(), entry.number());
  return plan;
}

std::optional<double> read_within(const std::optional<Field>& field, const Bounds& bounds) {
  if (!field) return std::nullopt;
  const double value = field->number();
  constexpr std::string_view remedy = "Move the value or the bound.";
  if (bounds.lower && value < *bounds.lower)
    field->fail(fmt::format("is {}, below lower = {}", value, *bounds.lower), remedy);
  if (bounds.upper && value > *bounds.upper)
    field->fail(fmt::format("is {}, above upper = {}", value, *bounds.upper), remedy);
  return value;
}

ParameterPlan read_parameter(const Field& parameter) {
  const std::string& written = parameter.node().text;
  parameter.expect(PlanSection::parameter,
                   fmt::format("{0} = {{ start = {1} }} or {0} = {{ fixed = {1} }}",
                               parameter.key(), written.empty() ? "1" : written));
  parameter.exclude("fixed", {"start", "prior", "formula", "per", "reference"},
                    "A fixed parameter is not estimated. Remove one of the two.");
  parameter.exclude("formula", {"per", "random", "start", "lower", "upper", "prior", "reference"},
                    "The formula's own parameters are estimated instead: set those.");
  const Bounds bounds = read_bounds(parameter);
  ParameterPlan plan{.start = read_within(parameter.find("start"), bounds),
                     .lower = bounds.lower,
                     .upper = bounds.upper,
                     .fixed = read_within(parameter.find("fixed"), bounds),

                     .formula = parameter.text("formula")};
  if (const auto per = parameter.find("per")) plan.per = per->names();
  if (const auto random = parameter.find("random")) {
    plan.random = random->names();
    if (plan.random.empty()) random->fail("is empty", "Name the column that has the groups.");
  }
  if (const auto reference = parameter.find("reference")) {
    for (const Field& label : reference->items()) plan.reference.push_back(label.label());
    if (plan.reference.empty()) reference->fail("is empty", "Name the level to hold at 0.");
  }
  if (const auto prior = parameter.find("prior")) plan.prior = read_prior(*prior);
  return plan;
}

std::string read_link(const Field& link, const ModelPlan& model) {
  std::string name = link.text();
  const std::vector<std::string> names(link_names.begin(), link_names.end());
  if (std::ranges::count(names, name) == 0)
    link.fail(fmt::format("is '{}', which is no link", name), suggestion(name, names));
  if (model.formula.empty() && name != link_names.front())
    link.fail("says what the model's formula stands for, and there is none",
              "Give `formula` in [model]. In a parameter's formula, write exp(), logistic() or "
              "pnorm() around the sum.");
  return name;
}

std::vector<std::string> read_formulas(const std::optional<Field>& list, std::size_t most) {
  std::vector<std::string> formulas;
  if (list)
    for (const Field& item : list->items(most)) formulas.push_back(item.text());
  return formulas;
}

}  // namespace

ModelPlan read_model(const Field& model) {
  model.expect(PlanSection::model, R"([model], and under it distribution = "weibull")");
  model.exclude("curve", {"formula"}, "A curve is a compiled formula. Keep one of the two.");
  model.exclude("log_density", {"distribution", "formula", "curve"},
                "A typed density is the whole model. Keep one of the two.");
  ModelPlan plan{.formula = model.text("formula"),
                 .curve = model.text("curve"),
                 .log_density = model.text("log_density")};
  if (const auto link = model.find("link")) plan.link = read_link(*link, plan);
  if (const auto distribution = model.find("distribution"))
    plan.distributions = distribution->names();
  for (const std::string_view key : {"minimize", "residuals", "objective"})
    model.exclude(key, {"distribution", "formula", "curve", "log_density"},
                  "An objective is the whole model, and needs no data. Keep one of the two.");
  constexpr std::string_view one_objective = "A plan has one objective. Keep one of the two.";
  model.exclude("minimize", {"residuals", "objective"}, one_objective);
  model.exclude("residuals", {"objective"}, one_objective);
  plan.minimize = read_formulas(model.find("minimize"), plan_limits::terms);
  plan.residuals = read_formulas(model.find("residuals"), plan_limits::terms);
  plan.objective = read_plugin(model.find("objective"));
  plan.constraints = read_formulas(model.find("constraints"), plan_limits::constraints);
  if (const auto correlated = model.find("correlated")) plan.correlated = correlated->names();
  if (const auto optimum = model.find("optimum"))
    for (const Field& value : optimum->items()) plan.optimum.push_back(value.number());
  return plan;
}

Entries<ParameterPlan> read_parameters(const Field& parameters) {
  Entries<ParameterPlan> plans;
  for (const Field& parameter : parameters.entries("[parameters], and under it b = { start = 2 }"))
    plans.emplace_back(parameter.key(), read_parameter(parameter));
  return plans;
}

}  // namespace nestim
