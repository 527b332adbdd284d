#include <nestim/model/random/quadrature.hpp>

namespace nestim {

std::unique_ptr<MarginalLikelihood> marginal_likelihood(const Problem& problem,
                                                        const Observations& observations) {
  return quadrature_likelihood(problem, observations);
}

}  // namespace nestim
