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

Surface surface_of(Solver& solver, std::span<const ProfileCurve> profiles, double cost);

}  // namespace nestim
