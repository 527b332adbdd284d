#pragma once

#include <optional>
#include <span>

#include <nestim/optimize/quadratic.hpp>
#include <nestim/optimize/solution.hpp>

namespace nestim {

class Constraints;

// A function to minimize, of the first size() entries of a vector theta. It has no current point.
class ObjectiveFunction {
 public:
  // A least-squares function can give its curvature as the QR root of its Jacobian. Both that and
  // the Hessian may have a block-arrow pattern, whose places must outlive it.
  ObjectiveFunction(std::size_t size, bool is_least_squares,
                    std::optional<nestim_pattern> pattern = {})
      : size_(size),
        is_least_squares_(is_least_squares),
        pattern_(pattern.value_or(dense_pattern(size))) {}
  virtual ~ObjectiveFunction() = default;
  ObjectiveFunction(const ObjectiveFunction&) = delete;
  ObjectiveFunction& operator=(const ObjectiveFunction&) = delete;

  // Null where it is not finite. Lasts until the next call; asking again costs nothing.
  const Quadratic* evaluate(const Vector& theta, unsigned wanted);

  // Adds the function to an evaluation. False where it is not finite.
  virtual bool add(const double* theta, nestim_evaluation& total) = 0;

  std::size_t size() const { return size_; }
  bool is_least_squares() const { return is_least_squares_; }
  // How evaluate() packs the Hessian. add() follows its evaluation's, which may be dense instead.
  const nestim_pattern& pattern() const { return pattern_; }
  // Null if it has none. A function that has them has a dense Hessian.
  virtual Constraints* constraints() { return nullptr; }
  // How many terms it sums. A large change of a variable changes it by about so much.
  virtual double terms() const { return 1; }
  // Whether the terms depend on a linear function of this variable and the others that say so.
  virtual bool is_linear(std::size_t /*variable*/) const { return false; }
  // Whether such a variable may meet a bound, so that one step of linear algebra cannot solve it.
  virtual bool is_bounded(std::size_t /*variable*/) const { return false; }
  // Of least squares: whether it is a constant plus terms() / 2 times the logarithm of their sum.
  virtual bool is_concentrated() const { return false; }
  // Sets a variable to its optimum given the others, if that has a closed form.
  virtual bool closed_form(std::size_t /*variable*/, Vector& /*theta*/) { return false; }
  // The values of a variable at which the slope, or the function itself, jumps; ascending.
  virtual std::span<const double> breakpoints(std::size_t /*variable*/) const { return {}; }
  // The nearest of them that lies strictly beyond theta, on the `side` of that sign.
  std::optional<double> next_breakpoint(std::size_t variable, double theta, double side) const;
  // If the slope in a variable jumps within a `share` of this value: the value next to that
  // breakpoint, on its smooth side.
  virtual std::optional<double> breakpoint_near(std::size_t /*variable*/, double /*theta*/,
                                                double /*share*/) const {
    return std::nullopt;
  }

 protected:
  // Call when the function itself has changed.
  void forget() { is_known_ = false; }
  // Only before the first evaluation.
  void set_pattern(const nestim_pattern& pattern) { pattern_ = pattern; }

 private:
  std::size_t size_;
  bool is_least_squares_;
  nestim_pattern pattern_;
  Quadratic last_;
  Vector last_theta_;
  bool is_known_ = false, is_finite_ = false;
};

// Another function with further terms, which keeps its structure but is no sum of squares.
class AugmentedFunction : public ObjectiveFunction {
 public:
  AugmentedFunction(ObjectiveFunction& base, std::size_t size)
      : ObjectiveFunction(size, false), base_(base) {}

  Constraints* constraints() override { return base_.constraints(); }
  double terms() const override { return base_.terms(); }
  bool is_linear(std::size_t variable) const override {
    return variable < base_.size() && base_.is_linear(variable);
  }
  std::span<const double> breakpoints(std::size_t variable) const override {
    return variable < base_.size() ? base_.breakpoints(variable) : std::span<const double>();
  }
  std::optional<double> breakpoint_near(std::size_t variable, double theta,
                                        double share) const override {
    return variable < base_.size() ? base_.breakpoint_near(variable, theta, share) : std::nullopt;
  }

 protected:
  ObjectiveFunction& base() const { return base_; }

 private:
  ObjectiveFunction& base_;
};

}  // namespace nestim
