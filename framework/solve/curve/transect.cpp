#include <nestim/optimize/solution.hpp>
#include <nestim/solve/curve/transect.hpp>

namespace nestim {

std::optional<double> Transect::visit_next(double promising) {
  if (spots_.empty()) return std::nullopt;
  // A divisor's two ends meet at infinity, so a fall beyond one may go on from the other.
  const bool may_fall_on =
      std::min(spots_.begin()->second.value, spots_.rbegin()->second.value) < promising;
  const double beyond = may_fall_on ? +infinity : promising;
  auto lowest = spots_.end();
  for (auto at = spots_.begin(); at != spots_.end(); ++at) {
    const auto [value, is_visited] = at->second;
    const double before = at == spots_.begin() ? beyond : std::prev(at)->second.value;
    const double after = std::next(at) == spots_.end() ? beyond : std::next(at)->second.value;
    if (!is_visited && value < before && value < after &&
        (lowest == spots_.end() || value < lowest->second.value))
      lowest = at;
  }
  if (lowest == spots_.end()) return std::nullopt;
  lowest->second.is_visited = true;
  return lowest->first;
}

}  // namespace nestim
