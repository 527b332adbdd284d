#include <nestim/sdk/estimator.hpp>

namespace nestim {

struct MaximumLikelihood {
  static constexpr auto name = "ml";
  static constexpr auto summary = "maximum likelihood";
  static constexpr unsigned flags =
      NESTIM_IS_LIKELIHOOD | NESTIM_HAS_PROFILE | NESTIM_ARROW_ESTIMATOR;

  static bool evaluate(const BoundModel& model, const double* theta, Total& total) {
    return model.add_likelihood(theta, total);
  }
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::MaximumLikelihood)
