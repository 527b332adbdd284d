#include <nestim/solve/gaps.hpp>

namespace nestim {
namespace {

// Gap j of a knot lies below its breakpoint j, and the last above them all.
class Gaps {
 public:
  Gaps(Estimation& estimation, std::size_t knot)
      : knot_(knot), breakpoints_(estimation.criterion().breakpoints(knot)) {}

  std::size_t last() const { return breakpoints_.size(); }
  std::size_t at(const Vector& theta) const {
    return std::ranges::lower_bound(breakpoints_, theta[knot_]) - breakpoints_.begin();
  }
  Space confined(Space space, std::size_t gap) const {
    const double clearance = clearance_of(breakpoints_);
    if (gap > 0) space[knot_].set_bound(-1, breakpoints_[gap - 1] + clearance);
    if (gap < last()) space[knot_].set_bound(1, breakpoints_[gap] - clearance);
    return space;
  }
  // With the knot a share of the way through a gap. One that has no end is given the usual width.
  Vector moved(Vector theta, std::size_t gap, double share = 0.5) const {
    double usual = (breakpoints_.back() - breakpoints_.front()) / static_cast<double>(last());
    if (last() == 1) usual = 2 * std::abs(theta[knot_] - breakpoints_[0]);
    const double low = gap > 0 ? breakpoints_[gap - 1] : breakpoints_.front() - usual;
    const double high = gap < last() ? breakpoints_[gap] : breakpoints_.back() + usual;
    theta[knot_] = std::lerp(low, high, share);
    return theta;
  }

 private:
  std::size_t knot_;
  std::span<const double> breakpoints_;
};

// Of a knot's gaps that have been tried.
using GapMinima = std::map<std::size_t, Solution>;

// The gaps midway between those tried where the values around vary enough to hide a lower one.
std::vector<std::pair<std::size_t, Vector>> doubtful_gaps(const GapMinima& tried) {
  constexpr double hidden_depth = 2;  // in those variations
  std::vector<double> gaps;
  std::vector<const Solution*> minima;
  double lowest = infinity;
  for (const auto& [gap, minimum] : tried) {
    gaps.push_back(static_cast<double>(gap));
    minima.push_back(&minimum);
    lowest = std::min(lowest, minimum.value);
  }
  std::vector<std::pair<std::size_t, Vector>> doubtful;
  for (std::size_t i = 1; i < gaps.size(); ++i) {
    const double width = gaps[i] - gaps[i - 1];
    double variation = 0;
    for (std::size_t j = std::max<std::size_t>(i - 1, 1); j <= i + 1 && j < gaps.size(); ++j)
      // Rows add their noise as a random walk does.
      if (const double change = std::abs(minima[j]->value - minima[j - 1]->value) *
                                std::sqrt(std::min(1.0, width / (gaps[j] - gaps[j - 1])));
          std::isfinite(change))
        variation = std::max(variation, change);
    const Solution& lower = *minima[minima[i]->value < minima[i - 1]->value ? i : i - 1];
    if (width > 1 && lower.value - hidden_depth * variation < lowest - negligible_gain)
      doubtful.emplace_back(static_cast<std::size_t>(gaps[i - 1] + width / 2), lower.theta);
  }
  return doubtful;
}

// The lowest point in any gap of one knot. Among many rows it tries evenly spaced gaps, and
// bisects.
Solution best_of_gaps(Estimation& estimation, Space space, const Vector& from, std::size_t knot) {
  constexpr Effort in_one_gap{negligible_gain, 25};
  constexpr std::size_t rows_passed = 100'000;  // by the evenly spaced gaps together
  constexpr std::size_t least_tried = 16;

  const Model& model = estimation.model();
  // The knots of other levels share no rows with this one.
  for (const std::size_t other : estimation.criterion().knots())
    space[other].is_held |= other != knot && &model.parameter(other) == &model.parameter(knot);
  const Gaps gaps(estimation, knot);
  GapMinima tried;
  const auto try_gap = [&](std::size_t gap, const Vector& near) {
    if (!tried.contains(gap))
      tried[gap] =
          estimation.local().minimize(gaps.confined(space, gap), gaps.moved(near, gap), in_one_gap);
  };
  const std::size_t stride =
      1 + gaps.last() / std::max(least_tried, rows_passed / model.observations().rows());
  for (std::size_t gap = gaps.at(from) % stride; gap < gaps.last(); gap += stride)
    try_gap(gap, from);
  try_gap(0, from);
  try_gap(gaps.last(), from);
  for (auto more = doubtful_gaps(tried); !more.empty(); more = doubtful_gaps(tried))
    for (const auto& [gap, near] : more) try_gap(gap, near);

  // Among equals the knot stays where it was.
  const Solution* best = &tried.at(gaps.at(from));
  for (const auto& [gap, minimum] : tried)
    if (minimum.value + minimum.rounding < best->value - negligible_gain) best = &minimum;
  return *best;
}

double tie_with(const Solution& point) {
  return std::max(negligible_gain / 100, 4 * point.rounding);
}

Indices moving_knots(Estimation& estimation, const Space& space) {
  Indices knots;
  for (const std::size_t i : estimation.criterion().knots())
    if (!space[i].is_held && !estimation.criterion().breakpoints(i).empty()) knots.push_back(i);
  return knots;
}

Minimum descend_in_gaps(Estimation& estimation, Space space, const Vector& start) {
  for (const std::size_t knot : moving_knots(estimation, space)) {
    const Gaps gaps(estimation, knot);
    space = gaps.confined(space, gaps.at(start));
  }
  return {space, estimation.local().descend(space, start)};
}

// The minimum past the breakpoint that a knot stands at, if that is lower. Or if it is as low and
// stays clear of the breakpoint, which is then only the end of a ridge.
std::optional<Minimum> minimum_beyond(Estimation& estimation, const Space& space,
                                      const Minimum& here, std::size_t knot, double side) {
  const Gaps gaps(estimation, knot);
  const std::size_t gap = gaps.at(here.at.theta);
  const double end = here.space[knot].limit(side).theta;
  if (gap == (side < 0 ? 0 : gaps.last())) return std::nullopt;
  const std::size_t next = side < 0 ? gap - 1 : gap + 1;
  const double tie = tie_with(here.at);

  Vector theta = gaps.moved(here.at.theta, next);
  const double way = std::abs(theta[knot] - end);
  Minimum there = descend_in_gaps(estimation, space, theta);
  if (std::abs(there.at.value - here.at.value) < tie && !there.at.is_certified &&
      std::abs(there.at.theta[knot] - end) > way / 2)
    return there;
  if (!(there.at.value < here.at.value + tie)) {
    theta[knot] = there.space[knot].limit(-side).theta;
    there = descend_in_gaps(estimation, space, theta);
  }
  return there.at.value < here.at.value - tie ? std::optional(there) : std::nullopt;
}

}  // namespace

Minimum descend_across_gaps(Estimation& estimation, const Space& space, const Vector& start) {
  constexpr int most_crossings = 100;  // a free descent has come nearer than that
  const Indices knots = moving_knots(estimation, space);
  Minimum here = descend_in_gaps(estimation, space, start);
  for (int crossing = 0; crossing < most_crossings; ++crossing) {
    std::optional<Minimum> next;
    for (const auto& [i, side] : here.at.active)
      if (!next && std::ranges::count(knots, i) > 0)
        next = minimum_beyond(estimation, space, here, i, side);
    if (!next) return here;
    here = std::move(*next);
  }
  here.at = estimation.local().test(here.space = space, here.at.theta);
  return here;
}

std::optional<std::size_t> knot_on_ridge(Estimation& estimation, const Space& space,
                                         Optimality& at) {
  for (const std::size_t knot : moving_knots(estimation, space)) {
    const Gaps gaps(estimation, knot);
    Optimality there;
    const auto is_level_at = [&](double share) {
      there = estimation.local().descend(space.holding({knot}),
                                         gaps.moved(at.theta, gaps.at(at.theta), share));
      return std::abs(there.value - at.value) < tie_with(at) + tie_with(there);
    };
    if (!is_level_at(0.25) || !is_level_at(0.5)) continue;
    at = estimation.local().test(space, there.theta);
    return knot;
  }
  return std::nullopt;
}

void restart_from_gaps(Estimation& estimation, Multistart& multistart) {
  // With several knots, one at a time may not lead from the lowest minimum to the best.
  constexpr std::size_t most_origins = 3;
  constexpr int most_sweeps = 4;
  if (estimation.criterion().knots().empty() || multistart.minima().empty()) return;

  std::vector<Minimum> origins = multistart.minima();
  const Indices knots = moving_knots(estimation, origins.front().space);
  const Model& model = estimation.model();
  const bool are_several = std::ranges::any_of(
      knots, [&](std::size_t i) { return &model.parameter(i) != &model.parameter(knots[0]); });
  origins.resize(std::min(origins.size(), are_several ? most_origins : 1));
  for (auto& [space, here] : origins) {
    // Until each knot has been tried since another moved.
    for (std::size_t turn = 0, idle = 0; idle < knots.size() && turn < most_sweeps * knots.size();
         ++turn, ++idle) {
      const Solution best = best_of_gaps(estimation, space, here.theta, knots[turn % knots.size()]);
      if (!best.exists()) continue;
      const Solution settled = descend_across_gaps(estimation, space, best.theta).at;
      if (!(settled.value + settled.rounding < here.value - negligible_gain)) continue;
      multistart.offer(space, here = {settled});
      idle = 0;
    }
  }
}

}  // namespace nestim
