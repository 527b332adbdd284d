#include <numeric>

#include <nestim/optimize/extreme.hpp>
#include <nestim/optimize/outgrown.hpp>
#include <nestim/optimize/profile.hpp>

namespace nestim {
namespace {

// In a logarithm: a step is aimed this far short of a range limit, so as not to pass it.
constexpr double clearance = 1;
// As a share of their value. Where twins meet, other variables diverge.
constexpr double twins_apart = 1e-4;

double way_to_range_limit(const Transform& transform, double u, double direction) {
  const Transform::Limit& limit = transform.limit(direction);
  return limit.is_bound ? +infinity : std::abs(limit.u - u);
}

}  // namespace

HeldSearch Profile::search_at(double t, double tolerance) const {
  // The value counts the gain that is still predicted, which Gauss-Newton predicts less well.
  constexpr double gauss_newton_share = 1e-3;
  constexpr double least_tolerance = 1e-11;
  // From a prediction Newton's method needs a few evaluations, or it is crawling.
  constexpr std::uint64_t budget = 40;
  constexpr double sharp_share = 1e-3;  // of the contour's rise

  const double gain = nesting_.is_least_squares() ? gauss_newton_share * tolerance : tolerance;
  return {nesting_,
          variable_,
          t,
          {std::max(gain, least_tolerance), budget},
          contour_ ? sharp_share * contour_->rise : +infinity};
}

std::optional<ProfilePoint> Profile::correct(const Space& space, const Vector& start, double t,
                                             double tolerance) {
  const HeldSearch search = search_at(t, tolerance);
  auto point = search.from(space, start);
  if (point && !search.has_ended(point)) point = finish(space, start, *point, tolerance);
  return point;
}

bool Profile::is_hopeless(const ProfilePoint& stalled) const {
  constexpr double far_outside = 4;  // times the contour's rise
  return is_probing_ && stalled.value - contour_->base > far_outside * contour_->rise;
}

std::optional<ProfilePoint> Profile::finish(const Space& space, const Vector& start,
                                            const ProfilePoint& stalled, double tolerance) {
  constexpr double loosest_tolerance = 1e-4;
  if (stalled.pressure > contour_->rise ||
      (stalled.rounding > contour_->rise && stalled.value < contour_->base - contour_->rise))
    return stalled;  // it has fallen into a pole
  if (is_hopeless(stalled)) return stalled;
  tolerance = std::min(tolerance, loosest_tolerance);
  const HeldSearch search = search_at(stalled.t, tolerance);
  // A variable that runs off soon takes the value's digits with it.
  const bool is_sharp = stalled.rounding < search.most_rounding;
  auto point = finish_stalled(search, space, is_sharp ? stalled.theta : start, tolerance);
  return point && point->value < stalled.value + stalled.rounding + 10 * tolerance ? point
                                                                                   : stalled;
}

// The least value with two twins side by side, by Newton's method on differences.
std::optional<ProfilePoint> Profile::solve_tied(Vector theta, const Order& order, double t,
                                                double tolerance) {
  constexpr double width = 0.01;  // as a share of their value
  constexpr int steps = 3;
  const Space space = space_.holding({order.low, order.high});
  const auto at = [&](double common) {
    theta[order.low] = common;
    theta[order.high] = common + twins_apart * std::abs(common);
    return correct(space, theta, t, tolerance);
  };
  double common = std::midpoint(theta[order.low], theta[order.high]);
  auto point = at(common);
  for (int step = 0; point && step < steps; ++step) {
    const auto below = at(common * (1 - width));
    const auto above = at(common * (1 + width));
    if (!below || !above) return std::nullopt;
    const double bend = above->value + below->value - 2 * point->value;
    if (!(bend > 0)) return std::nullopt;
    point = at(common *= 1 - width * (above->value - below->value) / (2 * bend));
  }
  if (point) point->is_curvature_exact = false;
  return point;
}

// A variable that would pass its twin stays next to it.
std::optional<ProfilePoint> Profile::solve_in_order(const Vector& start, double t,
                                                    double tolerance) {
  auto point = correct(space_, start, t, tolerance);
  for (const Order& order : orders_) {
    if (!point || order.holds_at(point->theta)) continue;
    Vector theta = point->theta;
    if (depends_on(order.low) == depends_on(order.high)) {
      std::swap(theta[order.low], theta[order.high]);
      point = correct(space_, theta, t, tolerance);
      if (point && !order.holds_at(point->theta))
        point = solve_tied(point->theta, order, t, tolerance);
      continue;
    }
    const auto [leader, twin] =
        depends_on(order.low) ? std::pair(order.low, order.high) : std::pair(order.high, order.low);
    theta[twin] =
        theta[leader] + (twin == order.high ? twins_apart : -twins_apart) * std::abs(theta[leader]);
    point = correct(space_.holding({twin}), theta, t, tolerance);
    if (!point) break;
    point->slope *= 2;  // by symmetry the twin, which follows, adds as much
    point->tangent[twin] = point->tangent[leader] * space_[leader].slope_at(theta[leader]) /
                           space_[twin].slope_at(theta[twin]);
    point->is_curvature_exact = false;
  }
  return point;
}

// A search that has spent its budget may have stopped too high, and goes on while it still gains.
std::optional<ProfilePoint> Profile::solve_in(const Space& space, const Vector& start, double t,
                                              double tolerance) {
  constexpr int most_rounds = 3;
  constexpr double slight_gain = 1e-4;

  const Effort effort{search_at(t, tolerance).effort.tolerance};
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

  if (!contour_) return solve_past_breakpoints(start, t, tolerance);
  auto point = solve_in_order(start, t, tolerance);
  // Before a trace ends on an edge, it must be known that nothing is lower away from it.
  if (!point || point->value - contour_->base > well_inside * contour_->rise) {
    const Vector& on_edges = point ? point->theta : start;
    if (const Vector clear = space_.off_edges(on_edges, variable_); clear != on_edges)
      if (auto other = solve_in_order(clear, t, tolerance);
          other && (!point || other->value < point->value))
        point = std::move(other);
  }
  if (!point) return point;
  const Stray stray = stray_test_ ? stray_test_(point->theta) : Stray::not_at_all;
  if (stray == Stray::to_a_pole && contour_->encloses(*point)) {
    point->value = -infinity;
    refused_ = std::move(point);
    return std::nullopt;
  }
  if (stray == Stray::to_an_equivalent) {
    point->value = contour_->base + 2 * contour_->rise;
    point->slope = 0;  // which leaves the way to the crossing to bisection
    return point;
  }
  // A search that is held back gives an upper bound, unless it is falling into a pole: steeply, or
  // below the optimum.
  const bool is_pressed = contour_->is_pressed(*point);
  const bool is_sound =
      contour_->encloses(*point)
          ? !is_pressed || (point->value > contour_->base && point->pressure < contour_->rise)
          : !is_pressed && point->has_converged();
  if (!is_sound || point->rounding > most_rounding * contour_->rise)
    refused_ = std::exchange(point, std::nullopt);
  return point;
}

std::optional<ProfilePoint> Profile::probe(const Vector& start, double t, double tolerance) {
  is_probing_ = true;
  auto point = solve(start, t, tolerance);
  is_probing_ = false;
  return point;
}

std::optional<ProfilePoint> Profile::extreme_near(const ProfilePoint& point, double direction) {
  if (!nesting_.objective().constraints()) return std::nullopt;
  const auto t = extreme_under_constraints(nesting_, space_, point.theta, variable_, direction);
  if (!t) return std::nullopt;
  ProfilePoint extreme = point;
  extreme.t = *t;
  return extreme;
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

double Profile::linear_growth(const ProfilePoint& from, const ProfilePoint& to) const {
  double growth = 1;
  for (std::size_t i = 0; i < from.theta.size(); ++i) {
    if (i == variable_ || space_[i].is_held) continue;
    if (has_outgrown_scale(nesting_, space_, i, to.theta[i]))
      growth = std::max(growth, std::abs(space_[i].u_at(to.theta[i])));
    if (!nesting_.objective().is_linear(i)) continue;
    growth = std::max(growth, std::abs(to.theta[i]) /
                                  std::max(std::abs(from.theta[i]), std::abs(space_[i].scale)));
  }
  return growth;
}

double Profile::shortened(const ProfilePoint& from, double direction, double length) const {
  const auto longest_move = [](double u) {
    return std::max(longest_logarithmic_step, std::abs(u) / 2);
  };
  for (std::size_t i = 0; i < from.theta.size(); ++i) {
    const double speed = std::abs(from.tangent[i]);
    if (i == variable_ || !(speed * length > clearance)) continue;
    const double u = space_[i].u_at(from.theta[i]);
    if (!space_[i].is_logarithmic) {
      if (!contour_) continue;
      if (has_outgrown_scale(nesting_, space_, i, from.theta[i]))
        length = std::min(length, longest_move(std::log(std::abs(u))) * std::abs(u) / speed);
      // Its effect may fade at 0, and a prediction that gets there lands on another branch.
      else if (direction * from.tangent[i] * u < 0 && !nesting_.objective().is_linear(i))
        length = std::min(length, space_[i].size_at(u) / 2 / speed);
      continue;
    }
    const double way = way_to_range_limit(space_[i], u, direction * from.tangent[i]);
    length = std::min(length, std::clamp(way - clearance, clearance, longest_move(u)) / speed);
  }
  return length;
}

Vector Profile::predict(const ProfilePoint& from, double t) const {
  constexpr double longest_predicted_move = 4;  // in a logarithm, as for any other
  Vector theta = from.theta;
  for (std::size_t i = 0; i < theta.size(); ++i) {
    if (from.tangent[i] == 0 || i == variable_) continue;
    const Transform& transform = space_[i];
    const double u = transform.u_at(theta[i]);
    double move = from.tangent[i] * (t - from.t);
    if (contour_ && has_outgrown_scale(nesting_, space_, i, theta[i]))
      move = std::abs(move / u) < longest_predicted_move ? u * std::expm1(move / u) : 0;
    theta[i] = transform.theta_at(transform.extrapolate(u, move));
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
  // A rise that neither point's slope accounts for.
  constexpr double slope_margin = 2;
  constexpr double slight_share = 0.05;  // of the contour's rise
  const double way = to.t - from.t;
  if (contour_ && contour_->encloses(to) &&
      to.value - from.value > slope_margin * std::max(from.slope * way, to.slope * way) +
                                  slight_share * contour_->rise &&
      to.value > from.value + slight_share * contour_->rise)
    return true;
  for (std::size_t i = 0; i < from.theta.size(); ++i) {
    const Transform& transform = space_[i];
    if (transform.is_logarithmic || transform.is_held || nesting_.objective().is_linear(i) ||
        (contour_ && has_outgrown_scale(nesting_, space_, i, from.theta[i])))
      continue;
    const double u = transform.u_at(from.theta[i]);
    const double move = from.tangent[i] * way;
    const double correction = transform.u_at(to.theta[i]) - u - move;
    if (correction * move < 0 && std::abs(correction) > std::abs(move) + transform.size_at(u))
      return true;
  }
  return false;
}

double Bracket::middle(bool is_logarithm) const {
  constexpr double wide_ratio = 16;
  const auto [near, far] =
      std::ranges::minmax({before.t, far_end}, {}, [](double t) { return std::abs(t); });
  if (is_logarithm || (beyond && near * far < 0)) return (near + far) / 2;
  if (near * far < 0) return 0;
  if (near == 0) return far / (near == before.t ? 2 : wide_ratio);
  return far / near > wide_ratio ? far * std::sqrt(near / far) : (near + far) / 2;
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
    if (next) profile.left_aside().push_back(*next);
    // Half of the last digit may round back to the whole.
    const double half = from.t + (t - from.t) / 2;
    if (std::abs(t - from.t) < least || halvings == step.most_halvings || half == t) return next;
    t = half;
  }
  return std::nullopt;
}

}  // namespace nestim
