#include <nestim/optimize/space.hpp>

namespace nestim {
namespace {

// The share of a finite domain that is kept clear at each edge, where there may be no value.
constexpr double edge_margin = 1e-12;

}  // namespace

Transform Transform::over(Interval domain, double start, double scale) {
  Transform transform;
  transform.is_logarithmic = std::isfinite(domain.lower) != std::isfinite(domain.upper);
  if (transform.is_logarithmic) {
    transform.anchor = std::isfinite(domain.lower) ? domain.lower : domain.upper;
    transform.scale = start - transform.anchor;
    // The usual reach costs no call of exp.
    static const double factor = std::exp(logarithmic_reach);
    transform.lower = {-logarithmic_reach, transform.anchor + transform.scale / factor};
    transform.upper = {logarithmic_reach, transform.anchor + transform.scale * factor};
    return transform;
  }
  const double width = domain.upper - domain.lower;
  transform.scale = std::min(scale, width);
  if (std::isinf(width)) return transform;
  transform.stop_short_of(domain.lower, -1, edge_margin * width);
  transform.stop_short_of(domain.upper, 1, edge_margin * width);
  return transform;
}

double Transform::left_beyond(double u, double slope) const {
  const double margin = limit(-slope).margin;
  return std::isinf(margin) ? left_of_tail(u, slope) : std::abs(slope) * margin;
}

void Transform::stop_short_of(double edge, double direction, double margin) {
  set_range(direction, (edge - direction * margin - anchor) / scale);
  (direction < 0 ? lower : upper).margin = margin / scale;
}

void Transform::set_range(double direction, double u) {
  (direction < 0 ? lower : upper) = {u, anchor + scale * (is_logarithmic ? std::exp(u) : u)};
}

void Transform::centre(double theta, double new_scale) {
  constexpr double least_share = 1e-9;  // of theta: a large change keeps seven digits
  new_scale = std::max(new_scale, least_share * std::abs(theta));
  for (Limit* limit : {&lower, &upper}) {
    limit->u = (limit->theta - theta) / new_scale;
    limit->margin *= scale / new_scale;
  }
  anchor = theta;
  scale = new_scale;
}

void Transform::widen() {
  constexpr double logarithm_of_root_of_range = 340;  // e^340 is 1e147
  if (!is_logarithmic) return;
  const double at_one = -std::log(std::abs(scale));
  if (!lower.is_bound && anchor == 0)
    set_range(-1, std::min(lower.u, at_one - logarithm_of_root_of_range));
  if (!upper.is_bound) set_range(1, std::max(upper.u, at_one + logarithm_of_root_of_range));
}

void Transform::set_bound(double side, double theta) {
  if (const double u = u_at(theta); u >= lower.u && u <= upper.u)
    (direction_of(side) < 0 ? lower : upper) = {u, theta, true};
}

Indices Space::moving() const {
  Indices variables;
  for (std::size_t i = 0; i < size(); ++i)
    if (!transforms[i].is_held) variables.push_back(i);
  return variables;
}

Space Space::holding(const Indices& variables) const {
  Space space = *this;
  for (const std::size_t i : variables) space[i].is_held = true;
  return space;
}

Vector Space::off_edges(Vector theta, std::size_t except) const {
  constexpr double at_edge = 0.0025;    // of its start
  constexpr double clear_of_edge = -3;  // in u
  for (std::size_t i = 0; i < size(); ++i) {
    const Transform& transform = transforms[i];
    if (i != except && transform.is_logarithmic && !transform.is_held &&
        (theta[i] - transform.anchor) / transform.scale < at_edge)
      theta[i] = transform.nearest_at(clear_of_edge);
  }
  return theta;
}

Vector Space::nearest(Vector theta, const Vector& held) const {
  for (std::size_t i = 0; i < size(); ++i) {
    const bool stays = transforms[i].is_held || std::isnan(theta[i]);
    theta[i] = stays ? held[i] : transforms[i].nearest(theta[i]);
  }
  return theta;
}

}  // namespace nestim
