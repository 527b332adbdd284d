// Single points of a full model and of its restriction, and what the criterion does there.
#pragma once

#include <vector>

#include <nestim/inference/tests/restriction.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

// For each coefficient of the full model, that of the restricted one, where levels may be merged.
std::vector<std::size_t> places_in(const Model& restricted, const Model& full);
// A solver's point as the other model takes it. Merged levels take their mean.
Vector as_full(Solver& restricted, const Model& full);
Vector as_restricted(Solver& full, const Model& restricted);

bool is_on_domain_edge(const Model& model, const Restriction::Pin& pin);

// NaN where there is none.
double criterion_at(Model& model, const Vector& theta);
bool is_same_value(double one, double other);
// Whether moves of every size in coefficient i leave the criterion at its `value`.
bool has_no_effect(Model& model, Vector theta, std::size_t i, double value, double in_full_fit);
// Among many levels, one pass shows all those whose curvature is that of an effect.
void erase_curved(Model& model, const Vector& theta, std::vector<std::size_t>& coefficients);

}  // namespace nestim
