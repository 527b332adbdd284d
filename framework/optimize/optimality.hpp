// What the derivatives at a point say of it, whatever brought the search there.
#pragma once

#include <nestim/optimize/nesting.hpp>

namespace nestim {

// The value does not exist if some level's function is not finite, or a constraint is not met.
struct Optimality : Solution {
  struct Active {
    std::size_t variable;
    double direction;  // of the limit that holds it
  };

  bool is_tested() const { return !step.empty(); }
  bool is_stationary() const { return gain < std::max(negligible_gain, rounding); }
  bool is_minimum() const { return is_definite && is_stationary(); }
  // The first-order conditions alone.
  bool is_level() const {
    return is_stationary() && free_slope < std::max(negligible_gain, rounding);
  }
  // Whether a large change of some variable would cost a negligible amount.
  bool is_flat() const { return least_bend < negligible_gain; }

  SmallVector<Active, 2> active;
  Vector multipliers;  // of the constraints: 0 for one that does not hold the point
  Indices dependent;   // no positive curvature is left to them
  // The Newton step in u over the other variables, and its gain. A dependent one has a unit step
  // downhill.
  Vector step;
  double gain = not_a_number;
  double free_slope = 0;         // the steepest of a dependent variable, over a large change
  double least_bend = infinity;  // the least curvature over a large change of one variable
  std::size_t flattest = 0;      // the variable that has it
  std::size_t loosest = 0;       // the variable along which the point is least well pinned down
  bool is_definite = false;
  // The quadratic model alone vouches for a minimum, at which only bounds are active. On the way to
  // an optimum at infinity the gain vanishes too, but the step does not; on a ridge a pivot is lost
  // in rounding.
  bool is_certified = false;
};

class OptimalityTest {
 public:
  // Each level of `stages` is tested on its own function.
  explicit OptimalityTest(Nesting& stages) : stages_(stages) {}

  Optimality operator()(const Space& space, const Vector& theta);

  // Whether the last test was of this point, with the same variables held.
  bool was_of(const Space& space, const Vector& theta) const;
  // The rest are of the outermost level, at the last point tested.
  const SchurComplement& factor() const { return schur_; }
  // Null without constraints. Its basic variables are not in the factor.
  const ActiveSet* active_set() const { return active_set_; }
  std::size_t variable_at(std::size_t position) const { return variables_[position]; }
  double slope_at(std::size_t position) const { return slopes_[position]; }  // d theta / d u
  // In u, by variable. It is 0 for one that the factor has not kept.
  Vector variances() const;
  // The variables that move with one along the direction of least curvature.
  std::vector<std::size_t> moving_with(std::size_t variable) const;

 private:
  bool test_level(const Space& space, std::size_t index, Optimality& result);
  void find_active(const Space& space, Optimality& result);
  bool find_constraints(const Space& space, std::size_t index, Optimality& result);
  void weigh_pivots(const Space& space, Optimality& result);
  void conclude(const Space& space, Optimality& result) const;

  Nesting& stages_;
  const Quadratic* model_ = nullptr;
  const ActiveSet* active_set_ = nullptr;
  Indices variables_;
  Vector theta_;
  SchurComplement schur_;
  Indices free_;
  Vector u_, slopes_, solution_;  // the first by variable
  bool may_be_ridge_ = false;
};

}  // namespace nestim
