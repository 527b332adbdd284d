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
    const std::size_t size = model->coefficient_count;
    gradient_.assign(size, 0);
    hessian_.assign(size * size, 0);
    at_pilot_ = {.size = sizeof(Total),
                 .wanted = NESTIM_GRADIENT | NESTIM_HESSIAN,
                 .gradient = gradient_.data(),
                 .hessian = hessian_.data()};
    knows_pilot_ = model->pilot && add(model->pilot, 1, at_pilot_);
    if (!knows_pilot_) return;
    const double blur = std::visit([](auto& sum) { return sum.squared_blur(); }, sum_);
    const double scale = 2 * (at_pilot_.value + 1e6 * blur) / model.units();
    if (std::isnormal(scale)) scale_ = scale;
  }

  double scale() const { return scale_; }

  // The search starts at the pilot, and needs only about four evaluations in all.
  bool evaluate(const BoundModel& model, const double* theta, Total& total) {
    if (!knows_pilot_ || !std::equal(theta, theta + gradient_.size(), model->pilot))
      return add(theta, 1 / scale_, total);
    total.value += at_pilot_.value / scale_;
    total.rounding += at_pilot_.rounding / scale_;
    for (std::size_t i = 0; total.wanted && i < gradient_.size(); ++i)
      total.gradient[i] += gradient_[i] / scale_;
    for (std::size_t i = 0; (total.wanted & NESTIM_HESSIAN) && i < hessian_.size(); ++i)
      total.hessian[i] += hessian_[i] / scale_;
    return true;
  }

 private:
  bool add(const double* theta, double factor, Total& total) {
    return std::visit([&](auto& sum) { return sum.add(theta, factor, total); }, sum_);
  }

  std::variant<odr::OrthogonalSum<1>, odr::OrthogonalSum<std::dynamic_extent>> sum_;
  double scale_ = 1;
  bool knows_pilot_ = false;
  Total at_pilot_{};
  std::vector<double> gradient_, hessian_;
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::OrthogonalDistance)
