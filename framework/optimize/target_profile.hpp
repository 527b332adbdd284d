// The profile of a quantity z that is no variable, and so cannot be held as one. A quadratic
// penalty pulls it instead, towards a centre t that is one more variable:
//
//   function + stiffness (z - t)^2 / 2
//
// Whatever z the minimum has, no point with the same z has a lower function, so it lies exactly on
// the profile of z.
#pragma once

#include <nestim/optimize/local_search.hpp>
#include <nestim/optimize/profile.hpp>

namespace nestim {

// A function of some of the variables, scaled so that its profile has a curvature of about 1 at 0.
class Target {
 public:
  virtual const Indices& inputs() const = 0;
  // With its gradient in the inputs. NaN where it has no value.
  virtual double evaluate(const Vector& theta, Vector& gradient) = 0;

 protected:
  ~Target() = default;
};

// What a TargetProfile traces, which must stand before the Profile that refers to it.
class PenalizedFunction : public AugmentedFunction {
 public:
  PenalizedFunction(ObjectiveFunction& function, Space space, Target& target,
                    const Toolkit& toolkit);

  bool add(const double* theta, nestim_evaluation& total) override;

 protected:
  // z, which far from 0 is the logarithm of the target, and its gradient.
  double measure(const Vector& theta, Vector& gradient);

  Space extended_;  // by the centre
  Target& target_;
  LocalSearch search_;

 private:
  void add_bend(const Vector& theta, double force, MatrixView hessian);
};

class TargetProfile final : private PenalizedFunction, public Profile {
 public:
  // All but the space must outlive it. Points have the centre as a last entry of theta.
  TargetProfile(ObjectiveFunction& function, const Space& space, Target& target,
                const Toolkit& toolkit)
      : PenalizedFunction(function, space, target, toolkit),
        Profile(search_.stages(), extended_, space.size()) {}

  std::optional<ProfilePoint> solve(const Vector& start, double t, double tolerance) override;
  double target_at(const Vector& theta) override;
  bool is_logarithmic() const override { return true; }

  // The value of the Target for which a point has this `target`.
  static double value_of(double target);
};

}  // namespace nestim
