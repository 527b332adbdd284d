#include <nestim/model/scales.hpp>
#include <nestim/solve/trend.hpp>

namespace nestim {

constexpr double trace_tolerance = 1e-4 * negligible_gain;  // well below any change that counts

double edge_towards(const Model& model, const Space& space, std::size_t i, double direction) {
  if (space[i].is_logarithmic && direction < 0) return space[i].anchor + model.origin(i);
  const Interval domain = model.parameter(i).domain;
  return space[i].direction_of(direction) < 0 ? domain.lower : domain.upper;
}

Trends::Trends(Estimation& estimation, const Space& space, const Optimality& here)
    : estimation_(estimation),
      model_(estimation.model()),
      space_(space),
      here_(here),
      flat_(std::max(negligible_gain / 100, 4 * here.rounding)),
      negligible_(std::max(2 * negligible_gain, flat_)) {}

// On a ridge such as that of a exp(x - m), tripling a large m would overflow and look like a
// rise.
double Trends::longest_step(std::size_t i) const {
  constexpr double sizes_of_response = 15;  // e^15 is far from overflow, even after many steps
  if (!estimation_.is_least_squares() || std::ranges::count(here_.dependent, i) == 0)
    return infinity;
  const nestim_sample& response = model_.observations().summary();
  Vector scales(model_.size(), infinity);
  measure_scales(model_, here_.theta, {std::hypot(response.mean, response.sd)}, scales);
  return sizes_of_response * scales[i];
}

// In u. Without a logarithm it scales the coefficient, or near zero adds the coordinate's unit.
double Trends::stride_from(std::size_t i, double u, double direction, double longest) const {
  constexpr double near_zero = 1e-3;
  if (space_[i].is_logarithmic) return log_stride;
  const Parameter& parameter = model_.parameter(i);
  const bool has_own_unit = parameter.argument && parameter.domain.is_everything();
  if (std::abs(u) < (has_own_unit ? 1 : near_zero)) return 1;
  return std::min(std::abs(u * std::expm1(direction * u > 0 ? log_stride : -log_stride)),
                  longest / space_[i].scale);
}

// One step can lead from a plateau over a minimum. Bisection finds where the plateau ends, and
// the value there if it ends downwards.
double Trends::dip_between(Profile& profile, ProfilePoint level, double risen) {
  constexpr int halvings = 8;
  for (int count = 0; count < halvings; ++count) {
    const double t = (level.t + risen) / 2;
    std::optional<ProfilePoint> point = profile.step(level, t, trace_tolerance);
    if (!point || point->value > here_.value + std::max(flat_, 4 * point->rounding)) {
      risen = t;
      continue;
    }
    if (point->value + point->rounding < here_.value - negligible_) {
      keep_if_better(*point);
      return point->value + point->rounding;
    }
    level = std::move(*point);
  }
  return infinity;
}

void Trends::keep_if_better(const ProfilePoint& point) {
  if (point.value + point.rounding <
      (better ? better->value + better->rounding : here_.value - flat_))
    better = point;
}

Trend Trends::follow(std::size_t i, double direction, int least_strides) {
  // Where derivatives have lost their digits, a search stalls up to so far above the profile.
  const double left_by_stall = estimation_.is_least_squares() ? 0 : 1e-3;
  Profile profile(estimation_.local().nesting(), space_, i);
  Trend trend{.last = here_.theta, .rises = true};
  const auto first = profile.solve(here_.theta, profile.target_at(here_.theta), trace_tolerance);
  if (!first) return trend;
  trend.is_blurred = !estimation_.is_least_squares() && first->rounding > blurring_error;

  const double longest = longest_step(i);
  double lowest = here_.value;
  double strides = 0;
  double length = 0;
  Path path{*first};
  const Ending ending = trace(profile, path, direction, [&](const Path&) -> Step {
    const ProfilePoint& point = path.back();
    const bool is_higher = point.value > lowest + std::max(flat_, 4 * point.rounding);
    trend.rises = is_higher && (point.has_converged() || point.value > lowest + left_by_stall);
    trend.has_stalled = trend.rises && !point.has_converged() && !estimation_.is_least_squares();
    if (trend.rises) return {};
    trend.is_blurred |= is_higher;
    trend.last = point.theta;
    // Far along a ridge, rounding alone can lower the value.
    lowest = std::min(lowest, point.value + point.rounding);
    keep_if_better(point);

    const double share = path.size() == 1 ? 1 : std::abs(point.t - path.end()[-2].t) / length;
    const double fall = (path.size() == 1 ? here_.value : path.end()[-2].value) - point.value;
    trend.flattens = fall < std::max(share * negligible_gain / 10, 4 * point.rounding);
    if (path.size() > 1) strides += share;
    if ((trend.flattens && strides > least_strides - 0.5) || path.size() > most_strides) return {};
    return {length = stride_from(i, point.t, direction, longest), trace_tolerance};
  });
  if (ending == Ending::bound || ending == Ending::range_limit) {
    // There only the slope can say whether the fall goes on, over what is left of the way.
    const double edge = edge_towards(model_, space_, i, direction) - model_.origin(i);
    const bool is_short = !space_[i].is_logarithmic && ending == Ending::range_limit;
    const double way = is_short ? std::abs((edge - path.back().theta[i]) / space_[i].scale) : 1;
    trend.flattens = std::abs(path.back().slope) * std::min(way, 1.0) < negligible_gain;
    trend.rises = ending == Ending::bound && path.size() == 1;
  }
  // Overflow after a long fall is the end of the arithmetic, not of the fall. A constraint may be
  // either.
  if (ending == Ending::lost)
    trend.rises = strides < few_strides || estimation_.criterion().constraints();
  if (trend.rises && ending == Ending::stopped && path.size() > 1 &&
      here_.value - lowest <= negligible_ && (!here_.is_definite || here_.is_flat()))
    lowest = std::min(lowest, dip_between(profile, path.end()[-2], path.back().t));
  trend.drop = here_.value - lowest;
  trend.slope = std::abs(path.back().slope) * space_[i].size_at(path.back().t);
  return trend;
}

}  // namespace nestim
