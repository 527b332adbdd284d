#include <numbers>

#include <nestim/solve/scatter.hpp>

namespace nestim {
namespace {

double scattered_u(const Transform& transform, double u, double share, bool is_measured) {
  const Transform::Limit& lower = transform.lower;
  const Transform::Limit& upper = transform.upper;
  // A logarithm always has range limits, and those are no box.
  if (transform.is_logarithmic ? lower.is_bound && upper.is_bound
                               : std::isfinite(upper.u - lower.u))
    return std::lerp(lower.u, upper.u, share);
  const double side = 2 * share - 1;
  double move =
      is_measured ? 2 * side : std::copysign(std::pow(10.0, 2 * std::abs(side) - 1), side);
  if (transform.is_logarithmic) move = std::numbers::ln10 * side;
  return transform.clamp(u + move) == u + move ? u + move : u - move;
}

}  // namespace

Scatter::Scatter(Start centre, std::size_t count, RandomStream random, Indices measured)
    : centre_(std::move(centre)),
      moving_(centre_.space.moving()),
      measured_(std::move(measured)),
      count_(count),
      shares_(moving_.size() * count) {
  for (std::size_t first = 0; first < shares_.size(); first += count) {
    // One from each part of the range, shuffled as they are drawn.
    for (std::size_t part = 0; part < count; ++part) {
      shares_[first + part] =
          (static_cast<double>(part) + random.uniform()) / static_cast<double>(count);
      std::swap(shares_[first + part], shares_[first + random.below(part + 1)]);
    }
  }
}

Vector Scatter::operator[](std::size_t index) const {
  Vector theta = centre_.theta;
  for (std::size_t k = 0; k < moving_.size(); ++k) {
    const std::size_t i = moving_[k];
    const Transform& transform = centre_.space[i];
    theta[i] = transform.nearest_at(scattered_u(transform, transform.u_at(theta[i]),
                                                shares_[k * count_ + index],
                                                std::ranges::count(measured_, i) > 0));
  }
  return theta;
}

}  // namespace nestim
