// Coefficients that can move together without changing the fit.
#pragma once

#include <span>
#include <vector>

#include <nestim/model/model.hpp>
#include <nestim/strategy/local.hpp>

namespace nestim {

// The variables among `others` that follow one along the direction of least curvature, after it.
std::vector<std::size_t> moving_with(const Local& local, std::size_t variable,
                                     std::span<const std::size_t> others);

struct Redundancy {
  std::vector<std::size_t> surplus;   // holding these would leave no ridge
  std::vector<std::size_t> involved;  // these and all that they trade off with
  bool is_near = false;               // some others all but trade off, which a Hessian cannot show
};

// From the rank of the curves' Jacobian. Unlike the Hessian's, it does not depend on how closely
// the search has converged, and its condition is not squared.
Redundancy redundancy_of_curves(Model& model, std::span<const double> theta, bool priors_count);

}  // namespace nestim
