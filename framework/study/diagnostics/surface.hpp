// The criterion of two parameters on a grid.
#pragma once

#include <nestim/result/diagnostics.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

// A coefficient as its dimension shows it.
inline double shown(const Dimension& dimension, const Model& model, std::size_t coefficient,
                    double theta) {
  return dimension.is_gap ? model.boundary().gap(coefficient, theta)
                          : theta + model.origin(coefficient);
}

// An equality leaves no ground but a line, which the profiles show.
inline bool has_surface(const Model& model) {
  return model.free().size() == 2 && model.constraints().equalities() == 0;
}

// Gives a surface whose grid is laid out its heights above `base` or, if that is NaN, the least.
void fill_heights(Estimation& estimation, const Start& point, double base, Surface& surface);

Surface surface_of(Solver& solver, std::span<const ProfileCurve> profiles, double cost);

}  // namespace nestim
