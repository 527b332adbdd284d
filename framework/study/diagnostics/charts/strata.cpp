#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include <nestim/model/problem/window.hpp>
#include <nestim/study/diagnostics/charts/strata.hpp>
#include <nestim/support/labels.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_strata = 12, most_settings = 24;
// Below it, the values of a covariate are measurements rather than the levels of a design.
constexpr double least_units_of_a_value = 4;
// Every point of a fitted curve costs an evaluation for each.
constexpr std::size_t cohorts_in_a_group = 480;

std::vector<double> numbers_in(const Sample& sample, const std::string& column) {
  const std::span<const double> all = sample.table->numbers(column);
  std::vector<double> own(sample.size());
  for (std::size_t row = 0; row < own.size(); ++row) own[row] = all[sample.table_row(row)];
  return own;
}

// A column by which rows may be split. Its levels are in the order of their keys.
struct Divider {
  std::string column;
  std::vector<double> keys;                          // one for each row
  const std::vector<std::string>* labels = nullptr;  // null for a covariate
  std::size_t levels = 0;

  std::string label(std::size_t row) const {
    return labels ? (*labels)[static_cast<std::size_t>(keys[row])]
                  : fmt::format("{:.10g}", keys[row]);
  }
  // Labels that are numbers are in the order of those.
  std::pair<double, double> rank(std::size_t row) const {
    const double number = labels ? number_in(label(row)) : 0;
    return {std::isnan(number) ? infinity : number, keys[row]};
  }
};

// The columns that a model reads as labels.
std::vector<std::string> labelled_columns(const Columns& columns) {
  std::vector<std::string> names;
  for (const std::vector<std::string>& of_factor : columns.factor_columns)
    names.insert(names.end(), of_factor.begin(), of_factor.end());
  for (const Indicator& indicator : columns.indicators) names.push_back(indicator.column);
  return names;
}

bool is_indicator(const Columns& columns, const std::string& predictor) {
  return std::ranges::count(columns.indicators, predictor, &Indicator::name) > 0;
}

std::vector<Divider> dividers_of(std::span<const DrawnFit> rivals,
                                 std::span<const std::size_t> rows, std::string_view along) {
  std::vector<Divider> dividers;
  const auto is_new = [&](const std::string& column) {
    return std::ranges::count(dividers, column, &Divider::column) == 0;
  };
  for (const DrawnFit& drawn : rivals) {
    const Sample& sample = *drawn.sample;
    for (const std::string& column : labelled_columns(drawn.columns())) {
      if (!is_new(column)) continue;
      const Factor& factor = sample.table->factor(column);
      dividers.push_back({column, std::vector<double>(sample.size()), &factor.levels});
      for (const std::size_t row : rows)
        dividers.back().keys[row] = factor.codes[sample.table_row(row)];
    }
    for (const std::string& name : drawn.columns().predictors)
      if (const std::string column = source_of(drawn, name);
          name != along && is_new(column) && !is_indicator(drawn.columns(), name))
        dividers.push_back({column, numbers_in(sample, column)});
  }
  for (Divider& divider : dividers) {
    std::set<double> seen;
    for (auto row = rows.begin(); row != rows.end() && seen.size() <= most_strata; ++row)
      seen.insert(divider.keys[*row]);
    divider.levels = seen.size();
  }
  return dividers;
}

using RowSets = std::vector<std::vector<std::size_t>>;

RowSets split_by(const Divider& divider, const RowSets& sets) {
  RowSets parts;
  for (const std::vector<std::size_t>& set : sets) {
    std::map<double, std::vector<std::size_t>> by_key;
    for (const std::size_t row : set) by_key[divider.keys[row]].push_back(row);
    for (auto& [key, rows] : by_key) parts.push_back(std::move(rows));
  }
  return parts;
}

std::vector<Cohort> cohorts_of(std::span<const DrawnFit> rivals, std::span<const Divider> dividers,
                               std::vector<std::size_t> rows, std::size_t most) {
  const Sample& sample = *rivals.front().sample;
  std::vector<std::span<const double>> keys;
  for (const Divider& divider : dividers) keys.emplace_back(divider.keys);
  for (const DrawnFit& drawn : rivals) {
    for (std::size_t i = 0; i < drawn.sample->inputs.size(); ++i)
      if (!drawn.columns().inputs[i].is_choice) keys.push_back(drawn.sample->inputs[i]);
    if (!drawn.sample->sigma.empty()) keys.push_back(drawn.sample->sigma);
  }
  const auto precedes = [&](std::size_t a, std::size_t b) {
    for (const std::span<const double> column : keys)
      if (column[a] != column[b]) return column[a] < column[b];
    return false;
  };
  std::ranges::sort(rows, precedes);

  std::vector<std::pair<std::size_t, double>> kinds;  // a row of each, and their units
  double units = 0;
  for (const std::size_t row : rows) {
    if (kinds.empty() || precedes(kinds.back().first, row)) kinds.emplace_back(row, 0);
    kinds.back().second += sample.count(row);
    units += sample.count(row);
  }
  // Of too many, those stand for the rest that hold the middles of `most` equal portions.
  const auto portions = static_cast<double>(most);
  std::vector<Cohort> cohorts;
  double below = 0;
  for (const auto& [row, count] : kinds) {
    const double before = std::round(portions * below / units);
    below += count;
    const double share = kinds.size() <= most
                             ? count / units
                             : (std::round(portions * below / units) - before) / portions;
    if (share > 0) cohorts.push_back({row, share});
  }
  return cohorts;
}

Interval hull_of_windows(const Problem& problem, const Sample& sample,
                         std::span<const std::size_t> rows) {
  Interval hull{infinity, -infinity};
  for (const std::size_t row : rows) {
    const Interval window = window_of(problem, sample, row);
    hull = {std::min(hull.lower, window.lower), std::max(hull.upper, window.upper)};
  }
  return hull;
}

// `row` has its levels.
StratumRows stratum_at(const Setting& point, const DrawnFit& drawn, std::size_t row) {
  const Columns& columns = drawn.columns();
  StratumRows stratum{.name = {{}, true}, .cohorts = {{row, 1}}};
  const auto add = [&](const std::string& column, std::string label) {
    if (!find_entry(stratum.name.levels, column))
      stratum.name.levels.emplace_back(column, std::move(label));
  };
  for (const std::vector<std::string>& of_factor : columns.factor_columns)
    for (const std::string& column : of_factor) add(column, label_in(*drawn.sample, column, row));
  for (const Indicator& indicator : columns.indicators)
    if (const Setting::Level* level = find_entry(point.values, indicator.column))
      add(indicator.column, std::visit([](auto& as) { return fmt::format("{}", as); }, *level));
  for (std::size_t i = 0; i < columns.predictors.size(); ++i) {
    const std::string& name = columns.predictors[i];
    stratum.given.emplace_back(name, point.predictors[i]);
    if (is_indicator(columns, name)) continue;
    const std::string source = source_of(drawn, name);
    if (const double* given = std::get_if<double>(find_entry(point.values, source)))
      add(source, fmt::format("{:.10g}", *given));
    else
      add(name, fmt::format("{:.10g}", point.predictors[i]));
  }
  return stratum;
}

std::vector<StratumRows> settings_of_one(const DrawnFit& drawn) {
  const Problem& problem = *drawn.job->problem;
  const Columns& columns = drawn.columns();
  std::vector<StratumRows> settings;
  // Without predictors every point is a stratum of rows.
  if (columns.predictors.empty() || problem.has_given_inputs() || !columns.sigma.empty())
    return settings;
  const Layout layout = lay_out(problem, *drawn.sample);
  std::vector<std::size_t> parameters(problem.parameters.size());
  std::iota(parameters.begin(), parameters.end(), 0);
  for (const Setting& point : points_of(drawn.job->request->setting, columns)) {
    if (std::ranges::any_of(point.predictors, [](double x) { return std::isnan(x); })) continue;
    for (const std::size_t cell : cells_within(point, problem, layout, parameters)) {
      if (settings.size() == most_settings) return settings;
      std::size_t row = 0;
      while (layout.cell_of(row) != cell) ++row;
      settings.push_back(stratum_at(point, drawn, row));
    }
  }
  return settings;
}

// Gives its predictors to the settings that have all its levels. False if none has.
bool join_settings(const StratumRows& own, std::vector<StratumRows>& settings) {
  bool is_joined = false;
  for (StratumRows& setting : settings) {
    const auto is_shared = [&](const auto& level) {
      return std::ranges::count(setting.name.levels, level) > 0;
    };
    if (!std::ranges::all_of(own.name.levels, is_shared)) continue;
    is_joined = true;
    for (const auto& given : own.given)
      if (!find_entry(setting.given, given.first)) setting.given.push_back(given);
  }
  return is_joined;
}

}  // namespace

const std::string& label_in(const Sample& sample, const std::string& column, std::size_t row) {
  const Factor& factor = sample.table->factor(column);
  return factor.levels[factor.codes[sample.table_row(row)]];
}

std::string source_of(const DrawnFit& drawn, const std::string& predictor) {
  const std::vector<ComputedColumn>& computed = drawn.columns().computed;
  const auto made = std::ranges::find(computed, predictor, &ComputedColumn::name);
  if (made == computed.end() || made->formula.symbols.size() != 1 ||
      made->formula.symbols[0].is_indicator() ||
      std::ranges::count(drawn.columns().predictors, predictor) == 0)
    return predictor;
  const std::string& source = made->formula.symbols[0].name;
  const std::vector<double> from = numbers_in(*drawn.sample, source);
  const std::vector<double> to = numbers_in(*drawn.sample, predictor);
  std::map<double, double> sources;
  for (std::size_t row = 0; row < to.size(); ++row)
    if (sources.emplace(to[row], from[row]).first->second != from[row]) return predictor;
  return source;
}

Strata strata_of(std::span<const DrawnFit> rivals, std::string_view along) {
  const Sample& sample = *rivals.front().sample;
  RowSets sets(1);
  double units = 0;
  for (std::size_t row = 0; row < sample.size(); ++row) {
    if (sample.count(row) > 0) sets[0].push_back(row);
    units += sample.count(row);
  }
  if (sets[0].empty()) return {};
  const std::vector<Divider> dividers = dividers_of(rivals, sets[0], along);

  // Those with the fewest levels have the first claim.
  std::vector<const Divider*> claims;
  claims.reserve(dividers.size());
  for (const Divider& divider : dividers) claims.push_back(&divider);
  std::ranges::stable_sort(claims, {}, &Divider::levels);
  Strata strata;
  for (const Divider* divider : claims) {
    RowSets parts = divider->levels <= most_strata ? split_by(*divider, sets) : RowSets();
    const bool is_design = divider->labels || parts.size() == sets.size() ||
                           units >= least_units_of_a_value * static_cast<double>(parts.size());
    if (!parts.empty() && parts.size() <= most_strata && is_design)
      sets = std::move(parts);
    else
      strata.averaged.push_back(divider->column);
  }
  std::erase_if(claims, [&](const Divider* divider) {
    return std::ranges::count(strata.averaged, divider->column) > 0;
  });
  std::ranges::sort(claims);  // as the models name them
  std::ranges::sort(sets, [&](const auto& a, const auto& b) {
    for (const Divider* divider : claims)
      if (divider->rank(a[0]) != divider->rank(b[0]))
        return divider->rank(a[0]) < divider->rank(b[0]);
    return false;
  });

  for (const std::vector<std::size_t>& rows : sets) {
    strata.list.push_back(
        {.name = {},
         .rows = rows,
         .cohorts = cohorts_of(rivals, dividers, rows, cohorts_in_a_group / sets.size()),
         .window = hull_of_windows(*rivals.front().job->problem, sample, rows)});
    for (const Divider* divider : claims)
      strata.list.back().name.levels.emplace_back(divider->column, divider->label(rows[0]));
  }
  return strata;
}

std::vector<StratumRows> settings_of(std::span<const DrawnFit> rivals) {
  // The models that tell most points apart come first, and the others share their points.
  std::vector<DrawnFit> models(rivals.begin(), rivals.end());
  std::ranges::stable_sort(models, std::greater(), [](const DrawnFit& drawn) {
    return std::pair(drawn.columns().factors.size(), drawn.columns().predictors.size());
  });
  std::vector<StratumRows> settings;
  for (const DrawnFit& drawn : models)
    for (StratumRows& own : settings_of_one(drawn))
      if (!join_settings(own, settings) && settings.size() < most_settings)
        settings.push_back(std::move(own));
  return settings;
}

}  // namespace nestim
