#include <fmt/format.h>

#include <nestim/solve/degenerate.hpp>
#include <nestim/solve/objective_descent.hpp>
#include <nestim/solve/runaway.hpp>

namespace nestim {
namespace {

constexpr double farthest_range = 1e100;  // in a variable's scale

void name_runaway(Diagnosis& diagnosis, std::size_t variable, double direction) {
  diagnosis.findings.push_back(
      {Finding::Kind::runs_away, variable, std::copysign(infinity, direction)});
}

// Far along an asymptote values are level, and only the way that led there shows a fall.
bool has_fallen_along(LocalSearch& local, const Conclusion& end, std::size_t i, double start) {
  const double way = end.at.theta[i] - start;
  if (!(way * end.at.step[i] > 0)) return false;
  Vector theta = end.at.theta;
  return std::ranges::any_of(std::array{0.25, 1e-2, 1e-4}, [&](double share) {
    theta[i] = start + share * way;
    const Solution back = least_holding(local, end.space, theta, i, end.at);
    return back.exists() && back.has_converged() && rise_over(back, end.at) > 0;
  });
}

// The profile of one variable, in strides that grow until they span its range.
struct Outward {
  Solution last;  // before any rise
  int strides = 0, falls = 0;
  bool ends = false, is_falling = false;
};

Outward trace_outward(LocalSearch& local, const Conclusion& from, std::size_t i, bool has_fallen) {
  const Transform& transform = from.space[i];
  const double direction = std::copysign(1.0, from.at.step[i]);
  const double u = transform.u_at(from.at.theta[i]);
  Outward trace{from.at};
  for (const double length : {0.5, 2.0, 8.0, 64.0, 1e3, 1e6, 1e12, 1e24, 1e48}) {
    Vector theta = trace.last.theta;
    theta[i] = transform.nearest_at(u + direction * length * transform.size_at(u));
    const Solution next = least_holding(local, from.space, theta, i, trace.last);
    if (!next.exists()) break;
    const double rise = rise_over(next, trace.last);
    trace.ends = rise > 0 && (next.has_converged() || trace.strides < 3);
    if (rise > 0) break;
    trace.last = next;
    trace.is_falling = rise < 0;
    // The first stride may only finish what the descent began.
    if (++trace.strides > 1 && trace.is_falling) ++trace.falls;
    if (theta[i] == transform.limit(direction).theta) {
      trace.ends = transform.limit(direction).is_bound;
      break;
    }
    if (trace.strides > 1 && trace.falls == 0 && !has_fallen) break;
  }
  return trace;
}

}  // namespace

void limit_ranges(Space& space) {
  for (Transform& transform : space.transforms)
    for (const double direction : {-1.0, 1.0})
      if (std::isinf(transform.limit(direction).u))
        transform.set_range(direction, direction * farthest_range);
}

// The arithmetic has ended the search, but only after a fall that no minimum could be meant by.
bool recognise_endless_fall(Estimation& estimation, double first_unit, Conclusion& result) {
  constexpr double endless = 1e80;
  constexpr double far_out = 1e20;
  const auto distance = [&](std::size_t i) {
    return std::abs(result.space[i].u_at(result.at.theta[i]));
  };
  const Indices moving = result.space.moving();
  if (!(result.at.value * estimation.model().likelihood().unit() < -endless * first_unit) &&
      std::ranges::none_of(moving, [&](std::size_t i) { return distance(i) > endless; }))
    return false;
  result.diagnosis = endless_fall();
  for (const std::size_t i : moving)
    if (distance(i) > far_out) name_runaway(result.diagnosis, i, result.at.theta[i]);
  if (result.diagnosis.findings.empty())
    result.diagnosis.cause =
        "No finite optimum exists: the objective falls without limit. Give bounds or constraints.";
  return true;
}

// Towards a minimum each decade of the distance gains less than the one before, even in a cusp.
bool recognise_pole(Estimation& estimation, Conclusion& result) {
  constexpr double undiminished = 0.9;
  constexpr double plain_share = 1e-3;  // of the value: in a pole itself rounding is no guide
  // Distances in large changes, at equal ratios, and clear of the variable's last digits.
  constexpr double outer = 1e-6;
  constexpr double between = 1e-9;
  constexpr double inner = 1e-12;
  const Optimality& at = result.at;
  for (const std::size_t i : result.space.moving()) {
    const Transform& transform = result.space[i];
    const double u = transform.u_at(at.theta[i]);
    for (const double side : {-1.0, 1.0}) {
      const auto value_at = [&](double share) {
        Vector theta = at.theta;
        theta[i] = transform.nearest_at(u + side * share * transform.size_at(u));
        return estimation.local().value(result.space, theta);
      };
      const double middle = value_at(between);
      const double outer_fall = value_at(outer) - middle;
      const double inner_fall = middle - value_at(inner);
      if (!(outer_fall > 0 && inner_fall > undiminished * outer_fall &&
            inner_fall > std::min(at.rounding, plain_share * std::abs(middle)) &&
            std::isfinite(inner_fall + outer_fall)))
        continue;
      result.diagnosis = endless_fall();
      constexpr double unresolved = 1e-12;  // in the variable's scale
      result.diagnosis.cause = fmt::format(
          "No finite optimum exists: the objective falls without limit as {} nears {:.6g}. Give "
          "bounds or constraints that keep it away.",
          estimation.model().name(i), std::abs(u) < unresolved ? 0 : at.theta[i]);
      return true;
    }
  }
  return false;
}

std::optional<Vector> follow_fall(Estimation& estimation, const Vector& start, Conclusion& result) {
  constexpr double long_step = 1e-4;  // of a large change: towards a minimum the steps vanish
  constexpr double plain_growth = 100;
  LocalSearch& local = estimation.local();
  const Optimality& at = result.at;
  for (const std::size_t i : result.space.moving()) {
    const bool is_dependent = std::ranges::count(at.dependent, i) > 0;
    if (is_dependent ? at.is_level() : !(relative_step(result.space, at, i) > long_step)) continue;
    const bool has_fallen = !is_dependent && has_fallen_along(local, result, i, start[i]);
    const Outward trace = trace_outward(local, result, i, has_fallen);
    if (trace.falls == 0 && !(has_fallen && trace.strides > 0)) continue;
    if (trace.ends || trace.strides < 3) return trace.last.theta;

    result.diagnosis = endless_fall();
    if (!trace.is_falling) result.diagnosis.value = std::min(at.value, trace.last.value);
    result.diagnosis.has_limit = !trace.is_falling;
    for (const std::size_t k : result.space.moving())
      if (k == i || std::abs(trace.last.theta[k]) >
                        plain_growth * std::max(std::abs(at.theta[k]), result.space[k].scale))
        name_runaway(result.diagnosis, k, trace.last.theta[k]);
    break;
  }
  return std::nullopt;
}

}  // namespace nestim
