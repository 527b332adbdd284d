#include <nestim/solve/gaps.hpp>
#include <nestim/solve/implicit_knot.hpp>

namespace nestim {
namespace {

// Gap j of a knot lies below its breakpoint j, and the last above them all.
class Gaps {
 public:
  Gaps(const ObjectiveFunction& function, std::size_t knot)
      : knot_(knot), breakpoints_(function.breakpoints(knot)) {}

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

double tie_with(const Solution& point) {
  return std::max(negligible_gain / 100, 4 * point.rounding);
}

// The searches, over the criterion or over one in which an implicit knot is explicit.
class GapSearch {
 public:
  GapSearch(Estimation& estimation, const Space& space)
      : GapSearch(estimation, estimation.local(), space) {}
  GapSearch(Estimation& estimation, LocalSearch& local, const Space& space)
      : model_(estimation.model()), local_(local), space_(space) {
    for (const std::size_t i : space.moving())
      if (!model_.parameter(i).pivot && !local.objective().breakpoints(i).empty())
        knots_.push_back(i);
  }

  const Indices& knots() const { return knots_; }

  // The lowest point in any gap of one knot. Among many rows it tries evenly spaced gaps, and
  // bisects.
  Solution scan(const Vector& from, std::size_t knot) const {
    constexpr Effort in_one_gap{negligible_gain, 25};
    constexpr std::size_t rows_passed = 100'000;  // by the evenly spaced gaps together
    constexpr std::size_t least_tried = 16;

    // The knots of other levels share no rows with this one.
    Space space = space_;
    for (const std::size_t other : knots_)
      space[other].is_held = other != knot && &model_.parameter(other) == &model_.parameter(knot);
    const Gaps gaps(local_.objective(), knot);
    GapMinima tried;
    const auto try_gap = [&](std::size_t gap, const Vector& near) {
      if (!tried.contains(gap))
        tried[gap] = local_.minimize(gaps.confined(space, gap), gaps.moved(near, gap), in_one_gap);
    };
    const std::size_t spacing =
        1 + gaps.last() / std::max(least_tried, rows_passed / model_.observations().rows());
    for (std::size_t gap = gaps.at(from) % spacing; gap < gaps.last(); gap += spacing)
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

  Minimum descend(const Vector& start) const {
    constexpr int most_crossings = 100;  // a free descent has come nearer than that
    Minimum here = descend_in_gaps(start);
    for (int crossing = 0; crossing < most_crossings; ++crossing) {
      std::optional<Minimum> next;
      for (const auto& [i, side] : here.at.active)
        if (!next && std::ranges::count(knots_, i) > 0) next = minimum_beyond(here, i, side);
      if (!next) return here;
      here = std::move(*next);
    }
    return {space_, local_.test(space_, here.at.theta)};
  }

  // The point with a knot in the middle of its gap, if it may stand anywhere there.
  std::optional<Vector> middle_of_ridge(const Vector& theta, const Solution& at,
                                        std::size_t knot) const {
    const Gaps gaps(local_.objective(), knot);
    Solution there;
    for (const double share : {0.25, 0.5}) {
      there = local_.descend(space_.holding({knot}), gaps.moved(theta, gaps.at(theta), share));
      if (!(std::abs(there.value - at.value) < tie_with(at) + tie_with(there))) return std::nullopt;
    }
    return there.theta;
  }

 private:
  Minimum descend_in_gaps(const Vector& start) const {
    Space space = space_;
    for (const std::size_t knot : knots_) {
      const Gaps gaps(local_.objective(), knot);
      space = gaps.confined(space, gaps.at(start));
    }
    return {space, local_.descend(space, start)};
  }

  // The minimum past the breakpoint that a knot stands at, if that is lower. Or if it is as low and
  // stays clear of the breakpoint, which is then only the end of a ridge.
  std::optional<Minimum> minimum_beyond(const Minimum& here, std::size_t knot, double side) const {
    const Gaps gaps(local_.objective(), knot);
    const std::size_t gap = gaps.at(here.at.theta);
    const double end = here.space[knot].limit(side).theta;
    if (gap == (side < 0 ? 0 : gaps.last())) return std::nullopt;
    const double tie = tie_with(here.at);

    Vector theta = gaps.moved(here.at.theta, side < 0 ? gap - 1 : gap + 1);
    const double way = std::abs(theta[knot] - end);
    Minimum there = descend_in_gaps(theta);
    if (std::abs(there.at.value - here.at.value) < tie && !there.at.is_certified &&
        std::abs(there.at.theta[knot] - end) > way / 2)
      return there;
    if (!(there.at.value < here.at.value + tie)) {
      theta[knot] = there.space[knot].limit(-side).theta;
      there = descend_in_gaps(theta);
    }
    return there.at.value < here.at.value - tie ? std::optional(there) : std::nullopt;
  }

  const Model& model_;
  LocalSearch& local_;
  const Space& space_;
  Indices knots_;
};

// Calls body(an implicit knot, the search over it) for each, until that gives a result.
template <class Body>
auto each_implicit_knot(Estimation& estimation, const Space& space, const Vector& theta,
                        Body body) {
  const Strategy& strategy = estimation.strategy();
  std::invoke_result_t<Body, const ImplicitKnot&, const GapSearch&> result{};
  for (const Switch& each : estimation.criterion().implicit_knots()) {
    ImplicitKnot ranked(estimation, each, space, theta);
    if (!ranked.exists() || strategy.is_mixed()) continue;
    LocalSearch local({{estimation.model().free(), &ranked}}, strategy.toolkit, strategy.seed);
    result = body(ranked, GapSearch(estimation, local, ranked.start().space));
    if (result) break;
  }
  return result;
}

void scan_explicit_knots(Estimation& estimation, Multistart& multistart) {
  // Among several nonlinear parameters, moving one knot may not lead from the lowest minimum to the
  // best.
  constexpr std::size_t most_origins = 3;
  constexpr std::size_t rows_of_origins = 10'000;  // together; more rows leave no rivals
  constexpr int most_sweeps = 4;

  std::vector<Minimum> origins = multistart.minima();
  const Indices knots = GapSearch(estimation, origins.front().space).knots();
  const Model& model = estimation.model();
  if (knots.empty()) return;
  const bool are_several = std::ranges::any_of(model.free(), [&](std::size_t i) {
    const Parameter& parameter = model.parameter(i);
    return !parameter.linear && !parameter.argument && &parameter != &model.parameter(knots[0]);
  });
  const std::size_t affordable =
      std::clamp<std::size_t>(rows_of_origins / model.observations().rows(), 1, most_origins);
  origins.resize(std::min(origins.size(), are_several ? affordable : 1));
  for (auto& [space, here] : origins) {
    const GapSearch search(estimation, space);
    // Until each knot has been tried since another moved.
    for (std::size_t turn = 0, idle = 0; idle < knots.size() && turn < most_sweeps * knots.size();
         ++turn, ++idle) {
      const Solution best = search.scan(here.theta, knots[turn % knots.size()]);
      if (!best.exists()) continue;
      const Solution settled = search.descend(best.theta).at;
      if (!(settled.value + settled.rounding < here.value - negligible_gain)) continue;
      multistart.offer(space, here = {settled});
      idle = 0;
    }
  }
}

}  // namespace

Minimum descend_across_gaps(Estimation& estimation, const Space& space, const Vector& start) {
  Minimum here = GapSearch(estimation, space).descend(start);
  if (here.at.is_certified) return here;
  const auto find_corner = [&](const ImplicitKnot& ranked, const GapSearch& search) {
    Minimum end = search.descend(ranked.start().theta);
    if (!(end.at.value < here.at.value + tie_with(here.at) + negligible_gain)) return false;
    end.at.theta = ranked.unranked(end.at.theta);
    end.space[ranked.knot()] = space[ranked.knot()];
    if (!end.at.is_certified) {
      here = {end.space, estimation.local().test(end.space, end.at.theta)};
      return false;
    }
    // What holds the rank is no bound of the coefficient, and a step would leave the corner.
    here = end;
    here.at.active = {};
    for (const Optimality::Active& active : end.at.active)
      if (active.variable != ranked.knot()) here.at.active.push_back(active);
    std::ranges::fill(here.at.step, 0);
    return true;
  };
  each_implicit_knot(estimation, space, here.at.theta, find_corner);
  return here;
}

std::optional<std::size_t> knot_on_ridge(Estimation& estimation, const Space& space,
                                         Optimality& at) {
  const auto settle = [&](const Vector& middle, std::size_t knot) {
    at = estimation.local().test(space, middle);
    return std::optional(knot);
  };
  const GapSearch plain(estimation, space);
  for (const std::size_t knot : plain.knots())
    if (const auto middle = plain.middle_of_ridge(at.theta, at, knot)) return settle(*middle, knot);
  return each_implicit_knot(
      estimation, space, at.theta, [&](const ImplicitKnot& ranked, const GapSearch& search) {
        const auto middle = search.middle_of_ridge(ranked.start().theta, at, ranked.knot());
        return middle ? settle(ranked.unranked(*middle), ranked.knot()) : std::nullopt;
      });
}

void restart_from_gaps(Estimation& estimation, Multistart& multistart) {
  if (!estimation.criterion().has_knots() || multistart.minima().empty()) return;
  scan_explicit_knots(estimation, multistart);
  Minimum best = multistart.minima().front();
  each_implicit_knot(estimation, best.space, best.at.theta,
                     [&](const ImplicitKnot& ranked, const GapSearch& search) {
                       Solution lowest = search.scan(ranked.start().theta, ranked.knot());
                       if (lowest.exists()) lowest.theta = ranked.unranked(lowest.theta);
                       if (multistart.offer(best.space, {lowest})) best.at = {lowest};
                       return false;
                     });
}

}  // namespace nestim
