// Users' own sd or correlation of centred effects, as the target of a profile.
#pragma once

#include <nestim/model/model.hpp>
#include <nestim/optimize/target_profile.hpp>

namespace nestim {

class SpreadTarget final : public Target {
 public:
  // The model must outlive it. The point and its space set the scale.
  SpreadTarget(const Model& model, std::size_t coefficient, const Space& space, Vector theta);

  const Indices& inputs() const override { return inputs_; }
  double evaluate(const Vector& theta, Vector& gradient) override;
  Interval range() const override;

  double spread_at(double t) const;

 private:
  const Model& model_;
  std::size_t coefficient_;
  bool is_sd_;
  Indices inputs_;
  // An sd is measured in this. A correlation is on Fisher's scale, until it is so near to 1 or -1.
  double unit_;
};

}  // namespace nestim
