// The function that one round of the method of multipliers minimizes.
#pragma once

#include <nestim/optimize/restoration.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

// A problem with its first constraints added to the value, in the form of Powell, Hestenes and
// Rockafellar. The rest are inequalities, and stay constraints.
class PenalizedProblem {
 public:
  enum class Ending { by_itself, strayed, round_spent, all_spent };

  // How far a point is from meeting the constraints, and from those that press on it.
  struct Miss {
    double share = 0;  // of a large change, for the worst
    double cost = 0;   // in the value
  };

  PenalizedProblem(const nestim_objective& problem, std::size_t penalized);
  PenalizedProblem(const PenalizedProblem&) = delete;

  // Takes the weights from the start, and a penalty under which a large change across a constraint
  // costs about what the function could gain by it.
  nestim_status begin(const double* x);
  // The problem for a minimizer. It is stopped after `budget` evaluations, or once its lowest point
  // has a violation beyond `leash`.
  const nestim_objective& round(double tolerance, std::uint64_t budget, double leash);
  Ending ending() const { return ending_; }
  // Of the round's lowest value.
  double noise() const { return noise_; }

  // The next three speak of the point that this was last given.
  nestim_status move_to(const double* x) { return model_.evaluate(x, true); }
  bool is_feasible() const { return model_.are_met(); }
  // The worst, as a share of a large change at the start.
  double violation() const;
  Miss update_multipliers();

  std::span<const double> multipliers() const { return multipliers_; }
  double penalty() const { return penalty_; }
  void raise_penalty(double factor) { penalty_ *= factor; }

 private:
  double stiffness(std::size_t j) const { return penalty_ * weights_[j] * weights_[j]; }
  double force_of(std::size_t j) const;
  nestim_status evaluate(const double* x, nestim_evaluation& total);
  nestim_status add_penalties(const double* x, nestim_evaluation& total);
  void add_derivatives(std::size_t j, nestim_evaluation& total);
  nestim_status pass_on(const double* x, double* values, double* jacobian);
  nestim_status add_hessians(const double* x, const double* multipliers, double* hessian);

  const nestim_objective& problem_;
  nestim_objective view_;
  ConstraintModel model_;
  std::size_t size_, penalized_;
  std::vector<double> weights_, multipliers_, forces_, row_;
  double penalty_ = 0;
  // Of this round.
  std::uint64_t evaluations_ = 0;
  double leash_ = infinity, least_ = infinity, noise_ = 0;
  Ending ending_ = Ending::by_itself;
};

}  // namespace nestim
