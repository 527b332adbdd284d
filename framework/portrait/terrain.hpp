// The criterion around a fit: the profile of each parameter and, for two, the whole surface.
#pragma once

#include <nestim/inference/rule.hpp>
#include <nestim/result/portrait.hpp>
#include <nestim/search/solver.hpp>

namespace nestim {

// `cost` is that of one evaluation for all the fits that are drawn, in rows: the greater it is, the
// fewer points are taken. The solver's point is left anywhere.
Terrain survey(Solver& solver, const std::optional<Rule>& rule, double cost);

// The parts of it.

// A coefficient as its dimension shows it.
inline double shown(const Dimension& dimension, const Model& model, std::size_t coefficient,
                    double theta) {
  return dimension.is_gap ? -theta : theta + model.origin(coefficient);
}

// The solver's point must stand at its estimates.
Surface survey_surface(Solver& solver, std::span<const ProfileCurve> profiles, double cost);

}  // namespace nestim
