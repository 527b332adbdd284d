#pragma once

#include <nestim/model/random/marginal.hpp>

namespace nestim {

// The marginal likelihood of one column's effects by adaptive Gauss-Hermite quadrature. It starts
// with one node, which is Laplace's method.
std::unique_ptr<MarginalLikelihood> quadrature_likelihood(const Problem& problem,
                                                          const Observations& observations);

}  // namespace nestim
