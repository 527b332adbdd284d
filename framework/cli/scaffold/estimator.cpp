// The likelihood with a ridge on every shape, to be replaced by your criterion.
// <nestim/sdk/estimator.hpp> lists the optional members, and what a model offers.
#include <cstddef>

#include <nestim/sdk/estimator.hpp>

struct MyEstimator {
  static constexpr auto name = "my-plugin";
  static constexpr auto summary = "likelihood with a ridge on the shapes";
  static constexpr unsigned flags = NESTIM_HAS_PROFILE;

  // Adds what is to be minimized, with its derivatives, to `total`. False where it is not finite.
  static bool evaluate(const nestim::BoundModel& model, const double* theta, nestim::Total& total) {
    constexpr double ridge = 0.1;
    for (std::size_t k = 0; k < model.coefficients().size(); ++k) {
      if (model.coefficients()[k].role != NESTIM_SHAPE) continue;
      model.add_term(total, k, ridge * theta[k] * theta[k] / 2, ridge * theta[k], ridge);
    }
    return model.add_likelihood(theta, total);
  }
};

NESTIM_ESTIMATOR(MyEstimator)
