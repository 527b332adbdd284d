#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include <nestim/model/problem/partition.hpp>
#include <nestim/model/problem/random.hpp>
#include <nestim/study/diagnostics/design.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// A predictor with no more values than this may stand for levels, each with a curve of its own.
constexpr std::size_t most_values_as_levels = 8;

std::vector<double> distinct_among(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  sort_distinct(sorted);
  return sorted;
}

// The mean square distance of rising values from even steps, as a share of their range.
double unevenness(std::span<const double> values) {
  const auto last = static_cast<double>(values.size() - 1);
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i)
    sum += std::pow((values[i] - values.front()) / (values.back() - values.front()) -
                        static_cast<double>(i) / last,
                    2);
  return sum / last;
}

struct DesignColumn {
  std::string name;
  std::span<const double> values, sigmas;
  std::vector<double> distinct;
  const Indicator* indicator;
  const Sample* sample;
};

// Those that differ between rows, with the one that has most values first.
std::vector<DesignColumn> varying_predictors(std::span<const DrawnFit> drawn) {
  std::vector<DesignColumn> found;
  for (const DrawnFit& one : drawn) {
    const Columns& columns = one.columns();
    const Sample& sample = *one.sample;
    for (std::size_t i = 0; i < columns.predictors.size(); ++i) {
      const std::string& name = columns.predictors[i];
      if (std::ranges::count(found, name, &DesignColumn::name) > 0) continue;
      const auto indicator = std::ranges::find(columns.indicators, name, &Indicator::name);
      found.push_back({name, sample.predictors[i],
                       i < sample.predictor_sigmas.size() ? sample.predictor_sigmas[i]
                                                          : std::span<const double>(),
                       distinct_among(sample.predictors[i]),
                       indicator == columns.indicators.end() ? nullptr : &*indicator, &sample});
    }
  }
  std::erase_if(found, [](const DesignColumn& column) { return column.distinct.size() < 2; });
  std::ranges::stable_sort(found, std::greater(), [](const DesignColumn& column) {
    return column.indicator ? 0 : column.distinct.size();
  });
  return found;
}

// Whether something that is neither a predictor nor a factor gives rows distributions of their own.
bool differ_in_inputs(const DrawnFit& one, bool apart_from_trials) {
  const Columns& columns = one.columns();
  for (std::size_t i = 0; i < columns.inputs.size(); ++i) {
    if (columns.inputs[i].is_choice || (apart_from_trials && i == one.trials())) continue;
    if (const auto [least, most] = std::ranges::minmax(one.sample->inputs[i]); least != most)
      return true;
  }
  return false;
}

void add_label(LevelLabels& labels, const std::string& column, const std::string& label) {
  if (std::ranges::count(labels, column, &LevelLabels::value_type::first) == 0)
    labels.emplace_back(column, label);
}

// The rows that no condition on a column picks may have several of its labels.
std::string shared_label(const Sample& sample, const std::string& column,
                         std::span<const std::size_t> rows) {
  const Factor& factor = sample.table->factor(column);
  const auto code_of = [&](std::size_t row) { return factor.codes[sample.table_row(row)]; };
  const std::uint32_t code = code_of(rows.front());
  const bool is_shared = std::ranges::count(rows, code, code_of) == std::ssize(rows);
  return is_shared && code != Factor::missing ? factor.levels[code] : "other";
}

LevelLabels labels_of_level(std::span<const DrawnFit> drawn,
                            std::span<const DesignColumn> predictors,
                            std::span<const std::size_t> rows) {
  LevelLabels labels;
  for (const DrawnFit& one : drawn) {
    const Sample& sample = *one.sample;
    for (const std::vector<std::string>& columns : one.columns().factor_columns)
      for (const std::string& column : columns)
        add_label(labels, column, shared_label(sample, column, rows.first(1)));
  }
  for (const DesignColumn& column : predictors) {
    if (column.indicator) {
      add_label(labels, column.indicator->column,
                shared_label(*column.sample, column.indicator->column, rows));
    } else {
      add_label(labels, column.name, fmt::format("{:.10g}", column.values[rows.front()]));
    }
  }
  return labels;
}

// Numbers rise, and other labels keep the order in which they first appear.
void sort_levels(std::vector<RowDesign::Level>& levels) {
  std::map<LevelLabels::value_type, double> places;
  for (const RowDesign::Level& level : levels)
    for (const auto& label : level.labels)
      places.emplace(label, static_cast<double>(places.size()));
  std::map<std::string, bool> has_text;
  for (const auto& [label, place] : places)
    has_text[label.first] |= std::isnan(number_in(label.second));
  for (auto& [label, place] : places)
    if (!has_text[label.first]) place = number_in(label.second);
  const auto place_of = [&](const auto& label) { return places[label]; };
  std::ranges::stable_sort(levels, [&](const RowDesign::Level& a, const RowDesign::Level& b) {
    return std::ranges::lexicographical_compare(a.labels, b.labels, {}, place_of, place_of);
  });
}

void split_into_levels(std::span<const DrawnFit> drawn, std::span<const DesignColumn> predictors,
                       RowDesign& design) {
  const Sample& sample = *drawn.front().sample;
  std::vector<std::uint32_t> parts(sample.size());
  for (const DrawnFit& one : drawn)
    for (const Labels& factor : one.sample->factors) refine(parts, factor.codes);
  std::vector<std::uint32_t> codes(sample.size());
  for (const DesignColumn& column : predictors) {
    for (std::size_t row = 0; row < sample.size(); ++row)
      codes[row] = static_cast<std::uint32_t>(
          std::ranges::lower_bound(column.distinct, column.values[row]) - column.distinct.begin());
    refine(parts, codes);
  }
  design.levels.assign(std::ranges::max(parts) + 1, {});
  for (const std::size_t row : design.rows) design.levels[parts[row]].rows.push_back(row);
  std::erase_if(design.levels, [](const RowDesign::Level& level) { return level.rows.empty(); });
  for (RowDesign::Level& level : design.levels)
    level.labels = labels_of_level(drawn, predictors, level.rows);
  sort_levels(design.levels);
  for (std::uint32_t level = 0; level < design.levels.size(); ++level)
    for (const std::size_t row : design.levels[level].rows) parts[row] = level;
  design.level_of_row = std::move(parts);
}

// Not so where the other predictors are functions of this one, which leaves each level one point.
bool varies_within_levels(const RowDesign& design, std::span<const double> x) {
  const auto varies = [&](const RowDesign::Level& level) {
    return std::ranges::any_of(level.rows,
                               [&](std::size_t row) { return x[row] != x[level.rows[0]]; });
  };
  return 2 * std::ranges::count_if(design.levels, varies) >= std::ssize(design.levels);
}

}  // namespace

std::optional<std::size_t> DrawnFit::trials() const {
  for (const std::size_t input : job->problem->inputs)
    if (columns().inputs[input].name == "trials") return input;
  return std::nullopt;
}

RowDesign design_of(std::span<const DrawnFit> drawn) {
  const auto any = [&](const auto& holds) { return std::ranges::any_of(drawn, holds); };
  const Sample& sample = *drawn.front().sample;
  RowDesign design;
  for (std::size_t row = 0; row < sample.size(); ++row)
    if (sample.count(row) > 0) design.rows.push_back(row);
  design.has_trials = !any([](const DrawnFit& each) { return !each.trials(); });
  const std::vector<DesignColumn> predictors = varying_predictors(drawn);
  design.has_predictors = !predictors.empty();
  for (const DrawnFit& one : drawn)
    if (const auto& random = one.job->problem->random)
      design.random_columns = std::max(design.random_columns, random->terms.size());
  design.is_regression =
      design.has_predictors || design.random_columns > 0 || any([&](const DrawnFit& each) {
        const Problem& problem = *each.job->problem;
        return differ_in_inputs(each, false) || problem.has_row_windows || !sample.sigma.empty() ||
               (problem.has_factors() &&
                (design.has_trials || !each.prepared->plan().model.formula.empty()));
      });

  const bool has_x = !predictors.empty() && !predictors.front().indicator;
  const auto others = std::span(predictors).subspan(has_x ? 1 : 0);
  const bool can_have_axis =
      std::ranges::all_of(others,
                          [](const DesignColumn& column) {
                            return column.distinct.size() <= most_values_as_levels;
                          }) &&
      !any([&](const DrawnFit& each) { return differ_in_inputs(each, design.has_trials); });
  if (can_have_axis) {
    split_into_levels(drawn, others, design);
    if (!has_x) {
      // Crossed columns have too many combinations, with too few rows each.
      if (design.levels.size() > 1 && design.random_columns < 2)
        design.axis = Regression::Axis::levels;
      return design;
    }
    if (varies_within_levels(design, predictors.front().values)) {
      design.axis = Regression::Axis::predictor;
      design.predictor = predictors.front().name;
      design.x = predictors.front().values;
      design.sigma_x = predictors.front().sigmas;
      return design;
    }
  }
  split_into_levels(drawn, {}, design);
  return design;
}

bool is_geometric(std::span<const double> values) {
  constexpr double least_ratio = 10;  // over less, a linear axis does no harm
  constexpr double least_gain = 4;    // half the distance from even steps
  std::vector<double> positive = distinct_among(values);
  if (positive.empty() || positive.front() < 0) return false;
  std::erase(positive, 0);
  if (positive.size() < 3 || positive.back() < least_ratio * positive.front()) return false;
  const double when_linear = unevenness(positive);
  for (double& value : positive) value = std::log(value);
  return least_gain * unevenness(positive) < when_linear;
}

std::vector<std::size_t> spread_of(std::span<const std::size_t> rows, std::size_t most) {
  if (rows.size() <= most) return {rows.begin(), rows.end()};
  // Steps of the golden ratio spread evenly, and fall in with no period of the design.
  std::vector<std::size_t> kept(most);
  for (std::size_t i = 0; i < most; ++i)
    kept[i] =
        rows[static_cast<std::size_t>(std::fmod(static_cast<double>(i) * std::numbers::phi, 1) *
                                      static_cast<double>(rows.size()))];
  sort_distinct(kept);
  return kept;
}

}  // namespace nestim
