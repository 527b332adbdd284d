#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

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

// `read` gives the value of one item.
auto distinct_values(const Field& list, const auto& read) {
  std::vector<decltype(read(list))> values;
  std::set<decltype(read(list))> seen;
  for (const Field& item : list.items()) {
    values.push_back(read(item));
    if (!seen.insert(values.back()).second) list.fail(fmt::format("lists {} twice", values.back()));
  }
  if (values.empty()) list.fail("is empty", "Give a value, or a list of values.");
  return values;
}

std::vector<std::size_t> read_sizes(const Field& list) {
  return distinct_values(list,
                         [](const Field& item) { return item.count(1, plan_limits::sample_size); });
}

Entries<AtPlan> read_at(const Field& at) {
  Entries<AtPlan> entries;
  std::size_t points = 1;
  for (const Field& entry : at.entries("at = { temperature = 130 }")) {
    AtPlan given{.is_list = entry.node().kind == Node::Kind::list};
    for (const Field& item : entry.items(plan_limits::predictions)) {
      given.values.push_back(item.number_or_label());
      if (std::ranges::count(given.values, given.values.back()) > 1)
        entry.fail(fmt::format("lists {} twice", item.label()));
    }
    if (given.values.empty()) entry.fail("is empty", "Give a value, or a list of values.");
    points *= given.values.size();
    if (points > plan_limits::predictions)
      at.fail(fmt::format("spans a grid of more than {} points", plan_limits::predictions),
              "Shorten the lists, or save a whole curve with --bands.");
    entries.emplace_back(entry.key(), std::move(given));
  }
  return entries;
}

Entries<std::vector<std::string>> read_tests(const Field& tests) {
  Entries<std::vector<std::string>> entries;
  for (const Field& entry : tests.entries(R"(tests = { flat = "b = 0" })", plan_limits::tests)) {
    std::vector<std::string> restrictions;
    for (const Field& item : entry.items(plan_limits::constraints))
      restrictions.push_back(item.text());
    if (restrictions.empty()) entry.fail("is empty", "Give a restriction, or a list of them.");
    entries.emplace_back(entry.key(), std::move(restrictions));
  }
  return entries;
}

OutliersPlan read_outliers(const Field& outliers) {
  outliers.expect(PlanSection::outliers, "outliers = { add = 50, rows = [3] }");
  constexpr auto either = "Give the rows to move, or the share of all rows.";
  outliers.exclude("rows", {"share"}, either);
  OutliersPlan plan{.add =
                        outliers.require("add", "Give the amount to add to an outlier.").number()};
  if (const auto share = outliers.find("share")) {
    plan.share = share->number();
    if (plan.share < 0 || plan.share > 1)
      share->fail(fmt::format("must be from 0 to 1, not {}", *plan.share), "For 5%, write 0.05.");
  } else {
    plan.rows = read_sizes(outliers.require("rows", either));
  }
  return plan;
}

void check_grid_size(const SimulatePlan& plan, const Field& simulate) {
  auto cells = static_cast<double>(std::max<std::size_t>(1, plan.n.size()));
  for (const auto& entry : plan.truth) cells *= static_cast<double>(entry.second.size());
  if (cells > plan_limits::grid_cells)
    simulate.fail(fmt::format("spans a grid of {:g} cells, and the limit is {}", cells,
                              plan_limits::grid_cells),
                  "Shorten the lists, or split the grid among several plans.");
}

}  // namespace

InferencePlan read_inference(const Field& inference) {
  inference.expect(PlanSection::inference, R"([inference], and under it intervals = "wald")");
  InferencePlan plan;
  if (const auto intervals = inference.find("intervals"))
    plan.intervals = read_intervals(*intervals);
  if (const auto level = inference.find("level")) plan.level = read_level(*level);
  if (const auto resamples = inference.find("resamples"))
    plan.resamples = resamples->count(2, plan_limits::resamples);
  if (const auto derived = inference.find("derived"))
    for (const Field& entry :
         derived->entries(R"toml(derived = { b10 = "quantile(0.1)" })toml", plan_limits::derived))
      plan.derived.emplace_back(entry.key(), entry.text());
  if (const auto at = inference.find("at")) plan.at = read_at(*at);
  if (const auto orthogonal_error = inference.find("orthogonal_error"))
    plan.orthogonal_error = orthogonal_error->boolean();
  if (const auto tests = inference.find("tests")) plan.tests = read_tests(*tests);
  if (const auto always = inference.find("bootstrap_tests"))
    plan.bootstrap_tests = always->boolean();
  if (const auto goodness = inference.find("goodness_of_fit"))
    plan.goodness_of_fit = goodness->boolean();
  return plan;
}

SimulatePlan read_simulate(const Field& simulate) {
  simulate.expect(PlanSection::simulate, "[simulate], and under it n = [8, 16]");
  SimulatePlan plan;
  if (const auto truth = simulate.find("truth"))
    for (const Field& entry : truth->entries("truth = { scale = 100, shape = [1, 2] }"))
      plan.truth.emplace_back(entry.key(), distinct_values(entry, std::mem_fn(&Field::number)));
  if (const auto n = simulate.find("n")) plan.n = read_sizes(*n);
  if (const auto replications = simulate.find("replications"))
    plan.replications = replications->count(1, plan_limits::replications);
  if (const auto outliers = simulate.find("outliers")) plan.outliers = read_outliers(*outliers);
  check_grid_size(plan, simulate);
  return plan;
}

}  // namespace nestim
