#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <boost/math/special_functions/erf.hpp>

#include <nestim/inference/inverse.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

constexpr int most_root_steps = 200;  // bisection alone closes a bracket in fewer

// Evenly spaced, and also by equal ratios from the least positive value.
std::vector<double> points_across(Interval range, double least_positive) {
  constexpr int steps = 128;
  std::vector<double> points;
  for (int step = 0; step <= steps; ++step) {
    const double share = static_cast<double>(step) / steps;
    points.push_back(std::lerp(range.lower, range.upper, share));
    if (least_positive < range.upper && step < steps)
      points.push_back(least_positive * std::pow(range.upper / least_positive, share));
  }
  std::ranges::sort(points);
  return points;
}

}  // namespace

std::size_t curve_argument(const Problem& problem) {
  const std::span declared = problem.distribution.parameters();
  return declared.size() > 1 && declared[0].role == NESTIM_SHIFT ? 1 : 0;
}

double exact_predictor(LinkFunction link, double value) {
  if (link == LinkFunction::identity) return value;
  if (link == LinkFunction::log) return std::log(value);
  if (!(value > 0 && value < 1)) return not_a_number;
  if (link == LinkFunction::logit) return std::log(value / (1 - value));
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * value);
}

InverseCurve::InverseCurve(const Curve& curve) : curve_(&curve), instance_(curve, true) {}

void InverseCurve::set(std::span<const double> parameters, std::span<const double> predictors,
                       std::size_t open, double level) {
  parameters_.clear();
  for (const std::size_t index : curve_->parameters) parameters_.push_back(parameters[index]);
  predictors_.assign(predictors.begin(), predictors.end());
  pointers_.clear();
  for (const double& predictor : predictors_) pointers_.push_back(&predictor);
  open_ = open;
  slope_column_ = 1 + parameters_.size() + index_in(curve_->predictors, open);
  level_ = level;
}

void InverseCurve::take_scale(const CurveBranch& branch) {
  is_logarithmic_ = branch.is_logarithmic;
  range_ = {v_of(branch.data.lower), v_of(branch.data.upper)};
  span_ = range_.upper - range_.lower;
  if (!(span_ > 0)) span_ = is_logarithmic_ || range_.upper == 0 ? 1 : std::abs(range_.upper);
}

double InverseCurve::v_of(double x) const { return is_logarithmic_ ? std::log(x) : x; }
double InverseCurve::x_of(double v) const { return is_logarithmic_ ? std::exp(v) : v; }

InverseCurve::Probe InverseCurve::probe(double v) {
  const double x = predictors_[open_] = x_of(v);
  instance_.bind(pointers_.data(), 1);
  columns_ = instance_.set(parameters_.data()) ? instance_.rows(0, 1, 1) : nullptr;
  if (!columns_) return {v, not_a_number, not_a_number};
  const double slope = columns_[slope_column_] ? *columns_[slope_column_] : 0;
  return {v, *columns_[0] - level_, is_logarithmic_ ? slope * x : slope};
}

// Newton's step from so close leaves only rounding.
double InverseCurve::tolerance(double v) const { return 1e-12 * span_ + 4 * epsilon * std::abs(v); }

double InverseCurve::noise(const Probe& at) const {
  return 8 * epsilon * (std::abs(level_) + std::abs(at.miss));
}

// A curve that only rounds to its asymptote has no root there.
double InverseCurve::checked(const Probe& near) const {
  constexpr double most_blur = 1e-3;  // of the way from the data
  const double way = span_ + std::abs(near.v - range_.lower);
  return noise(near) < most_blur * way * std::abs(near.slope) ? near.v - near.miss / near.slope
                                                              : not_a_number;
}

// Newton's method within a bracket. NaN if the curve leaps over the level, as at a pole.
double InverseCurve::between(Probe low, Probe high) {
  Probe here = std::abs(low.miss) < std::abs(high.miss) ? low : high;
  const double first_miss = std::abs(here.miss);
  for (int round = 0; round < most_root_steps; ++round) {
    const double newton = -here.miss / here.slope;
    if (std::abs(newton) <= tolerance(here.v) || std::abs(here.miss) <= noise(here))
      return std::abs(here.miss) <= first_miss ? checked(here) : not_a_number;
    if (std::abs(high.v - low.v) <= tolerance(here.v)) {
      constexpr double rounding_share = 1e-6;  // of the first miss; more is a leap
      return std::abs(here.miss) < rounding_share * first_miss ? here.v : not_a_number;
    }
    const double next = here.v + newton;
    const bool is_inside = (next - low.v) * (high.v - next) > 0 && round % 4 != 3;
    here = probe(is_inside ? next : std::midpoint(low.v, high.v));
    if (std::isnan(here.miss)) break;
    ((here.miss > 0) == (low.miss > 0) ? low : high) = here;
  }
  return not_a_number;
}

// Newton's method, with steps that keep to the stretch on which the curve is monotone.
double InverseCurve::along_branch(Probe from) {
  constexpr double growth = 4;           // of the longest step
  constexpr double level_share = 1e-10;  // of the miss, that the slope would still make up
  const double sign = std::copysign(1.0, from.slope);
  const double direction = -sign * std::copysign(1.0, from.miss);
  double longest = span_;
  for (int round = 0; round < most_root_steps && longest > tolerance(from.v); ++round) {
    const double newton = std::abs(from.miss / from.slope);
    if (newton <= tolerance(from.v) || std::abs(from.miss) <= noise(from)) return checked(from);
    const double length = std::min(newton, longest);
    const Probe next = probe(from.v + direction * length);
    if (!(sign * next.slope >= 0 && sign * direction * (next.miss - from.miss) >= -noise(from))) {
      longest = length / growth;
      continue;
    }
    if ((next.miss > 0) != (from.miss > 0)) return between(from, next);
    const double beyond = direction * (next.v - (direction < 0 ? range_.lower : range_.upper));
    if (beyond > 0 && std::abs(next.slope) <= std::abs(from.slope) &&
        std::abs(next.slope) * (span_ + beyond) < level_share * std::abs(next.miss))
      return direction * infinity;
    longest = std::max(longest, growth * length);
    from = next;
  }
  return not_a_number;
}

std::vector<CurveBranch> InverseCurve::find(std::span<const double> values) {
  constexpr double just_below = -1e-9;  // times the greatest value
  CurveBranch branch{.data = {infinity, -infinity}};
  double least_positive = infinity;
  for (const double x : values) {
    branch.data = {std::min(branch.data.lower, x), std::max(branch.data.upper, x)};
    if (x > 0) least_positive = std::min(least_positive, x);
  }
  is_logarithmic_ = false;
  branch.is_logarithmic = branch.data.lower >= 0 && branch.data.upper > 0 &&
                          std::isnan(probe(just_below * branch.data.upper).miss);
  if (branch.is_logarithmic) branch.data.lower = least_positive;
  take_scale(branch);

  std::vector<CurveBranch> roots;
  const auto add = [&](double v) {
    if (!std::isfinite(v)) return;
    branch.root = x_of(v);
    branch.sign = std::copysign(1.0, probe(v).slope);
    roots.push_back(branch);
  };
  Probe last{0, not_a_number, 0};
  for (const double x : points_across(branch.data, least_positive)) {
    const Probe here = probe(v_of(x));
    if (!std::isnan(last.miss) && !std::isnan(here.miss) && (last.miss > 0) != (here.miss > 0))
      add(between(last, here));
    last = here;
  }
  if (!roots.empty()) return roots;
  for (const double side : {-1.0, 1.0})
    if (const Probe end = probe(side < 0 ? range_.lower : range_.upper);
        end.miss == 0 || side * end.miss * std::copysign(1.0, end.slope) < 0)
      add(along_branch(end));
  return roots;
}

double InverseCurve::follow(const CurveBranch& branch, std::span<double> gradient) {
  std::ranges::fill(gradient, 0);
  if (std::isnan(branch.root)) return not_a_number;
  take_scale(branch);
  double v = not_a_number;
  bool has_branch = false;
  for (const double start : {v_of(branch.root), range_.lower, range_.upper}) {
    if (const Probe from = probe(start); branch.sign * from.slope > 0) {
      has_branch = true;
      v = along_branch(from);
    }
    if (!std::isnan(v)) break;
  }
  // The whole curve has tipped over, as a line does whose slope passes 0.
  if (!has_branch) v = along_branch(probe(v_of(branch.root)));
  if (!std::isfinite(v)) return x_of(v);
  probe(v);
  if (!columns_ || !columns_[slope_column_]) return not_a_number;
  for (std::size_t i = 0; i < parameters_.size(); ++i)
    if (columns_[1 + i])
      gradient[curve_->parameters[i]] = -*columns_[1 + i] / *columns_[slope_column_];
  return x_of(v);
}

}  // namespace nestim
