// The ends of many quantities' profile intervals, each found directly as the point where the
// quantity is extreme on the contour (Venzon and Moolgavkar, 1988). One quantity's point, with the
// criterion's Hessian there, starts the search for the next.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include <nestim/inference/region.hpp>
#include <nestim/optimize/crossing.hpp>
#include <nestim/optimize/target_profile.hpp>

namespace nestim {

class RegionEnds {
 public:
  // Whether the solver's last sample has a smooth criterion, and an optimum with nothing amiss.
  static bool suit(Solver& solver);
  // The first two must outlive it.
  RegionEnds(Solver& solver, const Region& region, const Contour& contour);

  // Nothing unless the steps shrink briskly, which they do only towards an extreme.
  std::optional<End> find(Target& target, double direction);

 private:
  // The criterion's quadratic model at a point, in the coordinates u of the moving variables.
  struct Station {
    Vector theta;
    double value, rise;        // the second on the scale on which the contour is quadratic
    std::vector<double> root;  // R, of the Hessian R'R
    Vector slopes;             // R'^-1 times the gradient
  };
  // To where the target's tangent plane touches that model's contour.
  struct Move {
    Vector step;    // R times the change of u
    double length;  // its square
    double from, to, multiplier;
  };

  std::optional<Station> station_at(const Vector& theta);
  std::optional<Move> move_from(Station& station, Target& target, double direction) const;
  std::optional<Station> station_after(Station& station, Move move);

  ObjectiveFunction& criterion_;
  const Region& region_;
  Contour contour_;
  double height_;
  Indices moving_;
  std::optional<Station> optimum_;
  std::array<std::optional<Station>, 2> last_;  // at a lower and an upper end
};

}  // namespace nestim
