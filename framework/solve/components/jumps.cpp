#include <nestim/model/guess.hpp>
#include <nestim/solve/components/jumps.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

std::vector<double> places_outside_values(const Model& model, std::size_t coefficient, Side side) {
  const double spread = spread_of(model.observations().summary());
  std::vector<double> places;
  for (const Segment& segment : model.observations().observed_segments()) {
    if (segment.known != Known::exactly ||
        std::ranges::count(model.layout().cells[segment.cell], coefficient) == 0)
      continue;
    for (const double x : std::span(segment.x, segment.count))
      places.push_back(x - inward(side) * 4 * epsilon * (std::abs(x) + spread));
  }
  sort_distinct(places);
  return places;
}

}  // namespace

Jumps::Jumps(Estimation& estimation, Spikes& spikes) : local_(estimation.local()), spikes_(spikes) {
  const Model& model = estimation.model();
  for (const nestim_component& component : model.problem().distribution.components()) {
    for (const Side side : both_sides) {
      const nestim_end& end = component.ends[static_cast<std::size_t>(side)];
      if (end.kind != NESTIM_END_PARAMETER || (end.flags & NESTIM_END_IS_MODE) == 0) continue;
      for (const std::size_t i : model.free()) {
        if (model.parameter(i).argument != end.parameter || model.parameter(i).pivot) continue;
        if (auto places = places_outside_values(model, i, side); !places.empty())
          ends_.push_back({i, std::move(places)});
      }
    }
  }
}

// Ever finer grids, each about the best place of the last.
bool Jumps::move(const End& end, const Space& space, Solution& point) {
  constexpr std::size_t grid = 32;
  constexpr std::size_t reach = 3;  // in steps: the likelihood is too ragged for one
  const double before = point.value;
  Vector theta = point.theta;
  std::size_t low = 0;
  std::size_t high = end.places.size() - 1;
  for (std::size_t step = 0; step != 1;) {
    step = 1 + (high - low) / grid;
    for (std::size_t k = low; k < high + step; k += step) {
      theta[end.coefficient] = space[end.coefficient].nearest(end.places[std::min(k, high)]);
      const double value = local_.value(space, theta);
      if (value < point.value - equal_values && !spikes_.at(theta)) point = {theta, value};
    }
    const auto best = static_cast<std::size_t>(
        std::ranges::lower_bound(end.places, point.theta[end.coefficient]) - end.places.begin());
    low = best - std::min(best, reach * step);
    high = std::min(best + reach * step, end.places.size() - 1);
  }
  return point.value < before;
}

Minimum Jumps::descend(const Space& space, const Vector& theta) {
  constexpr int most_rounds = 8;
  constexpr Effort effort{same_minimum / 100, 50};
  Indices held;
  for (const End& end : ends_) held.push_back(end.coefficient);
  Solution point = local_.minimize(space.holding(held), theta, effort);
  for (int round = 0; round < most_rounds; ++round) {
    bool has_moved = false;
    for (const End& end : ends_) has_moved |= move(end, space, point);
    if (!has_moved) break;
    point = local_.minimize(space.holding(held), point.theta, effort);
  }

  // A bound, or censored rows, can keep an end off the values.
  for (const std::size_t i : Indices(held)) {
    Indices others;
    for (const std::size_t other : held)
      if (other != i) others.push_back(other);
    const Solution released = local_.minimize(space.holding(others), point.theta, effort);
    if (!released.has_converged() || released.value > point.value + equal_values) continue;
    held = others;
    point = released;
  }
  return {space.holding(held), {point}};
}

}  // namespace nestim
