#include <cmath>

#include <nestim/inference/quick_profile.hpp>

namespace nestim {

std::optional<Interval> QuickProfile::find_interval(Region& region, std::size_t coefficient,
                                                    double variance, const Rule& rule) {
  const Point& point = region.landscape().point();
  const Axis& axis = point.axis(coefficient);
  const double first_step = rule.critical() * std::sqrt(variance / rule.root_growth(0));
  Interval ends;
  for (const double direction : {-1.0, 1.0}) {
    start_over();
    const Course course{direction, axis.end(direction).u, first_step, first_step};
    const auto [kind, position] = find_crossing(*this, {point.u(coefficient), 0}, course, rule);
    if (kind != Crossing::Kind::found || !is_trusted()) return std::nullopt;
    (direction * axis.scale < 0 ? ends.lower : ends.upper) =
        axis.theta_at(position) + region.landscape().model().origin(coefficient);
  }
  return ends;
}

}  // namespace nestim
