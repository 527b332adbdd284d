// The likelihood with a ridge on every shape, to be replaced by your criterion.
// <nestim/sdk/estimator.hpp> lists the optional members, and what a model offers.
#include <cstddef>

#include <nestim/sdk/estimator.hpp>

struct MyEstimator {
  static constexpr auto name = "my-plugin";
  static constexpr auto summary = "likelihood with a ridge on the shapes";
  // Only for a criterion in units of log-likelihood, whose rise then gives intervals.
  static constexpr unsigned flags = NESTIM_HAS_PROFILE;

  // What is to be minimized. It must be smooth: its derivatives are taken by differences.
  // `evaluate`, in its place, gives them itself, and is faster.
  static double value(const nestim::BoundModel& model, const double* theta) {
    constexpr double ridge = 0.1;
    double penalty = 0;
    for (std::size_t k = 0; k < model.coefficients().size(); ++k)
      if (model.coefficients()[k].role == NESTIM_SHAPE) penalty += ridge * theta[k] * theta[k] / 2;
    return penalty - model.log_likelihood(theta);
  }
};

NESTIM_ESTIMATOR(MyEstimator)
