#include <algorithm>
#include <cmath>

#include <nestim/model/guess.hpp>
#include <nestim/strategy/point.hpp>

namespace nestim {
namespace {

constexpr double logarithmic_reach = 30;
constexpr double logarithmic_reach_of_shift = 70;

}  // namespace

double Axis::theta_at(double u) const {
  if (u == lower.u && lower.is_bound) return lower.theta;
  if (u == upper.u && upper.is_bound) return upper.theta;
  return logarithmic ? anchor + scale * std::exp(u) : scale * u;
}

double Axis::u_at(double theta) const {
  const double ratio = (theta - anchor) / scale;
  return logarithmic ? std::log(std::max(ratio, 0.0)) : ratio;
}

Point::Point(const Model& model)
    : model_(model),
      axes_(model.size()),
      now_{std::vector<double>(model.size()), std::vector<double>(model.size())} {}

void Point::reset(std::span<const double> theta, std::span<const double> scales) {
  ++now_.resets;
  for (std::size_t coefficient = 0; coefficient < axes_.size(); ++coefficient)
    lay_axis(coefficient, theta[coefficient], scales[coefficient]);
}

void Point::restore(const Saved& saved) {
  if (saved.resets == now_.resets) {
    now_ = saved;
    return;
  }
  for (const std::size_t coefficient : model_.free())
    move_to_theta(coefficient, saved.theta[coefficient]);
}

void Point::lay_axis(std::size_t coefficient, double theta, double scale) {
  const Parameter& parameter = model_.parameter(coefficient);
  const double origin = model_.origin(coefficient);
  Axis& axis = axes_[coefficient];
  if (parameter.fixed) {
    set(coefficient, *parameter.fixed - origin, *parameter.fixed - origin);
    return;
  }
  const bool is_shift = parameter.role == NESTIM_SHIFT;
  const Interval domain{parameter.domain.lower - origin,
                        is_shift ? 0 : parameter.domain.upper - origin};
  const Interval bounds{parameter.bounds.lower - origin, parameter.bounds.upper - origin};
  theta = std::clamp(theta, bounds.lower, bounds.upper);

  axis.logarithmic = std::isfinite(domain.lower) != std::isfinite(domain.upper);
  if (axis.logarithmic) {
    axis.anchor = std::isfinite(domain.lower) ? domain.lower : domain.upper;
    axis.scale = theta - axis.anchor;
    axis.lower = {-(is_shift ? logarithmic_reach_of_shift : logarithmic_reach)};
    axis.upper = {logarithmic_reach};
    if (is_shift)
      axis.upper.u =
          std::max(1.0, axis.u_at(-farthest_shift * spread_of(model_.observations().summary())));
  } else {
    const double width = domain.upper - domain.lower;
    const double margin = std::isfinite(width) ? 1e-12 * width : 0;
    axis.anchor = 0;
    axis.scale = std::min({scale, width, bounds.upper - bounds.lower});
    axis.lower = {axis.u_at(domain.lower + margin)};
    axis.upper = {axis.u_at(domain.upper - margin)};
  }
  const auto bound = [&](double value, double direction) {
    if (!(value > domain.lower && value < domain.upper)) return;
    const double u = axis.u_at(value);
    if (u >= axis.lower.u && u <= axis.upper.u)
      (direction * axis.scale < 0 ? axis.lower : axis.upper) = {u, value, true};
  };
  bound(bounds.lower, -1);
  bound(bounds.upper, 1);
  set(coefficient, axis.logarithmic ? 0 : axis.u_at(theta), theta);
}

void Point::move_to_theta(std::size_t coefficient, double theta) {
  const Axis& axis = axes_[coefficient];
  const double u = axis.u_at(theta);
  if (u > axis.lower.u && u < axis.upper.u) {
    set(coefficient, u, theta);
  } else if (!std::isnan(u)) {
    move(coefficient, axis.clamp(u));
  }
}

Pin::Pin(Point& point, std::span<const std::size_t> coefficients) : point_(point) {
  axes_.reserve(coefficients.size());
  for (const std::size_t i : coefficients) {
    axes_.emplace_back(i, point.axis(i));
    for (const double side : {-1.0, 1.0})
      point.set_end(i, side, {point.u(i), point.theta()[i], true});
  }
  point.note_new_data();
}

Pin::~Pin() {
  for (const auto& [coefficient, axis] : axes_)
    for (const double side : {-1.0, 1.0}) point_.set_end(coefficient, side, axis.end(side));
  point_.note_new_data();
}

}  // namespace nestim
