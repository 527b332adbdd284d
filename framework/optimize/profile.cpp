#include <nestim/optimize/profile.hpp>

namespace nestim {
namespace {

// In a logarithm: a step is aimed this far short of a range limit, so as not to pass it.
constexpr double clearance = 1;

double way_to_range_limit(const Transform& transform, double u, double direction) {
  const Transform::Limit& limit = transform.limit(direction);
  return limit.is_bound ? +infinity : std::abs(limit.u - u);
}

}  // namespace

// A search that has spent its budget may have stopped too high, and goes on while it still gains.
std::optional<ProfilePoint> Profile::solve_in(const Space& space, const Vector& start, double t,
                                              double tolerance) {
  constexpr int most_rounds = 3;
  constexpr double slight_gain = 1e-4;
  // The value counts the gain that is still predicted, which Gauss-Newton predicts less well.
  constexpr double gauss_newton_share = 1e-3;
  constexpr double least_tolerance = 1e-11;

  const Effort effort{std::max(
      nesting_.is_least_squares() ? gauss_newton_share * tolerance : tolerance, least_tolerance)};
  auto point = nesting_.profile(space, start, variable_, t, effort);
  for (int round = 1; point && point->stop == Solution::Stop::out_of_budget; ++round) {
    if (round == most_rounds) return std::nullopt;
    const double previous = point->value;
    point = nesting_.profile(space, point->theta, variable_, t, effort);
    if (point && previous - point->value < slight_gain) break;
  }
  return point;
}

std::optional<ProfilePoint> Profile::solve_past_breakpoints(const Vector& start, double t,
                                                            double tolerance) {
  constexpr double near_breakpoint = 1e-3;  // as close as a stalled search comes
  auto point = solve_in(space_, start, t, tolerance);
  if (point && !point->has_converged()) {
    // Newton's method stalls at a breakpoint before the other variables are at their best.
    Vector theta = point->theta;
    Indices stuck;
    for (const std::size_t i : space_.moving()) {
      const auto breakpoint = nesting_.objective().breakpoint_near(i, theta[i], near_breakpoint);
      if (!breakpoint || i == variable_) continue;
      theta[i] = space_[i].nearest(*breakpoint);
      stuck.push_back(i);
    }
    if (!stuck.empty()) point = solve_in(space_.holding(stuck), theta, t, tolerance);
  }
  return point;
}

std::optional<ProfilePoint> Profile::solve(const Vector& start, double t, double tolerance) {
  // As shares of the contour's rise.
  constexpr double well_inside = 0.9;
  constexpr double most_rounding = 0.05;
  constexpr double slight_pressure = 0.01;  // over a unit of u

  auto point = solve_past_breakpoints(start, t, tolerance);
  if (!contour_) return point;
  // Before a trace ends on an edge, it must be known that nothing is lower away from it.
  if (!point || point->value - contour_->base > well_inside * contour_->rise) {
    const Vector& on_edges = point ? point->theta : start;
    if (const Vector clear = space_.off_edges(on_edges, variable_); clear != on_edges)
      if (auto other = solve_past_breakpoints(clear, t, tolerance);
          other && (!point || other->value < point->value))
        point = std::move(other);
  }
  if (point && (point->rounding > most_rounding * contour_->rise ||
                point->pressure > slight_pressure * contour_->rise ||
                (!contour_->encloses(*point) && !point->has_converged())))
    refused_ = std::exchange(point, std::nullopt);
  return point;
}

double Profile::speed_near_range_limit(const ProfilePoint& from, double direction) const {
  double speed = 0;
  for (std::size_t i = 0; i < from.theta.size(); ++i)
    if (i != variable_ && space_[i].is_logarithmic &&
        way_to_range_limit(space_[i], space_[i].u_at(from.theta[i]), direction * from.tangent[i]) <
            2 * clearance)
      speed = std::max(speed, std::abs(from.tangent[i]));
  return speed;
}

double Profile::shortened(const ProfilePoint& from, double direction, double length) const {
  for (std::size_t i = 0; i < from.theta.size(); ++i) {
    const double speed = std::abs(from.tangent[i]);
    if (i == variable_ || !space_[i].is_logarithmic || !(speed * length > clearance)) continue;
    const double u = space_[i].u_at(from.theta[i]);
    const double far = std::max(longest_logarithmic_step, std::abs(u) / 2);
    const double way = way_to_range_limit(space_[i], u, direction * from.tangent[i]);
    length = std::min(length, std::clamp(way - clearance, clearance, far) / speed);
  }
  return length;
}

Vector Profile::predict(const ProfilePoint& from, double t) const {
  Vector theta = from.theta;
  for (std::size_t i = 0; i < theta.size(); ++i) {
    if (from.tangent[i] == 0 || i == variable_) continue;
    const Transform& transform = space_[i];
    theta[i] = transform.theta_at(
        transform.extrapolate(transform.u_at(theta[i]), from.tangent[i] * (t - from.t)));
  }
  return theta;
}

std::optional<ProfilePoint> Profile::step(const ProfilePoint& from, double t, double tolerance) {
  const Vector predicted = predict(from, t);
  auto point = solve(predicted, t, tolerance);
  if (!point && predicted != from.theta) point = solve(from.theta, t, tolerance);
  return point;
}

// On one branch a logarithm can race towards an edge, a linear variable towards a pole, and any
// other ever faster the way that it was going.
bool Profile::has_jumped(const ProfilePoint& from, const ProfilePoint& to) const {
  for (std::size_t i = 0; i < from.theta.size(); ++i) {
    const Transform& transform = space_[i];
    if (transform.is_logarithmic || transform.is_held || nesting_.objective().is_linear(i))
      continue;
    const double u = transform.u_at(from.theta[i]);
    const double move = from.tangent[i] * (to.t - from.t);
    const double correction = transform.u_at(to.theta[i]) - u - move;
    if (correction * move < 0 && std::abs(correction) > std::abs(move) + transform.size_at(u))
      return true;
  }
  return false;
}

std::optional<ProfilePoint> advance(Profile& profile, const ProfilePoint& from, double origin,
                                    double direction, Step step) {
  // A jump that outlasts these halvings is no accident: the branch has ended, and that is the next.
  constexpr int halvings_for_jump = 3;
  // Nearer than this share of the way so far, there is nothing more to learn before an obstacle.
  constexpr double least_share = 1e-3;

  double t = profile.axis().clamp(from.t + direction * step.length);
  const double least = least_share * std::abs((from.t == origin ? t : from.t) - origin);
  for (int halvings = 0; t != from.t; ++halvings) {
    auto next = profile.step(from, t, step.tolerance);
    if (next && (halvings >= halvings_for_jump || !profile.has_jumped(from, *next))) return next;
    if (std::abs(t - from.t) < least) return next;
    t = from.t + (t - from.t) / 2;
  }
  return std::nullopt;
}

}  // namespace nestim
