#include <nestim/solve/curve/transect.hpp>

namespace nestim {

std::optional<double> Transect::visit_next(double promising) {
  auto lowest = spots_.end();
  for (auto at = spots_.begin(); at != spots_.end(); ++at) {
    const auto [value, is_visited] = at->second;
    const double before = at == spots_.begin() ? promising : std::prev(at)->second.value;
    const double after = std::next(at) == spots_.end() ? promising : std::next(at)->second.value;
    if (!is_visited && value < before && value < after &&
        (lowest == spots_.end() || value < lowest->second.value))
      lowest = at;
  }
  if (lowest == spots_.end()) return std::nullopt;
  lowest->second.is_visited = true;
  return lowest->first;
}

}  // namespace nestim
