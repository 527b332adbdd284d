#include <algorithm>
#include <cmath>

#include <nestim/model/scales.hpp>
#include <nestim/verdict/judge.hpp>
#include <nestim/verdict/redundancy.hpp>

namespace nestim {
namespace {

using Kind = Finding::Kind;

// Each step of a walk multiplies or divides a coefficient by e to this power.
constexpr double stride = 1.2;
constexpr int most_steps = 30;

void declare_ridge(std::span<const std::size_t> involved, Verdict& verdict) {
  for (const std::size_t coefficient : involved)
    if (!verdict.concerns(coefficient)) verdict.findings.push_back({Kind::trades_off, coefficient});
  std::ranges::sort(verdict.findings, {}, &Finding::coefficient);
  verdict.status = Status::not_identified;
}

// How many strides a coefficient has come from its start.
int strides_from_start(const Point& point, std::size_t coefficient, std::span<const double> theta) {
  const Axis& axis = point.axis(coefficient);
  const double strides =
      std::log(std::abs((theta[coefficient] - axis.anchor) / axis.scale)) / stride;
  return static_cast<int>(std::clamp(strides, -1.0 * most_steps, 1.0 * most_steps));
}

}  // namespace

void Judge::note_bounds(Verdict& verdict) const {
  for (const auto& [coefficient, direction] : stationarity_.held()) {
    const Axis& axis = landscape_.point().axis(coefficient);
    if (!axis.end(direction).is_bound) continue;
    const Interval bounds = landscape_.model().parameter(coefficient).bounds;
    verdict.findings.push_back(
        {Kind::on_bound, coefficient, direction * axis.scale < 0 ? bounds.lower : bounds.upper});
  }
  verdict.status = verdict.findings.empty() ? Status::converged : Status::at_bound;
}

bool Judge::certify(Verdict& verdict) {
  verdict.reset();
  judged_value_ = least_value_ = infinity;
  if (!stationarity_.test()) {
    is_out_of_range(verdict);
    return false;
  }
  verdict.value = stationarity_.value();
  if (stationarity_.is_definite()) verdict.gain = stationarity_.gain();
  is_settled_ =
      (!stationarity_.is_certain() && is_out_of_range(verdict)) || has_redundant_curves(verdict);
  if (is_settled_ || !stationarity_.is_certain()) return false;
  for (const auto& [coefficient, direction] : stationarity_.held())
    if (!landscape_.point().axis(coefficient).end(direction).is_bound) return false;
  note_bounds(verdict);
  return true;
}

void Judge::decide(Verdict& verdict) {
  if (certify(verdict) || !std::isfinite(verdict.value) || is_settled_) return;
  const Point& point = landscape_.point();
  std::size_t coefficient = stationarity_.loosest();
  double direction = stationarity_.step(coefficient) < 0 ? -1 : 1;
  for (const Stationarity::Held& held : stationarity_.held()) {
    if (point.axis(held.coefficient).end(held.direction).is_bound) continue;
    coefficient = held.coefficient;
    direction = held.direction;
  }
  // No walk can improve on a curve through every point, and rounding would lead it astray.
  if (landscape_.is_least_squares() && (!stationarity_.is_definite() || stationarity_.is_level()) &&
      landscape_.model().squares().is_exact(point.theta().data()))
    return conclude_ridge(coefficient, verdict);
  judged_value_ = least_value_ = verdict.value;
  flat_ = std::max(1e-8, 4 * stationarity_.rounding());
  point.save(judged_);
  if (const Axis::End& end = point.axis(coefficient).end(direction);
      point.u(coefficient) == end.u && !end.is_bound) {
    // Still falling at the end of the axis: a pole, around which the rest need not settle.
    const Walk fall = walk(coefficient, direction, 0);
    if (!fall.rises && !fall.levels) return conclude_drift(coefficient, direction, fall, verdict);
  }
  investigate(coefficient, direction, verdict);
}

void Judge::investigate(std::size_t coefficient, double direction, Verdict& verdict) {
  const Point& point = landscape_.point();
  // Far out, the slope is noise: it is the way the search came that tells where it is going.
  const int strides = strides_from_start(point, coefficient, point.theta());
  const Axis& axis = point.axis(coefficient);
  if (std::abs(strides) > 3 && (axis.logarithmic || strides > 0) &&
      !(verdict.gain > negligible_gain && !landscape_.is_least_squares()))
    direction = std::copysign(1.0, axis.logarithmic ? strides : point.theta()[coefficient]);

  longest_step_ = longest_step(coefficient);
  const Walk back = walk(coefficient, -direction, 2 + std::abs(strides));
  const Walk ahead = walk(coefficient, direction, 2);
  const double negligible = std::max(2 * negligible_gain, flat_);
  if (back.drop > negligible && (back.rises || back.drop > ahead.drop + negligible)) return;
  if (ahead.rises && !back.rises && back.drop <= negligible) {
    conclude_drift(coefficient, -direction, walk(coefficient, -direction, 2), verdict);
  } else if (ahead.rises) {
    const bool is_minimum = ahead.drop <= negligible && stationarity_.test() &&
                            stationarity_.is_definite() && stationarity_.is_stationary();
    if (!is_minimum) return;
    // Where the Hessian itself says that a stride changes nothing, the point is as good as its
    // limit.
    const bool is_shift = landscape_.model().parameter(coefficient).role == NESTIM_SHIFT;
    if (is_shift || !stationarity_.is_level()) return note_bounds(verdict);
    conclude_drift(coefficient, direction, {.levels = true}, verdict);
  } else if (!back.rises && ahead.drop <= negligible) {
    conclude_ridge(coefficient, verdict);
  } else {
    conclude_drift(coefficient, direction, ahead, verdict);
  }
}

double Judge::limit_of(std::size_t coefficient, double direction) const {
  const Axis& axis = landscape_.point().axis(coefficient);
  if (axis.logarithmic && direction < 0)
    return axis.anchor + landscape_.model().origin(coefficient);
  const Interval domain = landscape_.model().parameter(coefficient).domain;
  return direction * axis.scale < 0 ? domain.lower : domain.upper;
}

// What has come as far as this coefficient, on the last walk, is running with it.
std::vector<Finding> Judge::companions_of(std::size_t coefficient) const {
  const Model& model = landscape_.model();
  const Point& point = landscape_.point();
  std::vector<Finding> companions;
  for (const std::size_t other : model.free()) {
    const Axis& beside = point.axis(other);
    const int strides = strides_from_start(point, other, last_.theta);
    const double from = beside.anchor;
    const double growth =
        std::log(std::abs((last_.theta[other] - from) / (judged_.theta[other] - from)));
    const bool is_among_data =
        model.parameter(other).role == NESTIM_LOCATION && std::abs(last_.u[other]) < 100;
    if (other == coefficient || is_among_data ||
        !(std::abs(growth) > stride || (growth == 0 && std::abs(strides) > 8)))
      continue;
    const double towards = beside.logarithmic ? strides : last_.theta[other];
    const bool vanishes = !beside.logarithmic && growth < 0;
    companions.push_back({Kind::runs_away, other, vanishes ? 0 : limit_of(other, towards)});
  }
  return companions;
}

void Judge::conclude_drift(std::size_t coefficient, double direction, const Walk& walk,
                           Verdict& verdict) {
  const Model& model = landscape_.model();
  const Point& point = landscape_.point();
  const Axis& axis = point.axis(coefficient);
  const bool nears_zero = !axis.logarithmic &&
                          std::abs(last_.theta[coefficient]) < std::abs(judged_.theta[coefficient]);
  const double limit = nears_zero ? 0 : limit_of(coefficient, direction);
  if (axis.end(direction).is_bound && !nears_zero) return;

  const std::vector<Finding> companions = companions_of(coefficient);
  const auto is_infinite = [](const Finding& finding) { return std::isinf(finding.value); };

  if (std::isfinite(limit) && walk.levels && std::ranges::none_of(companions, is_infinite)) {
    if (walk.drop > std::max(2 * negligible_gain, flat_) || nears_zero) return;
    if (!stationarity_.test({&coefficient, 1}) || !stationarity_.is_definite() ||
        !stationarity_.is_stationary())
      return;
    verdict.findings.push_back({Kind::at_edge, coefficient, limit});
    note_bounds(verdict);
    return;
  }
  verdict.status = Status::unbounded;
  verdict.has_estimates = false;
  if (!walk.levels && !landscape_.is_least_squares()) verdict.value = not_a_number;
  const bool is_pole = model.parameter(coefficient).role == NESTIM_SHIFT && std::isfinite(limit);
  verdict.findings.push_back({is_pole ? Kind::pole : Kind::runs_away, coefficient, limit});
  if (!is_pole) std::ranges::copy(companions, std::back_inserter(verdict.findings));
}

void Judge::conclude_ridge(std::size_t coefficient, Verdict& verdict) {
  if (!stationarity_.test()) return;
  std::vector<std::size_t> leaders(stationarity_.dependent().begin(),
                                   stationarity_.dependent().end());
  if (leaders.empty()) leaders.push_back(coefficient);
  for (const std::size_t leader : leaders)
    declare_ridge(stationarity_.moving_with(leader), verdict);
}

// At the edge of the arithmetic, neither a fall nor a lost rank says what lies beyond.
bool Judge::is_out_of_range(Verdict& verdict) const {
  if (!landscape_.model().problem().has_curves() ||
      std::ranges::none_of(landscape_.point().theta(), is_near_overflow))
    return false;
  verdict.cause =
      "A parameter went past 1e150 or 1e-150, towards overflow: subtract a typical value from the "
      "predictor, as in exp(b*(year - 2000)).";
  return true;
}

// Least squares needs no such test, as its own root shows the rank.
bool Judge::has_redundant_curves(Verdict& verdict) {
  Model& model = landscape_.model();
  if (!model.problem().has_curves() || landscape_.is_least_squares()) return false;
  const bool priors_count = !landscape_.criteria().front().estimator().is(NESTIM_IS_LIKELIHOOD);
  const Redundancy found = redundancy_of_curves(model, landscape_.point().theta(), priors_count);
  if (found.surplus.empty()) return false;
  if (stationarity_.test(found.surplus) && stationarity_.is_definite()) {
    verdict.gain = stationarity_.gain();
    if (stationarity_.is_stationary()) declare_ridge(found.involved, verdict);
  }
  return true;
}

// On a linear axis a walk scales the coefficient, or else adds the axis's own scale to it.
double Judge::next_stop(std::size_t coefficient, double direction) const {
  const Point& point = landscape_.point();
  const Axis& axis = point.axis(coefficient);
  if (axis.logarithmic) return axis.clamp(point.u(coefficient) + direction * stride);
  const double theta = point.theta()[coefficient];
  const bool is_location = landscape_.model().parameter(coefficient).role == NESTIM_LOCATION;
  if (std::abs(theta) < 1e-3 * axis.scale || (is_location && std::abs(point.u(coefficient)) < 1))
    return axis.clamp(point.u(coefficient) + direction);
  const double scaled = theta * std::exp(direction * theta > 0 ? stride : -stride);
  return axis.clamp(axis.u_at(std::clamp(scaled, theta - longest_step_, theta + longest_step_)));
}

// On a ridge such as that of a exp(x - m), tripling a large m would overflow and look like a rise.
double Judge::longest_step(std::size_t coefficient) {
  if (!landscape_.is_least_squares() ||
      std::ranges::count(stationarity_.dependent(), coefficient) == 0)
    return infinity;
  Model& model = landscape_.model();
  const nestim_sample& response = model.observations().summary();
  std::vector<double> scales(model.size(), infinity);
  measure_scales(model, landscape_.point().theta(), {std::hypot(response.mean, response.sd)},
                 scales);
  return 15 * scales[coefficient];
}

Judge::Walk Judge::walk(std::size_t coefficient, double direction, int least_steps) {
  Point& point = landscape_.point();
  Chain& profile = landscape_.profile(coefficient);
  const unsigned wanted = landscape_.curvature();
  profile.forget();
  profile.set_tolerance(1e-10);
  Walk walk;
  point.save(last_);
  double lowest = judged_value_;
  double previous = judged_value_;
  for (int step = 0; step <= most_steps; ++step) {
    const double u = step == 0 ? point.u(coefficient) : next_stop(coefficient, direction);
    if (step > 0 && u == point.u(coefficient)) {
      // At the end of the axis only the slope can say whether the fall goes on.
      const Local* here = profile.evaluate(wanted);
      walk.levels = here && std::abs(here->gradient[0]) < negligible_gain;
      walk.rises = point.axis(coefficient).end(direction).is_bound && step == 1;
      break;
    }
    point.move(coefficient, u);
    const Local* here = profile.evaluate(wanted);
    // Overflow after a long fall is the end of the arithmetic, not of the fall.
    walk.rises = here ? here->value > lowest + std::max(flat_, 4 * here->rounding) : step < 3;
    if (!here || walk.rises) break;
    point.save(last_);
    // Far along a ridge, rounding alone can lower the value.
    const double assured = here->value + here->rounding;
    lowest = std::min(lowest, assured);
    if (assured < least_value_) {
      least_value_ = assured;
      point.save(best_);
    }
    walk.levels = previous - here->value < std::max(0.1 * negligible_gain, 4 * here->rounding);
    if (walk.levels && step >= least_steps) break;
    previous = here->value;
  }
  walk.drop = judged_value_ - lowest;
  point.restore(judged_);
  return walk;
}

bool Judge::move_to_better_point() {
  if (!(least_value_ < judged_value_ - flat_)) return false;
  landscape_.point().restore(best_);
  return true;
}

}  // namespace nestim
