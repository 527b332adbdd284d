// The likelihood times each prior density, taken in the parameter's own scale.
#include <algorithm>

#include <nestim/sdk/estimator.hpp>

namespace nestim {

struct MaximumPosterior {
  static constexpr auto name = "map";
  static constexpr auto summary = "maximum a posteriori, with the priors of [parameters]";
  static constexpr unsigned flags =
      NESTIM_HAS_PROFILE | NESTIM_ARROW_ESTIMATOR | NESTIM_COUNTS_PRIORS;

  static bool follows_likelihood(const nestim_coefficient& coefficient) {
    return !(coefficient.flags & NESTIM_HAS_PRIOR);
  }

  static const char* objection(const BoundModel& model) {
    if (std::ranges::all_of(model.coefficients(), follows_likelihood))
      return "no parameter has a prior";
    return nullptr;
  }

  static bool evaluate(const BoundModel& model, const double* theta, Total& total) {
    return model.add_likelihood(theta, total) && model.add_priors(theta, total);
  }
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::MaximumPosterior)
