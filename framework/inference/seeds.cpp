#include <nestim/inference/seeds.hpp>

namespace nestim {

Seeds::Seeds(Solver& solver, const Region& region, const Contour& contour)
    : solver_(&solver), region_(&region) {
  LocalSearch& local = solver.estimation().local();
  if (region.corner) {
    // Left free, the pivots would mostly climb back to the optimum.
    const Solution corner =
        local.minimize(region.space.holding(region.pivots), *region.corner, {same_minimum});
    if (contour.encloses(corner)) add_rival(corner.theta);
  }
  for (const Vector& other : solver.other_points()) {
    if (contour.encloses({.value = local.value(region.space, other)})) {
      add_rival(other);
    } else {
      add(starts, other);
    }
  }
  for (const std::size_t knot : solver.estimation().criterion().knots())
    explore_gaps(knot, contour);
}

// Without the target of a derived quantity.
void Seeds::add(std::vector<Vector>& list, const Vector& theta) const {
  if (region_->has_own_labelling(theta))
    list.emplace_back(theta.begin(), theta.begin() + region_->space.size());
}

void Seeds::add_start(const Vector& theta) {
  constexpr std::size_t most_starts = 24;
  if (starts.size() < most_starts) add(starts, theta);
}

void Seeds::add_rival(const Vector& theta) {
  has_rivals = true;
  add(reached, theta);
  add(starts, theta);
}

// Each gap between a knot's breakpoints may hold a branch of any profile.
void Seeds::explore_gaps(std::size_t knot, const Contour& contour) {
  constexpr double within_reach = 3;  // times the contour's rise
  // Further gaps are narrow beside the region, and matter little.
  constexpr std::ptrdiff_t single_steps = 6;
  constexpr double inset = 0.02;  // of a gap
  constexpr int most_misses = 3;  // the profile may have a hump
  constexpr Effort roughly{same_minimum, 20};

  Estimation& estimation = solver_->estimation();
  const Vector& optimum = solver_->conclusion().at.theta;
  const std::span<const double> breakpoints = estimation.criterion().breakpoints(knot);
  Profile profile(estimation.local().nesting(), region_->space, knot);
  const std::ptrdiff_t own =
      std::ranges::upper_bound(breakpoints, optimum[knot]) - breakpoints.begin();
  for (const std::ptrdiff_t side : {-1, 1}) {
    Vector theta = optimum;
    int misses = 0;
    for (std::ptrdiff_t way = 1; misses < most_misses; way += 1 + way / single_steps) {
      const std::ptrdiff_t gap = own + side * way;
      if (gap < 1 || gap >= std::ssize(breakpoints)) break;
      const double step = inset * (breakpoints[gap] - breakpoints[gap - 1]);
      const double near_end = side > 0 ? breakpoints[gap - 1] + step : breakpoints[gap] - step;
      const auto point =
          profile.solve(theta, profile.axis().clamp(profile.axis().u_at(near_end)), same_minimum);
      if (!point || !(point->value - contour.base < within_reach * contour.rise)) {
        ++misses;
        continue;
      }
      add(starts, theta = point->theta);
      if (contour.encloses(*point)) add(reached, theta);
      // Only a gap that falls away from its near end has a minimum of its own.
      if (point->slope * static_cast<double>(side) > 0) continue;
      const Solution least = estimation.local().minimize(region_->space, theta, roughly);
      if (contour.encloses(least)) add_rival(least.theta);
    }
  }
}

void Seeds::note(Profile& profile, const End& end, double origin) {
  // A longer path, or one that moves a variable far, shows that the region is no ellipsoid. It
  // leads to parts that another profile may not reach from the optimum.
  constexpr std::size_t short_path = 4;
  note_lower(*std::ranges::min_element(path, {}, &ProfilePoint::value));
  for (const ProfilePoint& point : std::span(path).subspan(1))
    if (point.t != end.last.t &&
        (end.kind == End::Kind::open || (point.t - origin) * (end.t - point.t) > 0))
      add(reached, point.theta);
  add(reached, end.last.theta);
  if (!profile.left_aside().empty()) {
    add(reached, profile.left_aside().back().theta);
    add_start(profile.left_aside().back().theta);
  }
  if (end.kind == End::Kind::open) {
    escapes.push_back({path, origin, profile.is_logarithmic()});

    // The end itself is too far out for a search to come back from.
    add_start(path[path.size() / 2].theta);
  } else if (path.size() > short_path || has_moved_far(end.last.theta)) {
    add_start(end.last.theta);
  }
}

bool Seeds::has_moved_far(const Vector& theta) const {
  constexpr double far_share = 0.6;  // of a variable's size
  const Model& model = solver_->estimation().model();
  return std::ranges::any_of(model.free(), [&](std::size_t i) {
    const Transform& transform = region_->space[i];
    const double from = solver_->conclusion().at.theta[i] - transform.anchor;
    const double to = theta[i] - transform.anchor;
    const double size =
        std::max({std::abs(from), std::abs(to), transform.is_logarithmic ? 0 : transform.scale});
    return !model.parameter(i).linear && std::abs(to - from) > far_share * size;
  });
}

// A point that has come nearer to a pole does not count.
void Seeds::note_lower(const ProfilePoint& point) {
  const Conclusion& optimum = solver_->conclusion();
  const Boundary& boundary = solver_->estimation().model().boundary();
  const auto has_come_nearer = [&](std::size_t i) {
    return boundary.gap(i, point.theta[i]) < boundary.gap(i, optimum.at.theta[i]);
  };
  const double margin = std::max(same_minimum, 10 * (optimum.at.rounding + point.rounding));
  const double to_beat = lower ? lower->value : optimum.diagnosis.value - margin;
  if (!(point.value < to_beat) || std::ranges::any_of(region_->pivots, has_come_nearer)) return;
  // A profile's value counts a predicted gain, which is no evidence.
  Vector theta(point.theta.begin(), point.theta.begin() + region_->space.size());
  const double value = solver_->estimation().local().value(region_->space, theta);
  if (value < to_beat) lower = {std::move(theta), value};
}

}  // namespace nestim
