// Constraints on a function's variables, and their linear model in the coordinates of a search.
#pragma once

#include <span>
#include <vector>

#include <nestim/optimize/quadratic.hpp>
#include <nestim/optimize/space.hpp>

namespace nestim {

// A constraint counts as met, or as active, within this share of a large change of its variables.
inline constexpr double feasibility_tolerance = 1e-8;

// Each is c(theta) = 0 or c(theta) <= 0, and the equalities come first. It has no current point,
// but the same one again costs little.
class Constraints {
 public:
  virtual std::size_t count() const = 0;
  virtual std::size_t equalities() const = 0;
  // The variables that one depends on.
  virtual std::span<const std::size_t> inputs(std::size_t j) const = 0;
  // With its slope in each input, unless `slopes` is null. NaN where it has no value.
  virtual double evaluate(std::size_t j, const double* theta, double* slopes) = 0;
  virtual double rounding(std::size_t j, const double* theta) = 0;
  // Adds a multiple of its second derivatives in its inputs.
  virtual void add_hessian(std::size_t j, const double* theta, double factor, MatrixView to) = 0;

 protected:
  ~Constraints() = default;
};

// Some of them at one point, in the coordinates u of some variables.
class Linearization {
 public:
  // The constraints come in rising order. Any input that is not among the variables is constant.
  void arrange(Constraints* constraints, Indices chosen, std::span<const std::size_t> variables);
  // The space and the point must last as long as the results are read. False where a constraint is
  // not finite.
  bool evaluate(const Space& space, const Vector& theta, const double* u, bool with_slopes);

  bool empty() const { return chosen_.empty(); }
  std::size_t count() const { return chosen_.size(); }
  std::size_t equalities() const { return equalities_; }
  // Its number among all constraints.
  std::size_t index(std::size_t j) const { return chosen_[j]; }
  double value(std::size_t j) const { return values_[j]; }
  const double* row(std::size_t j) const { return &jacobian_[j * variables_.size()]; }
  // What a large change of all its variables does to it.
  double size(std::size_t j) const { return sizes_[j]; }
  double rounding(std::size_t j) const { return constraints_->rounding(chosen_[j], theta_); }
  bool is_nil(std::size_t j) const;
  bool is_met(std::size_t j) const { return (j >= equalities_ && values_[j] <= 0) || is_nil(j); }
  bool are_met() const;
  // Adds a multiple of one's Hessian in the first so many variables.
  void add_hessian(std::size_t j, double factor, MatrixView to, std::size_t size);

 private:
  Constraints* constraints_ = nullptr;
  Indices chosen_, variables_;
  std::size_t equalities_ = 0;
  // For each input of each constraint in turn; past the last variable where it is constant.
  std::vector<std::size_t> positions_, firsts_;
  const Space* space_ = nullptr;
  const double* theta_ = nullptr;
  std::vector<double> values_, sizes_, jacobian_, slopes_, scratch_;
};

}  // namespace nestim
