// The height at which each profile of a fit ends. It is the cutoff's usual one, unless the target
// depends on a sharp edge: an end of the support that is estimated by the nearest value.
#pragma once

#include <nestim/inference/cutoff.hpp>
#include <nestim/inference/quantity.hpp>

namespace nestim {

// Whether the search has taken the logarithm of a coefficient towards minus infinity.
bool is_at_edge(const Conclusion& optimum, std::size_t coefficient);

Contour contour_of(Solver& solver, const Cutoff& cutoff, std::size_t coefficient);
// The quantity's last evaluation must be at the estimates.
Contour contour_of(Solver& solver, const Cutoff& cutoff, const Quantity& quantity,
                   double std_error);
// The direction in which the quantity cannot move from its estimate, since each of its inputs is a
// sharp edge that would have to pass a value; otherwise 0.
double closed_side_of(Solver& solver, const Quantity& quantity);

}  // namespace nestim
