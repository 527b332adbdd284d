#include <algorithm>
#include <cmath>

#include <nestim/optimize/augmented_lagrangian.hpp>
#include <nestim/optimize/quadratic.hpp>
#include <nestim/optimize/solution.hpp>

namespace nestim {
namespace {

class AugmentedLagrangian {
 public:
  AugmentedLagrangian(const Minimizer& minimizer, const nestim_objective& problem)
      : minimizer_(minimizer),
        problem_(problem),
        view_(problem),
        size_(problem.dimension),
        count_(problem.equality_count + problem.inequality_count),
        penalized_(minimizer.takes(NESTIM_TAKES_INEQUALITIES) ? problem.equality_count : count_),
        values_(count_),
        multipliers_(count_),
        forces_(count_),
        jacobian_(count_ * size_),
        row_(size_ + 1) {
    view_.context = this;
    view_.flags &= ~std::uint32_t{NESTIM_HALF_SQUARES};
    view_.equality_count = 0;
    view_.inequality_count = static_cast<std::uint32_t>(count_ - penalized_);
    view_.evaluate = [](void* self, const double* x, nestim_evaluation* total) {
      return static_cast<AugmentedLagrangian*>(self)->evaluate(x, *total);
    };
    view_.constraints = [](void* self, const double* x, double* values, double* jacobian) {
      return static_cast<AugmentedLagrangian*>(self)->pass_on(x, values, jacobian);
    };
    view_.add_constraint_hessians = [](void* self, const double* x, const double* own, double* to) {
      return static_cast<AugmentedLagrangian*>(self)->add_hessians(x, own, to);
    };
  }

  nestim_status run(void* instance, double* x, nestim_claim& claim) {
    constexpr int most_rounds = 40;
    constexpr double due_progress = 0.1, growth = 10;
    constexpr double most_growth = 1e16;  // beyond, the function is lost beside the penalty
    // A global search takes all that it is given.
    constexpr std::uint64_t rounds_of_global_search = 10;
    if (const nestim_status status = choose_penalty(x); status != NESTIM_OK) return status;
    const double most_penalty = most_growth * penalty_;
    if (minimizer_.needs(NESTIM_NEEDS_BOX))
      view_.max_evaluations = problem_.max_evaluations / rounds_of_global_search + 1;

    double last_miss = infinity;
    for (int round = 0; round < most_rounds && penalty_ < most_penalty; ++round) {
      evaluations_ = 0;
      nestim_status status = minimizer_.plugin->minimize(instance, &view_, x, &claim);
      if (is_spent_ && round > 0 && status != NESTIM_FAILED) return NESTIM_OK;
      if (status == NESTIM_OK) status = linearize(x, true);
      if (status != NESTIM_OK || is_spent_) return status;
      const double miss = update_multipliers(x);
      if (miss <= problem_.constraint_tolerance) return NESTIM_OK;
      if (miss > due_progress * last_miss) penalty_ *= growth;
      last_miss = miss;
    }
    claim.success = 0;
    claim.reason = "no penalty brought it onto the constraints";
    return NESTIM_OK;
  }

 private:
  nestim_status linearize(const double* x, bool with_slopes) {
    return problem_.constraints(problem_.context, x, values_.data(),
                                with_slopes ? jacobian_.data() : nullptr);
  }
  const double* row(std::size_t j) const { return &jacobian_[j * size_]; }

  // So that a large change across a constraint outweighs what the function could gain by it.
  nestim_status choose_penalty(const double* x) {
    constexpr double weight = 10;
    Vector gradient(size_);
    nestim_evaluation start{
        .size = sizeof start, .wanted = NESTIM_GRADIENT, .gradient = gradient.data()};
    const nestim_status status = problem_.evaluate(problem_.context, x, &start);
    const double slope = std::sqrt(dot(gradient.data(), gradient.data(), size_));
    penalty_ = weight * std::max(slope, 1.0);
    return status == NESTIM_INFEASIBLE ? NESTIM_OK : status;
  }

  // Gives how far the point is from meeting the constraints, and from those that press on it.
  double update_multipliers(const double* x) {
    double worst = 0;
    for (std::size_t j = 0; j < penalized_; ++j) {
      const double force = force_of(j);
      double size = 0;
      for (std::size_t i = 0; i < size_; ++i)
        size += std::abs(row(j)[i]) * std::max(1.0, std::abs(x[i]));
      if (force != multipliers_[j])
        worst = std::max(worst, std::abs(force - multipliers_[j]) / (penalty_ * size));
      multipliers_[j] = force;
    }
    return worst;
  }

  double force_of(std::size_t j) const {
    const double force = multipliers_[j] + penalty_ * values_[j];
    return j < problem_.equality_count ? force : std::max(force, 0.0);
  }

  nestim_status evaluate(const double* x, nestim_evaluation& total) {
    if (evaluations_++ >= view_.max_evaluations && view_.max_evaluations < problem_.max_evaluations)
      return NESTIM_STOP;
    nestim_status status = problem_.evaluate(problem_.context, x, &total);
    is_spent_ |= status == NESTIM_STOP;
    if (status == NESTIM_OK) status = linearize(x, total.wanted != 0);
    if (status != NESTIM_OK) return status;

    std::ranges::fill(forces_, 0);
    for (std::size_t j = 0; j < penalized_; ++j) {
      const double force = forces_[j] = force_of(j);
      const bool presses = force != 0 || j < problem_.equality_count;
      total.value += presses ? values_[j] * (multipliers_[j] + force) / 2
                             : -multipliers_[j] * multipliers_[j] / (2 * penalty_);
      total.rounding += 4 * epsilon * std::abs(force) * (1 + std::abs(values_[j]));
      if (presses && total.wanted) add_derivatives(j, total);
    }
    if (!std::isfinite(total.value)) return NESTIM_INFEASIBLE;
    if (!(total.wanted & NESTIM_HESSIAN)) return NESTIM_OK;
    return problem_.add_constraint_hessians(problem_.context, x, forces_.data(), total.hessian);
  }

  void add_derivatives(std::size_t j, nestim_evaluation& total) {
    for (std::size_t i = 0; i < size_; ++i) total.gradient[i] += forces_[j] * row(j)[i];
    if (total.wanted & NESTIM_ROOT) {
      const double weight = std::sqrt(penalty_);
      for (std::size_t i = 0; i < size_; ++i) row_[i] = weight * row(j)[i];
      row_[size_] = forces_[j] / weight;
      fold_row({total.root, size_ + 1}, size_, row_.data());
    } else if (total.wanted & NESTIM_HESSIAN) {
      for (std::size_t i = 0; i < size_; ++i)
        for (std::size_t k = 0; k < size_; ++k)
          total.hessian[i * size_ + k] += penalty_ * row(j)[i] * row(j)[k];
    }
  }

  nestim_status pass_on(const double* x, double* values, double* jacobian) {
    const nestim_status status = linearize(x, jacobian != nullptr);
    std::copy_n(values_.data() + penalized_, view_.inequality_count, values);
    if (jacobian)
      std::copy_n(jacobian_.data() + penalized_ * size_, view_.inequality_count * size_, jacobian);
    return status;
  }

  nestim_status add_hessians(const double* x, const double* multipliers, double* hessian) {
    std::ranges::fill(forces_, 0);
    std::copy_n(multipliers, view_.inequality_count, forces_.data() + penalized_);
    return problem_.add_constraint_hessians(problem_.context, x, forces_.data(), hessian);
  }

  const Minimizer& minimizer_;
  const nestim_objective& problem_;
  nestim_objective view_;
  std::size_t size_, count_, penalized_;
  std::vector<double> values_, multipliers_, forces_, jacobian_, row_;
  double penalty_ = 0;
  std::uint64_t evaluations_ = 0;  // of this round
  bool is_spent_ = false;
};

}  // namespace

bool needs_augmented_lagrangian(const Minimizer& minimizer, const nestim_objective& problem) {
  return (problem.equality_count > 0 && !minimizer.takes(NESTIM_TAKES_EQUALITIES)) ||
         (problem.inequality_count > 0 && !minimizer.takes(NESTIM_TAKES_INEQUALITIES));
}

nestim_status minimize_augmented(const Minimizer& minimizer, void* instance,
                                 const nestim_objective& problem, double* x, nestim_claim& claim) {
  return AugmentedLagrangian(minimizer, problem).run(instance, x, claim);
}

}  // namespace nestim
