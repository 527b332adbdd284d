#include <nestim/model/random/linear.hpp>
#include <nestim/model/random/quadrature.hpp>
#include <nestim/model/random/sparse_laplace.hpp>

namespace nestim {

std::unique_ptr<MarginalLikelihood> marginal_likelihood(const Problem& problem,
                                                        const Observations& observations) {
  if (LinearMarginal::suits(problem))
    return std::make_unique<LinearMarginal>(problem, observations);
  if (problem.random->terms.size() > 1)
    return std::make_unique<SparseLaplace>(problem, observations);
  return quadrature_likelihood(problem, observations);
}

}  // namespace nestim
