#include <algorithm>

#include <fmt/core.h>

#include <nestim/plan/limits.hpp>
#include <nestim/plan/sections.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

Intervals read_intervals(const Field& intervals) {
  const std::vector<std::string> names(intervals_names.begin(), intervals_names.end());
  const std::string typed = intervals.text();
  const auto found = std::ranges::find(names, lower_case(typed));
  if (found == names.end())
    intervals.fail(fmt::format("cannot be '{}'", typed), suggestion(typed, names));
  return static_cast<Intervals>(found - names.begin());
}

double read_level(const Field& level) {
  const double value = level.number();
  if (value <= 0 || value >= 1)
    level.fail(fmt::format("must be between 0 and 1, not {}", value), "For 95%, write 0.95.");
  return value;
}

std::vector<Field> axis_of_grid(const Field& list) {
  std::vector<Field> items = list.items();
  if (items.empty()) list.fail("is empty", "Give a value, or a list of values to span a grid.");
  return items;
}

}  // namespace

InferencePlan read_inference(const Field& inference) {
  inference.expect(Section::inference, R"([inference], and under it intervals = "wald")");
  InferencePlan plan;
  if (const auto intervals = inference.find("intervals"))
    plan.intervals = read_intervals(*intervals);
  if (const auto level = inference.find("level")) plan.level = read_level(*level);
  if (const auto resamples = inference.find("resamples"))
    plan.resamples = resamples->count(2, plan_limits::resamples);
  if (const auto derived = inference.find("derived"))
    for (const Field& entry : derived->entries(R"toml(derived = { b10 = "quantile(0.1)" })toml"))
      plan.derived.emplace_back(entry.key(), entry.text());
  if (const auto at = inference.find("at"))
    for (const Field& entry : at->entries("at = { temperature = 130 }"))
      plan.at.emplace_back(entry.key(), entry.number_or_label());
  if (const auto orthogonal_error = inference.find("orthogonal_error"))
    plan.orthogonal_error = orthogonal_error->boolean();
  return plan;
}

SimulatePlan read_simulate(const Field& simulate) {
  simulate.expect(Section::simulate, "[simulate], and under it n = [8, 16]");
  SimulatePlan plan;
  if (const auto truth = simulate.find("truth"))
    for (const Field& entry : truth->entries("truth = { scale = 100, shape = [1, 2] }")) {
      std::vector<double> values;
      for (const Field& value : axis_of_grid(entry)) values.push_back(value.number());
      plan.truth.emplace_back(entry.key(), std::move(values));
    }
  if (const auto n = simulate.find("n"))
    for (const Field& size : axis_of_grid(*n))
      plan.n.push_back(size.count(1, plan_limits::sample_size));
  if (const auto replications = simulate.find("replications"))
    plan.replications = replications->count(1, plan_limits::replications);
  return plan;
}

}  // namespace nestim
