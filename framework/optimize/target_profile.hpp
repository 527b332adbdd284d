// The profile of a quantity z that is no variable. It becomes one in the place of one of its
// inputs, the basic variable, which is solved from z(theta) = t at each evaluation: the generalized
// reduced gradient method (Abadie and Carpentier, 1969).
#pragma once

#include <nestim/optimize/local_search.hpp>
#include <nestim/optimize/profile.hpp>

namespace nestim {

// A function of some of the variables, in a coordinate in which 1 is a large change.
class Target {
 public:
  virtual const Indices& inputs() const = 0;
  // With its gradient in the inputs. NaN where it has no value.
  virtual double evaluate(const Vector& theta, Vector& gradient) = 0;
  // Whether that coordinate is a logarithm, and how far a double can follow it.
  virtual bool is_logarithm() const { return false; }
  virtual Interval range() const { return {}; }

 protected:
  ~Target() = default;
};

// The space with the target as a last variable.
Space with_target(Space space, const Target& target);
// The target's Hessian times a move of its inputs.
Vector bend_along(Target& target, const Space& space, const Vector& theta, const Vector& move);

// What a TargetProfile traces, which must stand before the Profile that refers to it. Its last
// variable is t, and the basic variable's own entry is only where the search for its value starts.
class ReducedFunction : public AugmentedFunction {
 public:
  ReducedFunction(ObjectiveFunction& function, Space space, Target& target, const Toolkit& toolkit);

  bool add(const double* theta, nestim_evaluation& total) override;

 protected:
  // An index into the target's inputs.
  void choose_basic(std::size_t input) {
    basic_ = input;
    wasted_steps_ = 0;
    forget();
  }
  // Moves the basic variable until z is t, and gives the gradient of z there and its rounding
  // error.
  std::optional<double> solve_basic(Vector& theta, double t, Vector& slopes);

  Space extended_;  // by t
  Target& target_;
  std::vector<std::uint32_t> places_;  // of its pattern
  LocalSearch search_;

 private:
  std::vector<std::uint32_t> lay_out_pattern();
  void add_hessian(const Quadratic& own, const Vector& follows, nestim_evaluation& total) const;
  void add_bend(const Vector& theta, const Vector& follows, double factor,
                const HessianView& hessian);

  std::size_t basic_ = 0;
  int wasted_steps_ = 0;  // in the solutions for it that have failed
};

class TargetProfile final : private ReducedFunction, public Profile {
 public:
  // All but the space must outlive it. Points have t as a last entry of theta.
  TargetProfile(ObjectiveFunction& function, const Space& space, Target& target,
                const Toolkit& toolkit)
      : ReducedFunction(function, space, target, toolkit),
        Profile(search_.stages(), extended_, space.size()) {}

  std::optional<ProfilePoint> solve(const Vector& start, double t, double tolerance) override;
  double target_at(const Vector& theta) override;
  bool is_logarithmic() const override { return target_.is_logarithm(); }
  std::optional<ProfilePoint> extreme_near(const ProfilePoint& point, double direction) override;

 private:
  std::optional<ProfilePoint> correct(const Space& space, const Vector& start, double t,
                                      double tolerance) override;
  bool depends_on(std::size_t variable) const override {
    return std::ranges::count(target_.inputs(), variable) > 0;
  }
  Indices candidates_for_basic(const Space& space, const Vector& theta);
  void complete(std::optional<ProfilePoint>& point, std::size_t basic);
};

}  // namespace nestim
