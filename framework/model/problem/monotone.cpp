#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <nestim/model/problem/monotone.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

constexpr std::size_t grid_steps = 64;   // evenly over the range, and as many over the rows
constexpr int most_doublings = 20;       // of the range, beyond an open end
constexpr double relative_noise = 1e-9;  // far above rounding, also where terms cancel

struct Knot {
  double x, value, slope;
};

// The finite ends, and the sides on which values may lie beyond them.
struct Extent {
  Interval range{infinity, -infinity};
  bool opens_down = false, opens_up = false;

  void add(double lower, double upper) {
    opens_down |= lower == -infinity;
    opens_up |= upper == infinity;
    for (const double end : {lower, upper})
      if (std::isfinite(end)) range = {std::min(range.lower, end), std::max(range.upper, end)};
  }
};

class Transformation {
 public:
  Transformation(const Formula& formula, std::string_view place)
      : formula_(formula), derivative_(formula.derivative(0)), place_(place) {}

  // Finds the direction, and that all the points agree with it. They are in order.
  void check_between(const std::vector<double>& points) {
    std::vector<Knot> knots;
    for (const double x : points)
      if (const Knot knot = at(x); !std::isnan(knot.value)) knots.push_back(knot);
    const auto sloping = std::ranges::find_if(knots, [](auto& k) { return std::abs(k.slope) > 0; });
    if (sloping != knots.end()) direction_ = std::copysign(1.0, sloping->slope);
    for (std::size_t i = 1; i < knots.size(); ++i) {
      const Knot& from = knots[i - 1];
      const Knot& to = knots[i];
      const bool is_flat = from.slope == 0 && to.slope == 0;
      if (is_flat || direction_ * to.slope < 0 || goes_back(from, to)) refuse(from, to);
    }
  }

  // From an end of the range towards `limit`, until the domain or a pole ends the values.
  void check_beyond(double end, double limit, double width) const {
    Knot from = at(end);
    for (int doublings = -most_doublings / 2; doublings <= most_doublings; ++doublings) {
      const double step = std::ldexp(width, doublings);
      const bool is_last = step >= std::abs(limit - end);
      const Knot to = at(is_last ? limit : end + std::copysign(step, limit - end));
      if (std::isfinite(to.value) && goes_back(from, to)) {
        if (direction_ * to.slope > 0) return;
        refuse(at(end), to);
      }
      if (is_last || !std::isfinite(to.value)) return;
      from = to;
    }
  }

  bool falls() const { return direction_ < 0; }

 private:
  Knot at(double x) const { return {x, formula_.evaluate({&x, 1}), derivative_.evaluate({&x, 1})}; }

  bool goes_back(const Knot& from, const Knot& to) const {
    const double loss = (to.x > from.x ? direction_ : -direction_) * (from.value - to.value);
    return loss > relative_noise * std::min(std::abs(from.value), std::abs(to.value));
  }

  [[noreturn]] void refuse(const Knot& a, const Knot& b) const {
    throw Error(
        place_,
        fmt::format("the transformation of a censored, rounded or truncated response must "
                    "be monotone, but this one turns, jumps or is flat between {:g} and {:g}",
                    std::min(a.x, b.x), std::max(a.x, b.x)),
        "Use one that only rises or only falls, or give the limits of the transformed "
        "values in the file.");
  }

  const Formula& formula_;
  Formula derivative_;
  std::string_view place_;
  double direction_ = 1;
};

}  // namespace

bool falls_throughout(const Formula& formula, std::span<const double> lower,
                      std::span<const double> upper, Interval window, std::string_view place) {
  Extent extent;
  bool has_limits = !window.is_everything();
  if (has_limits) extent.add(window.lower, window.upper);
  for (std::size_t row = 0; row < lower.size(); ++row) {
    const bool is_missing =
        std::isnan(lower[row]) || (std::isinf(lower[row]) && std::isinf(upper[row]));
    if (is_missing) continue;
    has_limits |= lower[row] != upper[row];
    extent.add(std::max(lower[row], window.lower), std::min(upper[row], window.upper));
  }
  if (!has_limits) return false;

  const auto [least, most] = extent.range;
  std::vector<double> points;
  for (std::size_t i = 0; i <= grid_steps; ++i) {
    points.push_back(std::lerp(least, most, static_cast<double>(i) / grid_steps));
    if (lower.empty()) continue;
    const std::size_t row = i * (lower.size() - 1) / grid_steps;
    const double end = std::isfinite(lower[row]) ? lower[row] : upper[row];
    if (end > least && end < most) points.push_back(end);
  }
  sort_distinct(points);

  Transformation transformation(formula, place);
  transformation.check_between(points);
  // A quantity whose values all have one sign is taken to keep it, as under 1/y or y^2.
  const double width = std::max(std::abs(least), std::abs(most));
  if (extent.opens_down) transformation.check_beyond(least, least >= 0 ? 0 : -infinity, width);
  if (extent.opens_up) transformation.check_beyond(most, most < 0 ? 0 : +infinity, width);
  return transformation.falls();
}

}  // namespace nestim
