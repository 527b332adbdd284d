// Sequential quadratic programming on the exact Hessian of the Lagrangian, in a trust region that
// is a box. Constraints that cannot be met within it are relaxed as by Byrd and Omojokun, and a
// step that their curvature spoils gets a second-order correction. Nocedal and Wright (2006),
// "Numerical Optimization", chapter 18.
#include <algorithm>
#include <cmath>
#include <vector>

#include <nestim/sdk/arrow.hpp>
#include <nestim/sdk/minimizer.hpp>
#include <nestim/sdk/quadratic_program.hpp>

namespace nestim {
namespace {

struct Iterate : Trial {
  explicit Iterate(std::size_t size) : Trial(size, NESTIM_GRADIENT | NESTIM_HESSIAN) {}

  std::vector<double> values, jacobian;  // of the constraints
};

class Sqp {
 public:
  static constexpr auto name = "sqp";
  static constexpr auto summary = "Sequential quadratic programming on the exact Hessian";
  static constexpr unsigned needs = NESTIM_GRADIENT | NESTIM_HESSIAN;
  static constexpr unsigned takes = NESTIM_TAKES_EQUALITIES | NESTIM_TAKES_INEQUALITIES;

  explicit Sqp(const MinimizerSetup& setup)
      : size_(setup.dimension), here_(size_), there_(size_), factor_(size_ * (size_ + 1)) {
    for (auto* each : {&sizes_, &lower_, &upper_, &step_}) each->resize(size_);
  }

  Claim minimize(Objective& objective, std::span<double> x) {
    objective_ = &objective;
    count_ = objective.constraint_count();
    for (auto* each : {&here_.values, &there_.values, &targets_, &lengths_}) each->resize(count_);
    for (auto* each : {&here_.jacobian, &there_.jacobian}) each->resize(count_ * size_);
    multipliers_.assign(count_ + size_, 0);
    radius_ = 1;
    penalty_ = 0;
    std::ranges::copy(x, here_.x.begin());
    if (!evaluate(here_)) return bad_start;
    const Claim claim = iterate();
    std::ranges::copy(here_.x, x.begin());
    return claim;
  }

 private:
  static constexpr Claim arrived{true, "no further gain is predicted"};
  static constexpr Claim stalled{false, "no step, however short, made progress"};
  static constexpr Claim conflict{false, "no step brings the constraints nearer to being met"};

  Claim iterate() {
    constexpr double least_radius = 1e-14;
    constexpr double slight_progress = 1e-7;  // as a share of the violation
    int steps_in_noise = 0;
    measure();
    while (!objective_->stopped()) {
      if (radius_ < least_radius || !propose()) return stalled;
      const double violation = violation_after(here_, nullptr);
      const double progress = violation - violation_after(here_, step_.data());
      const double gain = predicted_gain();
      if (is_relaxed_ && !is_feasible() && progress < slight_progress * violation) return conflict;
      if (is_feasible() && is_tight()) {
        const bool is_slight = gain + forced_loss() <= objective_->tolerance();
        if (is_slight || (gain + forced_loss() < here_.noise() && ++steps_in_noise > 1))
          return is_damped_ ? stalled : arrived;
      }
      update_penalty(gain, progress);
      try_step(violation, gain + penalty_ * progress);
    }
    return budget_spent;
  }

  bool evaluate(Iterate& point) {
    return objective_->constraints(point.x.data(), point.values.data(), point.jacobian.data()) &&
           objective_->evaluate(point);
  }
  double* row(std::size_t j) { return &here_.jacobian[j * size_]; }
  bool is_equality(std::size_t j) const { return j < objective_->equalities(); }
  double excess(std::size_t j, double value) const {
    return is_equality(j) ? value : std::max(value, 0.0);
  }

  // What a large change is here, of each variable and each constraint.
  void measure() {
    for (std::size_t i = 0; i < size_; ++i) sizes_[i] = std::max(1.0, std::abs(here_.x[i]));
    for (std::size_t j = 0; j < count_; ++j) {
      lengths_[j] = 0;
      for (std::size_t i = 0; i < size_; ++i) lengths_[j] += std::abs(row(j)[i]) * sizes_[i];
    }
  }

  // Of the constraints as linearized at a point.
  double violation_after(const Iterate& point, const double* step) const {
    double sum = 0;
    for (std::size_t j = 0; j < count_; ++j) {
      const double moved = step ? dot(&point.jacobian[j * size_], step, size_) : 0;
      const double over = excess(j, point.values[j] + moved);
      sum += over * over;
    }
    return std::sqrt(sum);
  }
  bool is_nil(std::size_t j, double value) const {
    return std::abs(value) <= objective_->constraint_tolerance() * lengths_[j];
  }
  bool is_feasible() const {
    for (std::size_t j = 0; j < count_; ++j)
      if (!is_nil(j, excess(j, here_.values[j]))) return false;
    return true;
  }
  // Whether the point is on all that holds the step.
  bool is_tight() const {
    for (std::size_t j = 0; j < count_; ++j)
      if (forces_[j] != 0 && !is_nil(j, here_.values[j])) return false;
    for (std::size_t i = 0; i < size_; ++i)
      if (forces_[count_ + i] != 0 && step_[i] != 0) return false;
    return true;
  }
  // What it costs to make up the last digits of the constraints.
  double forced_loss() const { return dot(forces_.data(), here_.values.data(), count_); }

  double predicted_gain() {
    return -dot(here_.gradient.data(), step_.data(), size_) -
           quadratic_form(ArrowView(here_.hessian.data(), dense_pattern(size_)), step_) / 2;
  }

  void lay_box(double radius) {
    for (std::size_t i = 0; i < size_; ++i) {
      lower_[i] = std::max(objective_->lower(i) - here_.x[i], -radius * sizes_[i]);
      upper_[i] = std::min(objective_->upper(i) - here_.x[i], radius * sizes_[i]);
    }
  }
  MatrixView root() { return {factor_.data(), size_ + 1}; }
  bool solve(std::size_t equalities) {
    return program_.solve(root(),
                          {{here_.jacobian.data(), size_}, targets_, equalities, lower_, upper_});
  }
  // Adds weight (value + row step)^2 / 2 to the model in root().
  void add_square(std::size_t j, double value, double weight) {
    for (std::size_t i = 0; i < size_; ++i) {
      const double factor = weight * row(j)[i];
      if (factor == 0) continue;
      for (std::size_t k = i; k < size_; ++k) root()(i, k) += factor * row(j)[k];
      root()(i, size_) += factor * value;
    }
  }

  bool propose() {
    targets_ = here_.values;
    lay_box(radius_);
    if (!factor()) return false;
    is_relaxed_ = !solve(objective_->equalities());
    if (is_relaxed_ && !relax()) return false;
    // A relaxed problem may have no room but for the step that defined it.
    const bool is_solved = !is_relaxed_ || (factor() && solve(objective_->equalities()));
    if (is_solved) std::ranges::copy(program_.x(), step_.begin());
    forces_.assign(program_.multipliers().begin(), program_.multipliers().end());
    // The forces of a relaxed problem say how hard it is, and nothing of the solution.
    if (is_relaxed_) std::ranges::fill(forces_, 0);
    for (std::size_t i = 0; i < size_; ++i) {
      if (std::abs(step_[i]) < radius_ * sizes_[i]) continue;
      is_damped_ = true;
      forces_[count_ + i] = 0;
    }
    return true;
  }

  // Asks of the constraints only what a least-squares step within the box can give.
  bool relax() {
    constexpr double share_of_box = 0.8;
    constexpr double damping = 1e-8;  // of a column's square: it only picks the shortest step
    std::ranges::fill(factor_, 0);
    double greatest = 0;
    for (std::size_t j = 0; j < count_; ++j) {
      if (!is_equality(j) && here_.values[j] <= 0) continue;
      add_square(j, here_.values[j], 1);
      greatest = std::max(greatest, lengths_[j]);
      targets_[j] = -infinity;
    }
    for (std::size_t i = 0; i < size_; ++i)
      root()(i, i) += damping * std::pow(greatest / sizes_[i], 2);
    lay_box(share_of_box * radius_);
    if (!cholesky(root(), size_, size_ + 1) || !solve(0)) return false;
    std::ranges::copy(program_.x(), step_.begin());
    for (std::size_t j = 0; j < count_; ++j)
      targets_[j] = here_.values[j] - excess(j, here_.values[j] + dot(row(j), step_.data(), size_));
    lay_box(radius_);
    return true;
  }

  // Makes the model convex. Curvature across the constraints that held the last step leaves this
  // one as it is if they hold it too, so that is tried before any damping.
  bool factor() {
    constexpr int most_attempts = 40;
    double slope = 0;
    double bend = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      slope = std::max(slope, std::abs(here_.gradient[i]) * sizes_[i]);
      for (std::size_t k = 0; k <= i; ++k)
        bend = std::max(bend, std::abs(here_.hessian[i * size_ + k]) * sizes_[i] * sizes_[k]);
    }
    if (slope + bend == 0) slope = 1;
    const double stiffest = 100 * (slope + bend);
    is_damped_ = false;
    if (factor_with(slope, 0, slope) || factor_with(stiffest, 0, slope)) return true;
    is_damped_ = true;
    double damping = std::max(1e-2 * slope / radius_, 1e-8 * bend);
    for (int attempt = 0; attempt < most_attempts; ++attempt, damping *= 5)
      if (factor_with(slope + 10 * damping, damping, 0)) return true;
    return false;
  }

  // A pivot far below `slope` would send the program's first step so far that it loses the digits
  // of its last.
  bool factor_with(double stiffness, double damping, double slope) {
    constexpr double least_pivot = 1e-9;
    for (std::size_t i = 0; i < size_; ++i) {
      std::copy_n(&here_.hessian[i * size_], size_, root().row(i));
      const double force = multipliers_[count_ + i];
      root()(i, i) += (damping + (force != 0 ? stiffness : 0)) / (sizes_[i] * sizes_[i]);
      root()(i, size_) = here_.gradient[i];
    }
    for (std::size_t j = 0; j < count_; ++j)
      if ((is_equality(j) || multipliers_[j] != 0) && lengths_[j] > 0)
        add_square(j, targets_[j], stiffness / (lengths_[j] * lengths_[j]));
    if (!cholesky(root(), size_, size_ + 1)) return false;
    for (std::size_t i = 0; i < size_; ++i)
      if (std::pow(root()(i, i) * sizes_[i], 2) < least_pivot * slope) return false;
    return true;
  }

  // The merit is the value plus this penalty times the violation. It must outweigh the multipliers
  // and make the step a gain, but falls again, or one early excess would slow every later step.
  void update_penalty(double gain, double progress) {
    constexpr double margin = 1.5;
    double needed = margin * std::sqrt(dot(forces_.data(), forces_.data(), count_));
    if (progress > 0)
      needed = std::max(needed, margin * std::abs(gain) / progress * (is_relaxed_ || gain < 0));
    penalty_ = std::max(needed, (penalty_ + needed) / 2);
    if (penalty_ == 0 && gain <= 0) penalty_ = 1;
  }

  void place_trial(std::span<const double> step) {
    for (std::size_t i = 0; i < size_; ++i) {
      const double x = here_.x[i];
      there_.x[i] = step[i] == objective_->lower(i) - x   ? objective_->lower(i)
                    : step[i] == objective_->upper(i) - x ? objective_->upper(i)
                                                          : objective_->clamp(i, x + step[i]);
    }
  }

  void try_step(double violation, double expected) {
    double noise = here_.noise();
    for (const double length : lengths_) noise += penalty_ * epsilon * length;
    const auto ratio_of = [&](std::span<const double> step) {
      place_trial(step);
      if (!evaluate(there_)) return -infinity;
      const double fall =
          here_.value - there_.value + penalty_ * (violation - violation_after(there_, nullptr));
      return (fall + noise) / std::max(expected, noise);
    };
    double ratio = ratio_of(step_);
    if (ratio < 0.25 && ratio > -infinity && !is_relaxed_ && count_ > 0) {
      for (std::size_t j = 0; j < count_; ++j)
        targets_[j] = there_.values[j] - dot(row(j), step_.data(), size_);
      if (targets_ != here_.values && solve(objective_->equalities()))
        ratio = ratio_of(program_.x());
    }

    double length = 0;
    for (std::size_t i = 0; i < size_; ++i)
      length = std::max(length, std::abs(step_[i]) / sizes_[i]);
    if (ratio > 0.7) radius_ = std::max(radius_, 2 * length);
    if (!(ratio > 0.1)) radius_ = (ratio > 0 ? 0.5 : 0.3) * length;
    if (!(ratio > 1e-4)) return;
    std::swap(here_, there_);
    multipliers_ = forces_;
    objective_->add_constraint_hessians(here_.x.data(), multipliers_.data(), here_.hessian.data());
    measure();
  }

  std::size_t size_, count_ = 0;
  Objective* objective_ = nullptr;
  Iterate here_, there_;  // the Hessian of the first is the Lagrangian's
  QuadraticProgram program_;
  std::vector<double> factor_, sizes_, lengths_, lower_, upper_, step_, targets_;
  std::vector<double> multipliers_, forces_;  // of the last step taken, and of the one proposed
  double radius_ = 1, penalty_ = 0;
  bool is_relaxed_ = false, is_damped_ = false;
};

}  // namespace
}  // namespace nestim

NESTIM_MINIMIZER(nestim::Sqp)
