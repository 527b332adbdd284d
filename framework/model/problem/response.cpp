#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <nestim/formula/conditions.hpp>
#include <nestim/model/problem/curve_instance.hpp>
#include <nestim/model/problem/monotone.hpp>
#include <nestim/model/problem/response.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// `columns` has one for each of the formula's symbols.
std::vector<double> transformed(const Formula& formula, std::vector<const double*> columns,
                                std::size_t rows, const Registry& registry) {
  Curve curve{.plugin = registry.formula_evaluator()};
  curve.predictors.resize(columns.size());
  std::iota(curve.predictors.begin(), curve.predictors.end(), 0);
  curve.program = std::make_shared<Program>(formula, curve.parameters, curve.predictors, false);
  CurveInstance instance(curve);
  std::vector<double> values(rows, not_a_number);
  instance.bind(columns.data(), values.size());
  instance.set(nullptr);
  for (std::size_t first = 0; first < values.size(); first += block_rows) {
    const std::size_t count = std::min(block_rows, values.size() - first);
    if (const double* const* block = instance.rows(first, count, 0))
      std::copy_n(block[0], count, &values[first]);
  }
  return values;
}

// An end that is open, or outside the domain, is open afterwards. Where the formula falls, the two
// change places.
void transform_ends(const Formula& formula, bool falls, const Registry& registry,
                    std::vector<double>& lower, std::vector<double>& upper) {
  const auto image_of = [&](const std::vector<double>& ends) {
    std::vector<double> images = transformed(formula, {ends.data()}, ends.size(), registry);
    for (std::size_t row = 0; row < ends.size(); ++row)
      if (std::isinf(ends[row])) images[row] = not_a_number;
    return images;
  };
  const std::vector<double> from = image_of(lower);
  std::vector<double> to = image_of(upper);
  for (std::size_t row = 0; row < to.size(); ++row) {
    if (lower[row] == -infinity && upper[row] == infinity) continue;
    // In vector code the last bit of a result may depend on its neighbours.
    if (lower[row] == upper[row]) to[row] = from[row];
    lower[row] = falls ? to[row] : from[row];
    upper[row] = falls ? from[row] : to[row];
    if (std::isnan(upper[row]) && !std::isnan(lower[row])) upper[row] = infinity;
    if (std::isnan(lower[row]) && !std::isnan(upper[row])) lower[row] = -infinity;
  }
}

// Whether each level of the event column means that the value was observed.
std::vector<bool> observed_levels(const Factor& events, const Plan& plan) {
  const EventPlan& event = *plan.data.event;
  const std::string label = event.condition.empty() ? event.observed : "1";
  std::vector<bool> observed;
  std::vector<std::string> others;
  for (const std::string& level : events.levels) {
    observed.push_back(same_label(level, label, Spelling::any));
    if (!observed.back() && (others.empty() || !same_label(level, others.front(), Spelling::any)))
      others.push_back(level);
  }
  if (others.size() <= 1) return observed;
  const auto found = std::ranges::find(observed, true);
  if (found == observed.end())
    throw Error(plan.place("data.event"),
                fmt::format("'{}' means observed, but the column '{}' has no such value", label,
                            event.column),
                suggestion(label, events.levels));
  throw Error(
      plan.place("data.event"),
      fmt::format("'{}' means observed, but the column '{}' has more than one other value: {}",
                  label, event.column, list_in_words(others)),
      fmt::format(
          "To take all of those as censored, as for competing causes, write event = \"{}\". "
          "Keep their rows: leaving them out would bias the fit.",
          indicator_name(as_typed(event.column), events.levels[found - observed.begin()])));
}

std::vector<double> with_open_ends(std::span<const double> column, double open) {
  std::vector<double> ends(column.size());
  std::ranges::transform(column, ends.begin(),
                         [=](double end) { return std::isnan(end) ? open : end; });
  return ends;
}

}  // namespace

ResponseEnds::ResponseEnds(const Plan& plan, const Columns& columns, const Table& table,
                           const Registry& registry) {
  const std::optional<Formula>& response = columns.response;
  if (!columns.lower.empty()) {
    lower_ = with_open_ends(table.numbers(columns.lower), -infinity);
    upper_ = with_open_ends(table.numbers(columns.upper), infinity);
    for (std::size_t row = 0; columns.holds_lower && row < lower_.size(); ++row)
      if (lower_[row] < upper_[row]) lower_[row] = std::ceil(lower_[row]) - 1;
  } else if (response) {
    column_ = table.numbers(response->symbols.front().name);
    if (plan.data.resolution || plan.data.event) censor(plan, columns, table);
  } else {
    lower_.resize(table.rows());
  }
  const Interval window = take_windows(plan, columns, table);
  if (!response || response->nodes.size() == 1) return;

  const bool falls = (!upper_.empty() || !window.is_everything()) &&
                     falls_throughout(*response, lower(), upper_.empty() ? lower() : upper(),
                                      window, plan.place("model.formula"));
  if (!window_lower_.empty()) {
    transform_ends(*response, falls, registry, window_lower_, window_upper_);
    window_lower_ = with_open_ends(window_lower_, -infinity);
    window_upper_ = with_open_ends(window_upper_, infinity);
  }
  if (upper_.empty()) {
    std::vector<const double*> inputs;
    inputs.reserve(response->symbols.size());
    for (const Symbol& symbol : response->symbols)
      inputs.push_back(table.numbers(symbol.name).data());
    lower_ = transformed(*response, std::move(inputs), table.rows(), registry);
  } else {
    if (lower_.empty()) lower_.assign(column_.begin(), column_.end());
    transform_ends(*response, falls, registry, lower_, upper_);
  }
}

Interval ResponseEnds::take_windows(const Plan& plan, const Columns& columns, const Table& table) {
  const Interval common{plan.data.truncate_lower.value_or(-infinity),
                        plan.data.truncate_upper.value_or(infinity)};
  if (!plan.data.truncates_by_row()) return common;
  const auto limits = [&](const std::string& column, double usual) {
    if (column.empty()) return std::vector(table.rows(), usual);
    return std::vector(table.numbers(column).begin(), table.numbers(column).end());
  };
  window_lower_ = limits(columns.window_lower, common.lower);
  window_upper_ = limits(columns.window_upper, common.upper);
  Interval hull{infinity, -infinity};
  for (std::size_t row = 0; row < table.rows(); ++row)
    hull = {std::fmin(hull.lower, window_lower_[row]), std::fmax(hull.upper, window_upper_[row])};
  return hull.lower < hull.upper ? hull : common;
}

// In the units of the file.
void ResponseEnds::censor(const Plan& plan, const Columns& columns, const Table& table) {
  const double half_step = plan.data.resolution.value_or(0) / 2;
  // What each level of the event adds to a value to give its two ends. The last is for none.
  std::vector<Interval> reaches;
  const Factor* events = plan.data.event ? &table.factor(columns.event) : nullptr;
  for (const bool is_observed : events ? observed_levels(*events, plan) : std::vector<bool>())
    reaches.push_back(is_observed ? Interval{-half_step, half_step} : Interval{0, infinity});
  reaches.push_back({-half_step, half_step});

  upper_.resize(column_.size());
  lower_.resize(half_step > 0 ? column_.size() : 0);
  const std::size_t none = reaches.size() - 1;
  for (std::size_t row = 0; row < column_.size(); ++row) {
    const Interval reach = reaches[events ? std::min<std::size_t>(events->codes[row], none) : none];
    upper_[row] = column_[row] + reach.upper;
    if (half_step > 0) lower_[row] = column_[row] + reach.lower;
  }
}

}  // namespace nestim
