#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/inference/derived.hpp>
#include <nestim/model/problem/window.hpp>
#include <nestim/study/diagnostics/charts/scene.hpp>

namespace nestim {
namespace {

std::vector<std::string> labels_of_choices(const Scene& scene) {
  const Problem& problem = scene.problem();
  std::vector<std::string> labels;
  for (std::size_t choice = 0; choice < problem.distribution.choice_count(); ++choice) {
    const FamilyInput& input = scene.columns().inputs[problem.inputs[0]];
    const std::span<const double> made = scene.sample.inputs[problem.inputs[0]];
    const auto row = static_cast<std::size_t>(std::ranges::find(made, static_cast<double>(choice)) -
                                              made.begin());
    if (!input.has_labels) {
      labels.push_back(std::to_string(choice));
    } else if (row < made.size()) {
      labels.push_back(label_in(scene.sample, input.column, row));
    } else {
      labels.push_back(choice == 0 ? "other" : scene.plan().data.choice->upper);
    }
  }
  return labels;
}

}  // namespace

Scene::Scene(std::vector<DrawnFit> models, const FiguresPlan& plan)
    : rivals(std::move(models)),
      figures(plan),
      sample(*rivals.front().sample),
      strata(strata_of(rivals)),
      settings(settings_of(rivals)) {}

std::span<const double> Scene::values_of(const std::string& predictor) const {
  for (const DrawnFit& drawn : rivals)
    for (std::size_t i = 0; i < drawn.sample->predictors.size(); ++i)
      if (drawn.columns().predictors[i] == predictor) return drawn.sample->predictors[i];
  return {};
}

Chart Scene::blank(Chart::Kind kind) const {
  Chart chart{.kind = kind,
              .response = columns().response_text,
              .averaged = strata.averaged,
              .choices = labels_of_choices(*this),
              .is_truncated = problem().is_truncated(),
              .is_discrete = problem().distribution.is_discrete()};
  if (!chart.choices.empty()) chart.choice_column = columns().inputs[problem().inputs[0]].column;
  for (const StratumRows& stratum : strata.list) chart.strata.push_back(stratum.name);
  for (std::size_t row = 0; row < sample.upper.size(); ++row) {
    const bool is_open = sample.upper[row] == infinity;
    const bool is_between =
        !is_open && sample.response[row] < sample.upper[row] && problem().resolution == 0;
    chart.is_censored = chart.is_censored || is_open || is_between;
    chart.is_inspected = chart.is_inspected || is_between;
  }
  return chart;
}

std::optional<LifeTable> Scene::table_of(const StratumRows& stratum, Chart& chart,
                                         Population::Choice choice) const {
  std::vector<LifeRecord> records;
  for (const std::size_t row : stratum.rows) {
    const Interval window = window_of(problem(), sample, row);
    if (window.upper != stratum.window.upper) {
      records.clear();
      break;
    }
    LifeRecord record{
        sample.response[row], sample.upper_end(row), sample.count(row), window.lower,
        !choice || sample.inputs[problem().inputs[0]][row] == static_cast<double>(*choice)};
    // A rounded value stands in its middle, but for rounding: before those censored there.
    if (problem().resolution > 0 && std::isfinite(record.upper - record.lower))
      record.lower = record.upper = std::lerp(record.lower, record.upper, 0.5 - 1e-7);
    records.push_back(record);
  }
  std::optional<LifeTable> table = life_table_of(std::move(records));
  if (!table) chart.lacks_observed = true;
  return table;
}

Interval Scene::range_of(const StratumRows& stratum, bool is_logarithmic) const {
  Interval range{infinity, -infinity};
  for (const std::size_t row : stratum.rows)
    for (const double end : {sample.response[row], sample.upper_end(row)})
      if (std::isfinite(end) && (end > 0 || !is_logarithmic))
        range = {std::min(range.lower, end), std::max(range.upper, end)};
  return range;
}

bool Scene::is_logarithmic() const {
  for (std::size_t row = 0; row < sample.size(); ++row)
    if (sample.upper_end(row) <= 0) return false;
  if (const bool* given = find_entry(figures.is_logarithmic, columns().response_text))
    return *given;
  return std::ranges::any_of(rivals, [](const DrawnFit& each) {
    return each.job->problem->is_positive() || each.job->problem->has_shift();
  });
}

std::vector<Population::Choice> Scene::choices() const {
  std::vector<Population::Choice> all(problem().distribution.choice_count());
  std::iota(all.begin(), all.end(), std::size_t{0});
  if (all.empty()) all.emplace_back();
  return all;
}

std::vector<double> Scene::asked_probabilities() const {
  std::vector<double> probabilities;
  for (const auto& derived : rivals.front().job->request->derived)
    for (std::size_t i = 0; i < derived->operands.size(); ++i)
      if (const double probability = derived->formula.symbols[i].argument;
          derived->operands[i].kind == Derived::Operand::Kind::quantile && probability > 0)
        probabilities.push_back(probability);
  return probabilities;
}

std::vector<double> grid_over(Interval range, std::size_t points, bool is_logarithmic) {
  if (!(range.lower <= range.upper)) return {};
  std::vector<double> grid(points);
  for (std::size_t i = 0; i < points; ++i) {
    const double along = static_cast<double>(i) / static_cast<double>(points - 1);
    grid[i] = is_logarithmic ? range.lower * std::pow(range.upper / range.lower, along)
                             : std::lerp(range.lower, range.upper, along);
  }
  return grid;
}

}  // namespace nestim
