// The summed squared distance from the points to a fitted curve: the criterion of the estimator
// odr, at the estimates of any other.
#pragma once

#include <optional>

#include <nestim/result/fit.hpp>
#include <nestim/solve/criterion.hpp>
#include <nestim/solve/strategy.hpp>

namespace nestim {

inline constexpr std::string_view orthogonal_estimator = "odr";

inline bool minimizes_orthogonal_error(const Strategy& strategy) {
  return strategy.estimators[0].plugin.name == orthogonal_estimator;
}

// The estimator that measures it, if the plan asks. Throws an Error for a problem that has none.
std::optional<Estimator> orthogonal_measure(const Plan& plan, const Problem& problem,
                                            const Registry& registry);

// It belongs to one thread.
class OrthogonalError {
 public:
  // The estimator must outlive it.
  OrthogonalError(const Problem& problem, const Estimator& measure);

  // NaN if some point has no nearest point on the curve.
  double at(const Fit& fit, const Sample& sample);

 private:
  Problem curve_;  // the problem's location alone
  Model model_;

  Criterion criterion_;
};

}  // namespace nestim
