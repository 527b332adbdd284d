#include <nestim/optimize/outgrown.hpp>
#include <nestim/optimize/profile.hpp>
#include <nestim/optimize/stall.hpp>

namespace nestim {
namespace {

// Where one variable's profile is least, or has all but levelled off.
class LineSearch {
 public:
  LineSearch(Profile& line, double tolerance) : line_(line), tolerance_(tolerance) {}

  // Moves `theta` to the lowest point. False unless it is shown that little is left to gain.
  bool run(Vector& theta) {
    const auto first = line_.solve(theta, line_.target_at(theta), tolerance_);
    if (!first) return false;
    lowest_ = *first;
    direction_ = first->slope > 0 ? -1 : 1;
    Path path{*first};
    const Ending ending = trace(line_, path, direction_, [&](const Path&) { return pace(path); });
    bool is_shown =
        ending == Ending::bound || ending == Ending::range_limit || is_level(path.back());
    if (ending == Ending::lost) {
      const double wall = path.back().t + direction_ * std::ldexp(length_, -most_halvings);
      is_shown = close_on_minimum({path.back(), std::nullopt, wall});
    } else if (path.size() > 1 && !is_downhill(path.back())) {
      is_shown = close_on_minimum({path.end()[-2], path.back(), path.back().t});
    }
    if (ending == Ending::range_limit)
      pressure = line_.axis().left_beyond(path.back().t, path.back().slope);
    theta = lowest_.theta;
    return is_shown && lowest_.has_converged();
  }

  double pressure = 0;  // as of a ProfilePoint

 private:
  static constexpr int most_halvings = 2;  // of a step that fails, before a wall is sought

  // Along a tail, that of a power or of an exponential, about the slope over a large change is
  // left.
  bool is_level(const ProfilePoint& point) const {
    return std::abs(point.slope) * line_.axis().size_at(point.t) <
           std::max(tolerance_, point.rounding);
  }

  bool is_downhill(const ProfilePoint& point) {
    if (point.value + point.rounding < lowest_.value + lowest_.rounding) lowest_ = point;
    return direction_ * point.slope < 0 &&
           point.value < lowest_.value + lowest_.rounding + tolerance_;
  }

  Step pace(const Path& path) {
    constexpr double overshoot = 2;  // of Newton's step, so that it brackets the minimum
    constexpr double growth = 3;     // of a variable that is no logarithm, or of the step
    constexpr std::size_t most_steps = 40;
    const ProfilePoint& here = path.back();
    if (!is_downhill(here) || is_level(here) || path.size() > most_steps) return {};
    double length =
        here.curvature > 0 ? overshoot * std::abs(here.slope) / here.curvature : infinity;
    if (path.size() > 1) length = std::max(length, growth * std::abs(here.t - path.end()[-2].t));
    const double size = line_.axis().size_at(here.t);
    const double longest = line_.is_logarithmic()    ? longest_logarithmic_step / 2
                           : direction_ * here.t > 0 ? growth * size
                                                     : size / 2;
    length_ = line_.shortened(here, direction_, std::min(length, longest));
    return {length_, tolerance_, most_halvings};
  }

  bool close_on_minimum(Bracket bracket) {
    const auto is_narrow = [&] {
      return std::abs(bracket.before.slope) * bracket.width() <
             std::max(tolerance_, lowest_.rounding);
    };
    const auto assess = [&](const ProfilePoint& point) {
      Correction correction{.is_before = is_downhill(point), .is_last = is_narrow()};
      if (!bracket.beyond && correction.is_before) return correction;
      // Where the tangents at the two ends meet, which at a corner is the minimum itself.
      const ProfilePoint& other = correction.is_before ? *bracket.beyond : bracket.before;
      const double width = other.t - point.t;
      correction.step =
          (other.value - point.value - other.slope * width) / (point.slope - other.slope);
      const double floor = point.value + point.slope * correction.step;
      correction.is_last |= point.slope * other.slope < 0 && correction.step / width >= 0 &&
                            correction.step / width <= 1 && lowest_.value - floor < tolerance_;
      return correction;
    };
    return close_in(line_, bracket, bracket.beyond.value_or(bracket.before), 0, tolerance_,
                    assess) ||
           is_narrow();
  }

  Profile& line_;
  double tolerance_, direction_ = 0, length_ = 0;
  ProfilePoint lowest_;
};

// First those at a breakpoint, and then those that are farthest from where they began.
Indices suspects_of(const HeldSearch& search, const Space& space, const Vector& theta) {
  constexpr double near_breakpoint = 1e-3;  // as close as a stalled search comes
  const ObjectiveFunction& function = search.nesting.objective();
  Indices suspects;
  Vector remoteness(space.size());
  for (const std::size_t i : space.moving()) {
    if (i == search.variable || (search.nesting.is_least_squares() && function.is_linear(i)))
      continue;
    const double u = std::abs(space[i].u_at(theta[i]));
    remoteness[i] = space[i].is_logarithmic ? u : std::log1p(u);
    if (function.is_linear(i)) remoteness[i] = 0;  // it only follows the others
    if (function.breakpoint_near(i, theta[i], near_breakpoint)) remoteness[i] = infinity;
    suspects.push_back(i);
  }
  std::ranges::stable_sort(suspects, std::greater(), [&](std::size_t i) { return remoteness[i]; });
  return suspects;
}

// The fewest variables to hold for the others to converge. Moves `theta` to where they do.
Indices find_stuck(const HeldSearch& search, const Space& space, Vector& theta) {
  constexpr std::size_t most_stuck = 4;
  constexpr std::size_t most_tried = 4;  // for each of them
  const Indices suspects = suspects_of(search, space, theta);
  Indices stuck;
  for (std::size_t first = 0; first < std::min(suspects.size(), most_stuck); ++first) {
    stuck.push_back(0);
    for (std::size_t k = first; k < std::min(suspects.size(), first + most_tried); ++k) {
      stuck.back() = suspects[k];
      const auto point = search.from(space.holding(stuck), theta);
      if (!search.has_ended(point)) continue;
      theta = point->theta;
      return stuck;
    }
    stuck.back() = suspects[first];
  }
  return {};
}

// With logarithms for the variables that have outgrown their scales, unless one of them comes back.
std::optional<ProfilePoint> in_own_scales(const HeldSearch& search, const Space& space,
                                          const Vector& start) {
  const auto profile = [&](const Space& in, const Vector& from) {
    return search.nesting.profile(in, from, search.variable, search.t, search.effort);
  };
  Indices outgrown;
  for (std::size_t i = 0; i < space.size(); ++i)
    if (i != search.variable && has_outgrown_scale(search.nesting, space, i, start[i]))
      outgrown.push_back(i);
  if (outgrown.empty()) return profile(space, start);

  Space own = space;
  for (const std::size_t i : outgrown) {
    own[i] =
        Transform::over(start[i] > 0 ? Interval{0, infinity} : Interval{-infinity, 0}, start[i], 1);
    own[i].set_range(-1, std::log(space[i].scale / std::abs(start[i])));
    own[i].set_range(1, std::min(own[i].upper.u, own[i].u_at(space[i].limit(start[i]).theta)));
  }
  auto point = profile(own, start);
  for (const std::size_t i : outgrown) {
    if (!point) break;
    if (!has_outgrown_scale(search.nesting, space, i, point->theta[i]))
      return profile(space, point->theta);
    point->tangent[i] *= space[i].u_at(point->theta[i]);
    // So far out its slope is noise, and no measure of what the limit holds back.
    constexpr double some_pressure = 0.5;
    if (std::abs(point->theta[i]) > std::abs(space[i].limit(start[i]).theta) / 2)
      point->pressure = std::max(point->pressure, some_pressure);
  }
  return point;
}

}  // namespace

// From behind a wall each variable is moved either way, further and further, until one has a value.
std::optional<ProfilePoint> HeldSearch::from(const Space& space, const Vector& start) const {
  constexpr std::array shares{1e-3, 0.01, 0.05, 0.2, 1.0, 4.0};  // of a large change
  auto point = in_own_scales(*this, space, start);
  if (point || !space.has_walls) return point;
  Vector theta = start;
  for (const double share : shares) {
    for (const std::size_t i : space.holding({variable}).moving()) {
      const double u = space[i].u_at(start[i]);
      for (const double direction : {-1.0, 1.0}) {
        theta[i] = space[i].nearest_at(u + direction * share * space[i].size_at(u));
        if (auto inside = in_own_scales(*this, space, theta)) return inside;
      }
      theta[i] = start[i];
    }
  }
  return std::nullopt;
}

std::optional<ProfilePoint> finish_stalled(const HeldSearch& search, const Space& space,
                                           const Vector& start, double tolerance) {
  constexpr int most_sweeps = 4;
  Vector theta = start;
  const Indices stuck = find_stuck(search, space, theta);
  if (stuck.empty()) return std::nullopt;
  const Space others = space.holding(stuck);

  std::optional<ProfilePoint> point;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    bool is_shown = true;
    double pressure = 0;
    for (const std::size_t i : stuck) {
      Space along = others.holding({search.variable});
      along[i].is_held = false;
      Profile line(search.nesting, along, i);
      LineSearch line_search(line, tolerance);
      is_shown &= line_search.run(theta);
      pressure = std::max(pressure, line_search.pressure);
    }
    const double previous = point ? point->value : +infinity;
    point = search.from(others, theta);
    if (!point) break;
    point->is_curvature_exact = false;
    point->pressure = std::max(point->pressure, pressure);
    const bool is_last = stuck.size() == 1 || previous - point->value < tolerance;
    if (!is_shown || !is_last) point->stop = Solution::Stop::stalled;
    if (is_last) break;
  }
  return point;
}

}  // namespace nestim
