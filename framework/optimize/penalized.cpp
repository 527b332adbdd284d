#include <algorithm>
#include <cmath>

#include <nestim/optimize/penalized.hpp>
#include <nestim/sdk/dense.hpp>

namespace nestim {

PenalizedProblem::PenalizedProblem(const nestim_objective& problem, std::size_t penalized)
    : problem_(problem),
      view_(problem),
      model_(problem),
      size_(problem.dimension),
      penalized_(penalized),
      weights_(penalized, 1),
      multipliers_(model_.count()),
      forces_(model_.count()),
      row_(size_ + 1) {
  view_.context = this;
  view_.flags &= ~std::uint32_t{NESTIM_HALF_SQUARES};
  view_.equality_count = 0;
  view_.inequality_count = static_cast<std::uint32_t>(model_.count() - penalized_);
  view_.evaluate = [](void* self, const double* x, nestim_evaluation* total) {
    return static_cast<PenalizedProblem*>(self)->evaluate(x, *total);
  };
  view_.constraints = [](void* self, const double* x, double* values, double* jacobian) {
    return static_cast<PenalizedProblem*>(self)->pass_on(x, values, jacobian);
  };
  view_.add_constraint_hessians = [](void* self, const double* x, const double* own, double* to) {
    return static_cast<PenalizedProblem*>(self)->add_hessians(x, own, to);
  };
}

nestim_status PenalizedProblem::begin(const double* x) {
  std::vector<double> gradient(size_);
  nestim_evaluation start{
      .size = sizeof start, .wanted = NESTIM_GRADIENT, .gradient = gradient.data()};
  const nestim_status status = problem_.evaluate(problem_.context, x, &start);
  if (status == NESTIM_FAILED || status == NESTIM_STOP) return status;
  double gain = 0;
  for (std::size_t i = 0; status == NESTIM_OK && i < size_; ++i)
    gain += std::abs(gradient[i]) * std::max(1.0, std::abs(x[i]));
  penalty_ = std::max(gain, 1.0);

  const nestim_status of_constraints = move_to(x);
  for (std::size_t j = 0; of_constraints == NESTIM_OK && j < penalized_; ++j)
    if (const double size = std::max(model_.size(j), std::abs(model_.value(j))); size > 0)
      weights_[j] = 1 / size;
  return of_constraints == NESTIM_OK ? status : of_constraints;
}

const nestim_objective& PenalizedProblem::round(double tolerance, std::uint64_t budget,
                                                double leash) {
  view_.tolerance = tolerance;
  view_.max_evaluations = budget;
  leash_ = leash;
  evaluations_ = 0;
  least_ = infinity;
  ending_ = Ending::by_itself;
  return view_;
}

double PenalizedProblem::violation() const {
  double worst = 0;
  for (std::size_t j = 0; j < penalized_; ++j)
    worst = std::max(worst, weights_[j] * model_.excess(j));
  return worst;
}

PenalizedProblem::Miss PenalizedProblem::update_multipliers() {
  Miss miss;
  for (std::size_t j = 0; j < penalized_; ++j) {
    const double force = force_of(j);
    const double gap =
        force != 0 ? std::abs(model_.value(j)) : std::abs(multipliers_[j]) / stiffness(j);
    if (gap > 0) miss.share = std::max(miss.share, gap / model_.size(j));
    miss.cost += stiffness(j) * gap * gap / 2;
    multipliers_[j] = force;
  }
  return miss;
}

double PenalizedProblem::force_of(std::size_t j) const {
  const double force = multipliers_[j] + stiffness(j) * model_.value(j);
  return model_.is_equality(j) ? force : std::max(force, 0.0);
}

nestim_status PenalizedProblem::evaluate(const double* x, nestim_evaluation& total) {
  if (ending_ == Ending::by_itself && evaluations_++ == view_.max_evaluations)
    ending_ = Ending::round_spent;
  if (ending_ != Ending::by_itself) return NESTIM_STOP;
  nestim_status status = problem_.evaluate(problem_.context, x, &total);
  if (status == NESTIM_OK) status = add_penalties(x, total);
  if (status == NESTIM_STOP || status == NESTIM_FAILED) ending_ = Ending::all_spent;
  if (status != NESTIM_OK || total.value >= least_) return status;
  least_ = total.value;
  noise_ = total.rounding;
  if (violation() > leash_) ending_ = Ending::strayed;
  return status;
}

nestim_status PenalizedProblem::add_penalties(const double* x, nestim_evaluation& total) {
  if (const nestim_status status = model_.evaluate(x, total.wanted != 0); status != NESTIM_OK)
    return status;
  std::ranges::fill(forces_, 0);
  for (std::size_t j = 0; j < penalized_; ++j) {
    const double force = forces_[j] = force_of(j);
    const bool presses = force != 0 || model_.is_equality(j);
    total.value += presses ? model_.value(j) * (multipliers_[j] + force) / 2
                           : -multipliers_[j] * multipliers_[j] / (2 * stiffness(j));
    total.rounding += epsilon * std::abs(force) * (1 / weights_[j] + std::abs(model_.value(j)));
    if (presses && total.wanted) add_derivatives(j, total);
  }
  if (!std::isfinite(total.value +
                     0 * dot(total.gradient, total.gradient, total.wanted ? size_ : 0)))
    return NESTIM_INFEASIBLE;
  if (!(total.wanted & NESTIM_HESSIAN)) return NESTIM_OK;
  return problem_.add_constraint_hessians(problem_.context, x, forces_.data(), total.hessian);
}

// In least squares, a penalty is one more residual.
void PenalizedProblem::add_derivatives(std::size_t j, nestim_evaluation& total) {
  const double* const slopes = model_.row(j);
  for (std::size_t i = 0; i < size_; ++i) total.gradient[i] += forces_[j] * slopes[i];
  if (total.wanted & NESTIM_ROOT) {
    const double weight = std::sqrt(stiffness(j));
    for (std::size_t i = 0; i < size_; ++i) row_[i] = weight * slopes[i];
    row_[size_] = forces_[j] / weight;
    fold_row({total.root, size_ + 1}, size_, row_.data());
  } else if (total.wanted & NESTIM_HESSIAN) {
    for (std::size_t i = 0; i < size_; ++i)
      for (std::size_t k = 0; k < size_; ++k)
        total.hessian[i * size_ + k] += stiffness(j) * slopes[i] * slopes[k];
  }
}

nestim_status PenalizedProblem::pass_on(const double* x, double* values, double* jacobian) {
  const nestim_status status = model_.evaluate(x, jacobian != nullptr);
  for (std::size_t j = 0; j < view_.inequality_count; ++j) {
    values[j] = model_.value(penalized_ + j);
    if (jacobian) std::copy_n(model_.row(penalized_ + j), size_, jacobian + j * size_);
  }
  return status;
}

nestim_status PenalizedProblem::add_hessians(const double* x, const double* multipliers,
                                             double* hessian) {
  std::ranges::fill(forces_, 0);
  std::copy_n(multipliers, view_.inequality_count, forces_.data() + penalized_);
  return problem_.add_constraint_hessians(problem_.context, x, forces_.data(), hessian);
}

}  // namespace nestim
