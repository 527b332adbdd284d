#include <nestim/inference/seeds.hpp>
#include <nestim/solve/components/search.hpp>
#include <nestim/support/random.hpp>

namespace nestim {

Seeds::Seeds(Solver& solver, const Region& region, const Contour& contour)
    : solver_(&solver), region_(&region), may_branch_(region.space.moving().size() > 2) {
  constexpr std::size_t usual_points = 16;
  reached.reserve(usual_points);
  crossings.reserve(usual_points / 2);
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

// A profile loses its curvature as it nears a fold. Towards a pivot's limit it does so without one,
// so models with a pivot are left out.
bool Seeds::nears_fold(const ProfilePoint& first, const End& end) const {
  constexpr double share_left = 0.2;
  return end.kind == End::Kind::crossing && end.last.is_curvature_exact &&
         end.last.curvature < share_left * first.curvature && region_->pivots.empty() &&
         may_branch_;
}

// Without the target of a derived quantity.
void Seeds::add(std::vector<Vector>& list, const Vector& theta) const {
  if (region_->has_own_labelling(theta))
    list.emplace_back(theta.begin(), theta.begin() + region_->space.size());
}

void Seeds::add_start(const Vector& theta) {
  constexpr std::size_t most_starts = 24;
  constexpr double near_share = 0.3;
  const auto is_new = [&](const Vector& start) { return differ(theta, start, near_share); };
  // The optimum's own branch may be the one that a trace has left.
  if (starts.empty() && may_branch_) add(starts, solver_->conclusion().at.theta);
  if (starts.size() < most_starts && std::ranges::all_of(starts, is_new)) add(starts, theta);
}

void Seeds::add_rival(const Vector& theta) {
  has_rivals = true;
  add(reached, theta);
  add(starts, theta);
}

std::optional<Vector> Seeds::descend_from(const Vector& theta, const Contour& contour) {
  constexpr Effort roughly{same_minimum, 40};
  const Space& space = region_->space;
  Estimation& estimation = solver_->estimation();
  const Solution least = estimation.local().minimize(
      space, Vector(theta.begin(), theta.begin() + space.size()), roughly);
  const bool may_be_pole =
      least.value < contour.base &&
      (!least.has_converged() ||
       has_collapsed(estimation, space, solver_->conclusion().at.theta, least.theta));
  if (!contour.encloses(least) || may_be_pole) return std::nullopt;
  add(reached, least.theta);
  add_start(least.theta);
  return least.theta;
}

// The crossings span the region, whatever its shape. A value costs far less than a search, so the
// lowest of several draws is taken.
Vector Seeds::scatter(const Vector& like) {
  constexpr int candidates = 6;
  constexpr int crossings_in_each = 3;
  constexpr double reach = 2;  // times the way to each, since other branches lie beside the region
  Estimation& estimation = solver_->estimation();
  const Model& model = estimation.model();
  const Space& space = region_->space;
  const Vector& optimum = solver_->conclusion().at.theta;
  RandomStream random(estimation.strategy().seed, draws_++);
  Solution lowest{like};
  for (int candidate = 0; candidate < candidates && !crossings.empty(); ++candidate) {
    Vector move(space.size());
    for (int k = 0; k < crossings_in_each; ++k) {
      const Vector& crossing = crossings[random.below(crossings.size())];
      const double share = reach * (2 * random.uniform() - 1);
      for (const std::size_t i : space.moving())
        move[i] += share * (space[i].u_at(crossing[i]) - space[i].u_at(optimum[i]));
    }
    Vector theta = like;
    for (const std::size_t i : space.moving())
      if (!model.parameter(i).argument)
        theta[i] = space[i].nearest_at(space[i].u_at(optimum[i]) + move[i]);
    if (const double value = estimation.local().value(space, theta); value < lowest.value)
      lowest = {std::move(theta), value};
  }
  return lowest.theta;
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
  constexpr double far_share = 0.6;
  constexpr double remote = 9;  // in a logarithm

  for (const ProfilePoint& point : std::span(path).subspan(1))
    if (point.t != end.last.t &&
        (end.kind == End::Kind::open || (point.t - origin) * (end.t - point.t) > 0))
      add(reached, point.theta);
  add(reached, end.last.theta);
  if (end.kind == End::Kind::crossing) add(crossings, end.last.theta);
  if (!profile.left_aside().empty()) {
    add(reached, profile.left_aside().back().theta);
    add_start(profile.left_aside().back().theta);
  }
  if (end.kind == End::Kind::open) {
    escapes.push_back({path, origin, profile.is_logarithmic()});

    // At the end the model is its limit, where another variable may have lost its effect.
    add_start(end.last.theta);
    // But that is too far out for a search to come back from.
    Vector midway = path[path.size() / 2].theta;
    add_start(midway);
    // So is a logarithm that has left for a limit of its own.
    for (const std::size_t i : region_->space.moving())
      if (const Transform& transform = region_->space[i];
          transform.is_logarithmic && transform.u_at(midway[i]) > remote)
        midway[i] = transform.nearest_at(remote / 3);
    add_start(midway);
  } else if (nears_fold(path.front(), end)) {
    add(starts, end.last.theta);
  } else if (path.size() > short_path ||
             differ(end.last.theta, solver_->conclusion().at.theta, far_share)) {
    add_start(end.last.theta);
  }
}

// Whether some variable differs by this share of its size. Amplitudes only follow the others, and
// the gap of a pivot varies widely in any sample.
bool Seeds::differ(const Vector& theta, const Vector& other, double share) const {
  // Of its guess: below that a logarithm is as good as on its edge.
  constexpr double vanished = 1e-2;
  const Model& model = solver_->estimation().model();
  return std::ranges::any_of(model.free(), [&](std::size_t i) {
    const Transform& transform = region_->space[i];
    const double a = theta[i] - transform.anchor;
    const double b = other[i] - transform.anchor;
    const double least = std::abs(transform.scale) * (transform.is_logarithmic ? vanished : 1);
    return !model.parameter(i).linear && !model.parameter(i).pivot &&
           std::abs(a - b) > share * std::max({std::abs(a), std::abs(b), least});
  });
}

bool Seeds::note_lowest() {
  const Conclusion& optimum = solver_->conclusion();
  Estimation& estimation = solver_->estimation();
  bool is_towards_pole = false;
  for (const ProfilePoint& point : path) {
    const double below = optimum.diagnosis.value -
                         std::max(same_minimum, 10 * (optimum.at.rounding + point.rounding));
    if (!(point.value < below)) continue;
    const auto has_come_nearer = [&](std::size_t i) {
      const Boundary& boundary = estimation.model().boundary();
      return boundary.gap(i, point.theta[i]) < boundary.gap(i, optimum.at.theta[i]);
    };
    if (std::ranges::any_of(region_->pivots, has_come_nearer)) {
      is_towards_pole |= !region_->corner;
      continue;
    }
    // A collapse may end on an edge with a better optimum, but any other point is likelier to lead
    // to one.
    const bool is_collapsed =
        has_collapsed(estimation, region_->space, optimum.at.theta, point.theta);
    is_towards_pole |= is_collapsed;
    if (lower &&
        std::pair(is_collapsed, point.value) >= std::pair(is_lower_collapsed_, lower->value))
      continue;
    Vector theta(point.theta.begin(), point.theta.begin() + region_->space.size());
    if (ComponentSearch* const components = solver_->components();
        components && components->leads_to_spike(region_->space, theta))
      continue;
    // A profile's value counts a predicted gain, which is no evidence.
    if (const double value = estimation.local().value(region_->space, theta); value < below) {
      lower = {std::move(theta), value};
      is_lower_collapsed_ = is_collapsed;
    }
  }
  return is_towards_pole;
}

}  // namespace nestim
