// Where a search stands, in two systems: the model's coefficients theta, and the coordinates u that
// minimizers see. A coefficient with one finite edge is searched in the logarithm of its distance
// from it, any other in units of its own scale, so that no search depends on the data's units.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <nestim/model/model.hpp>

namespace nestim {

struct Axis {
  // An end of the box. Unless it is the plan's bound it only keeps the arithmetic sound, and a
  // search that reaches it is heading for the edge of the domain.
  struct End {
    double u = 0;
    double theta = 0;
    bool is_bound = false;
  };

  // theta = anchor + scale exp(u), or scale u.
  bool logarithmic = false;
  double anchor = 0, scale = 1;
  End lower, upper;

  double theta_at(double u) const;
  double u_at(double theta) const;
  // d theta / d u; on a logarithmic axis also the second derivative.
  double slope_at(double theta) const { return logarithmic ? theta - anchor : scale; }
  double clamp(double u) const { return std::clamp(u, lower.u, upper.u); }
  const End& end(double direction) const { return direction < 0 ? lower : upper; }
};

class Point {
 public:
  struct Saved {
    std::vector<double> u, theta;
    std::uint64_t version = 0;
    std::uint64_t resets = 0;  // tells on which axes u was measured
  };

  explicit Point(const Model& model);

  // Lays out new axes about `theta`, moved into the plan's bounds, and stands there.
  // `scales` is the size of a large change of each coefficient that has no finite edge.
  void reset(std::span<const double> theta, std::span<const double> scales);

  void move(std::size_t coefficient, double u) {
    if (u != now_.u[coefficient]) set(coefficient, u, axes_[coefficient].theta_at(u));
  }
  // To the nearest value in the box.
  void move_to_theta(std::size_t coefficient, double theta);
  // Onto the edge of a logarithmic axis, which no coordinate reaches.
  void pin_to_edge(std::size_t coefficient) {
    set(coefficient, -infinity, axes_[coefficient].anchor);
  }

  void save(Saved& saved) const { saved = now_; }
  void restore(const Saved& saved);
  // Two moments with the same version have the same point and the same data.
  std::uint64_t version() const { return now_.version; }
  void note_new_data() { now_.version = ++versions_; }

  double u(std::size_t coefficient) const { return now_.u[coefficient]; }
  std::span<const double> theta() const { return now_.theta; }
  const Axis& axis(std::size_t coefficient) const { return axes_[coefficient]; }
  // For narrowing the box: coordinates keep their meaning.
  void set_end(std::size_t coefficient, double direction, const Axis::End& end) {
    (direction < 0 ? axes_[coefficient].lower : axes_[coefficient].upper) = end;
  }
  double slope(std::size_t coefficient) const {
    return axes_[coefficient].slope_at(now_.theta[coefficient]);
  }

 private:
  void set(std::size_t coefficient, double u, double theta) {
    now_.u[coefficient] = u;
    now_.theta[coefficient] = theta;
    now_.version = ++versions_;
  }
  void lay_axis(std::size_t coefficient, double theta, double scale);

  const Model& model_;
  std::vector<Axis> axes_;
  Saved now_;
  std::uint64_t versions_ = 0;
};

// While it lives, the axes of some coefficients are closed to where they stand.
class Pin {
 public:
  Pin(Point& point, std::span<const std::size_t> coefficients);
  ~Pin();
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;

 private:
  Point& point_;
  std::vector<std::pair<std::size_t, Axis>> axes_;
};

// How far a shift is searched below the data, in their standard deviations. Beyond it the family
// cannot be told from its limit in double precision.
inline constexpr double farthest_shift = 2000;

}  // namespace nestim
