// The terms beside the likelihood that estimators may ask for. Each adds minus a logarithm to an
// evaluation over the first `size` coefficients, and gives false where that is not finite.
#pragma once

#include <nestim/model/model.hpp>

namespace nestim {

bool add_priors(const Model& model, const double* theta, std::size_t size,
                nestim_evaluation& total);
// The family's penalty counts once for each distinct set of the coefficients that it depends on.
bool add_penalty(const Model& model, const double* theta, std::size_t size,
                 nestim_evaluation& total);

// As add_priors, of one coefficient.
bool add_prior(const Model& model, std::size_t coefficient, const double* theta, std::size_t size,
               nestim_evaluation& total);

}  // namespace nestim
