// The profile of a quantity z under constraints, where z(theta) = t is simply one more of them.
#pragma once

#include <nestim/optimize/target_profile.hpp>

namespace nestim {

// The function, with t as a last variable and that equality before its own constraints.
class TargetConstraint : public AugmentedFunction, private Constraints {
 public:
  TargetConstraint(ObjectiveFunction& function, Space space, Target& target,
                   const Toolkit& toolkit);
  bool add(const double* theta, nestim_evaluation& total) override;
  Constraints* constraints() override { return this; }

 protected:
  Space extended_;  // by t
  Target& target_;
  Constraints& own_;
  Indices inputs_;
  std::optional<LocalSearch> search_;

 private:
  std::size_t count() const override { return own_.count() + 1; }
  std::size_t equalities() const override { return own_.equalities() + 1; }
  std::span<const std::size_t> inputs(std::size_t j) const override {
    return j == 0 ? std::span<const std::size_t>(inputs_) : own_.inputs(j - 1);
  }
  double evaluate(std::size_t j, const double* theta, double* slopes) override;
  double rounding(std::size_t j, const double* theta) override;
  void add_hessian(std::size_t j, const double* theta, double factor, MatrixView to) override;
};

class ConstrainedTargetProfile final : private TargetConstraint, public Profile {
 public:
  // As for a TargetProfile.
  ConstrainedTargetProfile(ObjectiveFunction& function, const Space& space, Target& target,
                           const Toolkit& toolkit)
      : TargetConstraint(function, space, target, toolkit),
        Profile(search_->stages(), extended_, space.size()) {}

  std::optional<ProfilePoint> solve(const Vector& start, double t, double tolerance) override {
    Vector theta = start;
    theta.resize(extended_.size());
    return Profile::solve(theta, t, tolerance);
  }
  double target_at(const Vector& theta) override {
    Vector slopes;
    return target_.evaluate(theta, slopes);
  }
  bool is_logarithmic() const override { return target_.is_logarithm(); }

 private:
  bool depends_on(std::size_t variable) const override {
    return std::ranges::count(inputs_, variable) > 0;
  }
};

}  // namespace nestim
