#include <nestim/optimize/multistart.hpp>

namespace nestim {
namespace {

// Huge terms that cancel can lower a value by their rounding errors alone.
double assured_value(const Minimum& minimum) { return minimum.at.value + minimum.at.rounding; }

}  // namespace

bool Multistart::descend_from(const Space& space, const Vector& theta) {
  // Most descents end within the first budget. A long one is worth following only if it leads.
  constexpr Effort first{same_minimum / 100, 50};
  constexpr Effort further{same_minimum / 100, 300};

  Solution end = search_.minimize(space, theta, first);
  const bool leads = minima_.empty() || end.value < assured_value(minima_.front());
  if (end.exists() && !end.has_converged() && leads && is_admitted(end))
    end = search_.minimize(space, end.theta, further);
  return offer(space, {std::move(end)});
}

bool Multistart::offer(const Space& space, const Optimality& at) {
  ++offers_;
  if (!at.exists()) return false;

  const double value = at.value + at.rounding;
  const auto same = std::ranges::find_if(minima_, [&](const Minimum& other) {
    return std::abs(assured_value(other) - value) < same_minimum + 2 * at.rounding;
  });
  const bool is_new = same == minima_.end();
  if (!is_new && value > assured_value(*same) - equal_values - 2 * at.rounding) return false;
  if (!is_admitted(at)) return false;
  if (!is_new) minima_.erase(same);
  const auto place = std::ranges::upper_bound(minima_, value, {}, assured_value);
  const bool leads = is_new && place == minima_.begin();
  minima_.insert(place, {space, at});
  return leads;
}

bool Multistart::is_best_certified() {
  if (minima_.empty()) return false;
  Minimum& best = minima_.front();
  if (!best.at.is_tested()) best.at = search_.descend(best.space, best.at.theta);
  return best.at.is_certified;
}

}  // namespace nestim
