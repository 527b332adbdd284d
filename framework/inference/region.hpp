// The ground on which profiles walk: the optimum that they rise from, and a box that keeps a
// shift's pole out. While it lives the point may stand anywhere; then it is back at the optimum.
#pragma once

#include <optional>
#include <vector>

#include <nestim/inference/crossing.hpp>
#include <nestim/search/solver.hpp>

namespace nestim {

class Region {
 public:
  // A point below the optimum.
  struct Descent {
    double rise;
    std::vector<double> coefficients;  // as users see them
  };

  // The solver's last sample must have an optimum.
  explicit Region(Solver& solver);
  ~Region();
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

  Landscape& landscape() { return landscape_; }
  // The criterion's rounding error at the optimum.
  double rounding() const { return rounding_; }
  bool is_collinear() const { return is_collinear_; }
  double rise(double value) const { return value - verdict_.value; }

  void go_to_optimum() { landscape_.point().restore(optimum_); }
  bool has_edges() const { return !edges_.empty(); }
  bool is_at_edge(std::size_t coefficient) const;
  // A coefficient at the edge of a logarithmic axis has no slope there to bring it back. This moves
  // each such, except the one held, to where it has, and says if any moved.
  bool leave_edges(std::optional<std::size_t> held = {});
  // Newton's method stalls where a shift passes the end of an interval, before the rest are at
  // their best. This moves each shift that is next to one, except the one held, to its smooth side.
  std::vector<std::size_t> snap_to_interval_ends(std::optional<std::size_t> held = {});
  // The corner at which the shift meets the least value and the pole is just kept out. If it lies
  // inside the region it is a second optimum, from which profiles must be followed too.
  bool has_corner() const { return !guards_.empty(); }
  void go_to_corner();
  std::span<const std::size_t> shifts() const { return shifts_; }
  // Whether the box was narrowed for this coefficient.
  bool is_guarded(std::size_t coefficient) const;

  // Whether a walk that ends where the point stands was stopped by the end of an axis, and not by
  // the data. Beyond the far end of a shift's the family is its limit; a family's own parameters
  // are `carried` along with its shift, while a quantile has a limit.
  bool ran_out_of_axis(Crossing::Kind kind, bool carried);

  // The station for a search that has ended where the point stands.
  Station station(double position, double value, double slope);
  // The lowest of those stations, if it is below the optimum other than on the way to a pole.
  const std::optional<Descent>& better() const { return better_; }

 private:
  struct Guard {
    std::size_t coefficient;
    Axis::End replaced;
  };

  void keep_pole_out();
  double slope_along(std::size_t coefficient);
  bool presses_on_axis_end(std::size_t coefficient);
  bool falls_towards_least_value(std::size_t shift) { return slope_along(shift) > 1e-4; }

  Landscape& landscape_;
  const Verdict& verdict_;
  bool is_collinear_;
  Point::Saved optimum_;
  double rounding_ = 0;
  std::vector<std::size_t> shifts_;  // those that can reach their least value
  std::vector<std::size_t> edges_;
  std::vector<Guard> guards_;
  std::optional<Descent> better_;
};

}  // namespace nestim
