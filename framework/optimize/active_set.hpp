// The constraints that hold a point, and the quadratic model of the function along them. Each
// fixes one basic variable, which then follows the others. So the tests, steps and covariances of
// an unconstrained function serve as they are: the reduced Hessian method (Nocedal and Wright 2006,
// section 15.3).
#pragma once

#include <nestim/optimize/constraints.hpp>
#include <nestim/sdk/quadratic_program.hpp>

namespace nestim {

class ActiveSet {
 public:
  // The model's first variables are those that may move: these, at the coordinates `u`. The
  // constraints must have slopes, in all the model's variables. False unless they are met.
  bool run(const Quadratic& model, Linearization& constraints, const Space& space,
           std::span<const std::size_t> variables, const double* u);

  // Of the Lagrangian. It does not depend on the basic variables.
  const Quadratic& reduced() const { return reduced_; }
  // The variables that are neither basic nor held by a limit.
  const Indices& free() const { return free_; }
  const Indices& basic() const { return basic_; }
  // The direction of the limit that holds a variable, or 0.
  double limit_holding(std::size_t variable) const { return limits_[variable]; }
  // For each constraint. It is 0 for one that does not hold the point.
  const Vector& multipliers() const { return multipliers_; }

  // The derivative of basic variable number k in each of the model's variables.
  const double* follows(std::size_t k) const { return &tableau_[k * stride_]; }
  // Gives the basic variables their moves. A step also makes up what the constraints still miss.
  void complete_step(double* step) const;
  // The same for the moves that go with a unit move of an outer variable.
  void complete_sensitivity(std::size_t outer, double* moves) const;

 private:
  void find_members(const Quadratic& model, const Linearization& constraints, const Space& space,
                    std::span<const std::size_t> variables, const double* u);
  double least_force(const Quadratic& model, double steepest) const;
  std::pair<std::size_t, std::size_t> greatest_entry(std::size_t first) const;
  void choose_basis(const Linearization& constraints);
  void reduce(const Quadratic& model, Linearization& constraints);
  void project(double* row, std::size_t step) const;

  std::size_t size_ = 0, own_ = 0;
  QuadraticProgram program_;
  Indices members_, basic_, free_;
  Vector sizes_, limits_, multipliers_;
  // A row for each basic variable: its derivatives, its move onto the constraints, and that move's
  // derivative in the value of each member.
  std::vector<double> tableau_;
  std::size_t stride_ = 0;
  std::vector<double> root_, rows_, zeros_, lower_, upper_;
  Quadratic reduced_;
};

}  // namespace nestim
