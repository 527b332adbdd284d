// Minimizes the summed squared distance from each point to the nearest point of the curve, each
// axis divided by its sigma.
#include <variant>

#include <nestim/sdk/estimator.hpp>

#include "odr/orthogonal_sum.hpp"

namespace nestim {

class OrthogonalDistance {
 public:
  static constexpr auto name = "odr";
  static constexpr auto summary =
      "orthogonal distance regression, for errors in the predictors too";
  static constexpr unsigned flags = NESTIM_NEEDS_PILOT;

  static const char* objection(const BoundModel& model) {
    if (const char* objection = objection_to_regression(model)) return objection;
    return model.is(NESTIM_MODEL_ONE_CELL) ? nullptr
                                           : "it needs one curve for all rows, without 'per'";
  }

  // The scale is twice the variance of the distances at the least-squares fit. Where the curve goes
  // through every point they are rounding error, and no yardstick.
  void bind(const BoundModel& model) {
    if (model->predictor_count != 1 && sum_.index() == 0) sum_.emplace<1>();
    std::visit([&](auto& sum) { sum.bind(model); }, sum_);
    scale_ = 1;
    if (Total total{.size = sizeof total}; model->pilot && evaluate(model, model->pilot, total)) {
      const double blur = std::visit([](auto& sum) { return sum.squared_blur(); }, sum_);
      const double scale = 2 * (total.value + 1e6 * blur) / model.units();
      if (std::isnormal(scale)) scale_ = scale;
    }
  }

  double scale() const { return scale_; }

  bool evaluate(const BoundModel& /*model*/, const double* theta, Total& total) {
    return std::visit([&](auto& sum) { return sum.add(theta, 1 / scale_, total); }, sum_);
  }

 private:
  std::variant<odr::OrthogonalSum<1>, odr::OrthogonalSum<std::dynamic_extent>> sum_;
  double scale_ = 1;
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::OrthogonalDistance)
