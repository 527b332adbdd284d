#include <cmath>

#include <nestim/model/problem/random.hpp>

namespace nestim {

WorkingScale::Value WorkingScale::to_working(double value) const {
  if (is_identity()) return {value, 1, 0};
  const double above = value - domain.lower;
  const double below = domain.upper - value;
  if (std::isinf(below)) return {std::log(above), 1 / above, -1 / (above * above)};
  if (std::isinf(above)) return {std::log(below), -1 / below, -1 / (below * below)};
  return {std::log(above / below), 1 / above + 1 / below,
          1 / (below * below) - 1 / (above * above)};
}

WorkingScale::Value WorkingScale::from_working(double working) const {
  if (is_identity()) return {working, 1, 0};
  const double gap = std::exp(working);
  if (std::isinf(domain.upper)) return {domain.lower + gap, gap, gap};
  if (std::isinf(domain.lower)) return {domain.upper - gap, -gap, -gap};
  const double width = domain.upper - domain.lower;
  const double share = 1 / (1 + 1 / gap);
  const double slope = width * share / (1 + gap);
  return {domain.lower + width * share, slope, slope * (1 - 2 * share)};
}

}  // namespace nestim
