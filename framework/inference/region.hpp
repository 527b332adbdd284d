// The ground on which the profiles of an optimum are traced.
#pragma once

#include <nestim/result/fit.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

// A family's own parameter that takes either sign, and towards whose infinities it may have limits.
bool is_real_shape(const Parameter& parameter);

struct Region {
  // The solver's last sample must have an optimum.
  explicit Region(Solver& solver);

  // Keeps out the equivalents that the optimum of a symmetric model has.
  void keep_labelling(Solver& solver, std::span<const Estimate> parameters);
  bool has_own_labelling(const Vector& theta) const;
  // How far coefficient i can go, as users see it.
  double edge_of(const Model& model, std::size_t i, double side) const;

  // Wider than that of the search, but with bounds that keep the poles of the density out.
  Space space;
  Indices guarded;  // the coefficients that have such a bound
  Indices pivots;   // those that can reach their limit
  // Where the pivots meet their limits and a pole is just kept out. If that is inside the contour,
  // it is a second optimum.
  std::optional<Vector> corner;
  Labelling labelling;
  StrayTest stray_test;  // for components that change places or spike, and for poles at an end

 private:
  void guard_walls(Solver& solver);
};

}  // namespace nestim
