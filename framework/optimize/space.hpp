// The coordinates u that minimizers see in place of the variables theta. A variable with one finite
// edge is searched in the logarithm of its distance from it, any other in units of its own scale,
// so that no search depends on the problem's units.
#pragma once

#include <algorithm>
#include <cmath>

#include <nestim/optimize/solution.hpp>

namespace nestim {

// The usual range of a logarithm: thirteen decades to either side of its start.
inline constexpr double logarithmic_reach = 30;

// What is left of an exponential tail is its slope. One that has lasted past the usual reach is
// more likely that of a power of u, and holds about u times as much.
inline double left_of_tail(double u, double slope) {
  return std::abs(slope) * (std::abs(u) > logarithmic_reach ? std::abs(u) : 1);
}

// theta = anchor + scale exp(u), or anchor + scale u.
struct Transform {
  // Unless it is a bound of the problem, it is a range limit, which only keeps the arithmetic
  // sound: a search that reaches it is heading for the edge of the domain.
  struct Limit {
    double u = 0, theta = 0;
    bool is_bound = false;
    double margin = infinity;  // in u, to the edge of the domain
  };

  // Over an open domain. `start` is at u = 0 on a logarithmic one; any other has this `scale`.
  static Transform over(Interval domain, double start, double scale);

  double theta_at(double u) const {
    if (u == lower.u) return lower.theta;
    if (u == upper.u) return upper.theta;
    return anchor + scale * (is_logarithmic ? std::exp(u) : u);
  }
  double u_at(double theta) const {
    if (theta == lower.theta) return lower.u;
    if (theta == upper.theta) return upper.u;
    const double ratio = (theta - anchor) / scale;
    if (!is_logarithmic) return ratio;
    return ratio == 1 ? 0 : std::log(std::max(ratio, 0.0));
  }
  // d theta / d u; on a logarithmic one also the second derivative.
  double slope_at(double theta) const { return is_logarithmic ? theta - anchor : scale; }
  // What a function with this slope in u may still gain beyond a range limit.
  double left_beyond(double u, double slope) const;
  // A large change of u.
  double size_at(double u) const { return is_logarithmic ? 1 : std::max(1.0, std::abs(u)); }

  double clamp(double u) const { return std::clamp(u, lower.u, upper.u); }
  // The nearest theta within the limits; and that of the nearest u.
  double nearest(double theta) const {
    return std::clamp(theta, std::min(lower.theta, upper.theta),
                      std::max(lower.theta, upper.theta));
  }
  double nearest_at(double u) const { return theta_at(clamp(u)); }
  // u + move within the limits; or u, if that move is too long for a linear prediction to hold.
  double extrapolate(double u, double move) const {
    constexpr double longest_logarithmic_move = 4;
    const bool is_sound = std::abs(move) < (is_logarithmic ? longest_logarithmic_move : infinity);
    return clamp(is_sound ? u + move : u);
  }

  // `direction` is in u, and a `side` in theta.
  const Limit& limit(double direction) const { return direction < 0 ? lower : upper; }
  double direction_of(double side) const { return scale < 0 ? -side : side; }
  void set_range(double direction, double u);
  // For a variable that is no logarithm: a range limit that stands a `margin` short of an edge.
  void stop_short_of(double edge, double direction, double margin);
  // Likewise: puts u = 0 at this theta, and gives it another scale, or the least that has digits
  // there. The limits stay where they are.
  void centre(double theta, double new_scale);
  // Takes the range of a logarithm as far as a double can hold its second derivatives.
  void widen();
  // Without effect beyond the range.
  void set_bound(double side, double theta);

  bool is_logarithmic = false;
  bool is_held = false;  // searches leave the variable as their start has it
  double anchor = 0, scale = 1;
  // Of u. With a negative scale, as a shift has, `lower` is the upper limit of theta.
  Limit lower{-infinity, -infinity}, upper{infinity, infinity};
};

struct Space {
  const Transform& operator[](std::size_t variable) const { return transforms[variable]; }
  Transform& operator[](std::size_t variable) { return transforms[variable]; }
  std::size_t size() const { return transforms.size(); }

  // The variables that are not held.
  Indices moving() const;
  Space holding(const Indices& variables) const;
  // A logarithm that has run to its edge has no slope there to bring it back. This moves each such,
  // but for one, to where it has.
  Vector off_edges(Vector theta, std::size_t except) const;
  // `theta` within the limits, with the held variables as in `held`.
  Vector nearest(Vector theta, const Vector& held) const;

  SmallVector<Transform, 4> transforms;
  // Some coordinates are so nearly collinear that a Hessian in them loses its digits.
  bool is_collinear = false;
  // The function ceases at walls that several variables move, and a start may lie behind one.
  bool has_walls = false;
  // The coordinates are the variables themselves, and nothing else is to be scaled either.
  bool is_raw = false;
};

}  // namespace nestim
