#include "slow_criterion.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "special.hpp"

namespace nestim::reliability {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();
// Terms that add up to this in size leave errors of about 1e-4, which a search would take for
// gains.
constexpr double largest_magnitude = 5e11;
// Tails that differ by less than this share have lost more digits than width times density does.
constexpr double narrow_share = 1e-7;

// For qmp: a cell for each distinct value, cut midway to its neighbours.
std::map<Range, double> cells_around(const std::map<Range, double>& values) {
  std::map<Range, double> cells;
  double cut = -endless;
  for (auto value = values.begin(); value != values.end(); ++value) {
    const auto next = std::next(value);
    const double upper =
        next == values.end() ? endless : (value->first.lower + next->first.lower) / 2;
    cells[{cut, upper}] = value->second;
    cut = upper;
  }
  return cells;
}

}  // namespace

SlowCriterion::SlowCriterion(const SlowModel& model) : model_(model), family_(*model.family) {
  const std::string& estimator = model.estimator;
  if (estimator != "ml" && estimator != "pml" && estimator != "mps" && estimator != "qmp")
    throw std::invalid_argument("the slow criterion does not know " + estimator);
  std::map<std::pair<std::size_t, double>, Weights> groups;
  for (const SlowModel::Row& row : model.rows) {
    const auto from_origin = [&](Range ends) {
      return Range{ends.lower - row.origin, ends.upper - row.origin};
    };
    Weights& weights = groups[{row.level, row.z}];
    weights[from_origin(row.ends)] += row.weight;
    if (model.window != Range()) weights[from_origin(model.window)] -= row.weight;
  }
  for (auto& [key, weights] : groups) {
    if (estimator == "mps") weights = spacings(weights);
    if (estimator == "qmp") weights = cells_around(weights);
    add_group(key.first, key.second, weights);
  }
}

// For mps: the spacing below each distinct value, as often as that occurs, and the upper tail once.
SlowCriterion::Weights SlowCriterion::spacings(const Weights& values) {
  Weights cells;
  double previous = -endless;
  for (const auto& [value, ties] : values) {
    cells[{previous, value.lower}] = ties;
    constant_ -= ties * std::log(ties);
    previous = value.lower;
  }
  cells[{previous, endless}] = 1;
  return cells;
}

void SlowCriterion::add_group(std::size_t level, double z, const Weights& weights) {
  Group group{level, z};
  std::vector<double>& ends = group.ends;
  for (const auto& [range, weight] : weights) {
    if (range.lower == range.upper) {
      group.exact.push_back({range.lower, weight});
    } else {
      ends.insert(ends.end(), {range.lower, range.upper});
    }
  }
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  const auto index_of = [&](double end) -> std::size_t {
    return std::ranges::lower_bound(ends, end) - ends.begin();
  };
  for (const auto& [range, weight] : weights)
    if (range.lower != range.upper)
      group.cells.push_back({index_of(range.lower), index_of(range.upper), weight});
  groups_.push_back(std::move(group));
}

Arguments SlowCriterion::arguments_of(const Group& group, std::span<const double> theta) const {
  Arguments arguments{};
  for (std::size_t i = 0; i < theta.size(); ++i) {
    const SlowModel::Coefficient& coefficient = model_.coefficients[i];
    double& argument = arguments[coefficient.argument];
    if (coefficient.kind == SlowModel::Coefficient::Kind::slope) {
      argument += theta[i] * group.z;
      if (model_.argument_of(i).is_positive()) argument = std::exp(argument);
    } else if (coefficient.level.value_or(group.level) == group.level) {
      argument = theta[i];
    }
  }
  return arguments;
}

// A profile holds the shift for many evaluations, which then share their logarithms.
double SlowCriterion::of_exact_values(Group& group, double shift, const double* p) const {
  if (group.exact.empty()) return 0;
  if (!family_.is_positive) return family_.log_likelihood(group.exact, p);
  if (!(group.exact.front().x > shift)) return -endless;
  if (group.shift != shift) {
    group.shift = shift;
    group.shifted = group.exact;
    for (Value& value : group.shifted) value.log = std::log(value.x -= shift);
  }
  return family_.log_likelihood(group.shifted, p);
}

void SlowCriterion::add_cells(const Group& group, double shift, const double* p) {
  tails_.clear();
  bool is_upper = false;
  for (const double end : group.ends) {
    const double x = end - shift;
    if (x == endless || x <= (family_.is_positive ? 0 : -endless)) {
      tails_.push_back({-endless, x > 0});
      continue;
    }
    double tail = family_.log_tail(x, p, is_upper);
    if (!is_upper && !(tail < -std::numbers::ln2)) {
      is_upper = true;
      tail = family_.log_tail(x, p, is_upper);
    }
    tails_.push_back({tail, is_upper});
  }
  for (const auto& [lower, upper, weight] : group.cells)
    add(weight * log_probability({group.ends[lower] - shift, group.ends[upper] - shift},
                                 tails_[lower], tails_[upper], p));
}

double SlowCriterion::log_probability(Range ends, Tail lower, Tail upper, const double* p) const {
  double whole = lower.is_upper ? lower.log : upper.log;
  const double part = lower.is_upper ? upper.log : lower.log;
  if (lower.is_upper != upper.is_upper) whole = log_one_less(whole);
  if (part == -endless) return whole;
  if (!(whole - part < narrow_share)) return whole + log_one_less(part - whole);
  const double middle = (ends.lower + ends.upper) / 2;
  const Value value{middle, 1, family_.is_positive ? std::log(middle) : 0};
  return family_.log_likelihood({&value, 1}, p) + std::log(ends.upper - ends.lower);
}

// That of pml, for a plain sample. Its least value is the shift's origin.
double SlowCriterion::penalty(const Arguments& arguments) const {
  const std::vector<Value>& values = groups_.front().exact;
  double total = 0;
  for (const Value& value : values) total += value.weight * value.x;
  const double gap = -arguments[0];
  const double mean = total / static_cast<double>(model_.rows.size());
  const double of_shape = family_.name == "shifted-weibull" ? -2 * std::log(arguments[2]) : 0;
  return values.front().weight * std::log(gap / (mean + gap)) + of_shape;
}

void SlowCriterion::add(double term) {
  sum_ += term;
  magnitude_ += std::abs(term);
}

double SlowCriterion::operator()(std::span<const double> theta) {
  sum_ = constant_;
  magnitude_ = 0;
  for (Group& group : groups_) {
    const Arguments arguments = arguments_of(group, theta);
    const double shift = family_.is_shifted() ? arguments[0] : 0;
    const double* const p = &arguments[family_.is_shifted() ? 1 : 0];
    add(of_exact_values(group, shift, p));
    add_cells(group, shift, p);
    if (model_.estimator == "pml") add(penalty(arguments));
  }
  return magnitude_ < largest_magnitude ? -sum_ : +endless;
}

}  // namespace nestim::reliability
