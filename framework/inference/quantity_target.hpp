// A derived quantity as the target of a profile: on the scale of its link, and a function of theta.
// A quantile of whole numbers is traced as the interpolated one, and its ends are rounded up.
#pragma once

#include <nestim/inference/quantity.hpp>
#include <nestim/optimize/target_profile.hpp>

namespace nestim {

class QuantityTarget final : public Target {
 public:
  // The first three must outlive it. A logarithm is 0 at the `typical` point.
  QuantityTarget(Quantity& quantity, Conditional& conditional, const Model& model,
                 const Estimate& estimate, const Vector& typical);

  const Indices& inputs() const override { return inputs_; }
  double evaluate(const Vector& theta, Vector& gradient) override;
  bool is_logarithm() const override { return !link_.range.is_everything(); }
  Interval range() const override;

  double quantity_at(double t) const;

 private:
  void carry_to_centred(const Vector& theta, Vector& gradient) const;

  Quantity& quantity_;
  Conditional& conditional_;
  const Model& model_;
  Indices inputs_;
  Link link_;
  double centre_ = 0, unit_ = 1;
  std::vector<double> coefficients_;
};

}  // namespace nestim
