// Coefficients that can move together without changing the fit.
#pragma once

#include <span>
#include <vector>

#include <nestim/model/model.hpp>

namespace nestim {

struct Redundancy {
  Indices surplus;                    // holding these would leave no ridge
  std::vector<std::size_t> involved;  // these and all that they trade off with
  bool is_near = false;               // some others all but trade off, which a Hessian cannot show
};

// From the rank of the curves' Jacobian. Unlike the Hessian's, it does not depend on how closely
// the search has converged, and its condition is not squared.
Redundancy redundancy_of_curves(Model& model, const Vector& theta, bool priors_count);
// The same without the rows whose probability at `theta` is next to 1.
Redundancy redundancy_of_uncertain_rows(Model& model, const Vector& theta, bool priors_count);

// Whether some coefficients all but trade off, and none does so exactly.
bool has_collinear_curves(Model& model, const Vector& theta);

}  // namespace nestim
