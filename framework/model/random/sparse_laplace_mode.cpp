#include <algorithm>
#include <cmath>

#include <nestim/model/random/sparse_laplace.hpp>

namespace nestim {

// A row's deviation in a parameter is the sum of those of its levels.
void SparseLaplace::spread(const Run& run, const std::vector<double>& by_level,
                           std::vector<double>& by_row) const {
  std::ranges::fill(by_row, 0);
  for (std::size_t k = 0; k < variable_of_effect_.size(); ++k) {
    const std::vector<std::uint32_t>& level = precision_.meeting_of_row(k, k);
    const double* const own = &by_level[precision_.effects()[k].first];
    double* const column = &by_row[variable_of_effect_[k] * block_rows];
    for (std::size_t i = 0; i < run.count; ++i) column[i] += own[level[rows_.row[run.first + i]]];
  }
}

void SparseLaplace::collect(const Run& run, std::size_t variable, const double* column,
                            double factor, std::vector<double>& by_level) const {
  for (std::size_t k = 0; column && k < variable_of_effect_.size(); ++k) {
    if (variable_of_effect_[k] != variable) continue;
    const std::vector<std::uint32_t>& level = precision_.meeting_of_row(k, k);
    double* const own = &by_level[precision_.effects()[k].first];
    for (std::size_t i = 0; i < run.count; ++i)
      own[level[rows_.row[run.first + i]]] += factor * column[i];
  }
}

SparseLaplace::Derivatives SparseLaplace::evaluate(const Run& run, std::size_t variables,
                                                   unsigned order) {
  return density_->evaluate(run, deviation_columns_.data(), {variables_.data(), variables}, order);
}

// Takes h, with the rows' slopes and curvature. False where it is not finite.
bool SparseLaplace::visit(const std::vector<double>& u) {
  const ColumnKernels& kernels = *problem_.kernels;
  precision_.times_root(u, deviations_);
  std::ranges::fill(slopes_, 0);
  std::ranges::fill(precision_.curvature(), 0);
  value_ = kernels.sum_product(u.data(), u.data(), nullptr, u.size()) / 2;
  double magnitude = value_ + observations_.summary().units;
  for (const Run& run : rows_.runs) {
    spread(run, deviations_, row_deviations_);
    const Derivatives columns = evaluate(run, random_, 2);
    const double sum = kernels.sum_product(columns[0], nullptr, nullptr, run.count);
    value_ -= sum;
    magnitude += std::abs(sum);
    if (!std::isfinite(value_)) return false;
    for (std::size_t p = 0; p < random_; ++p) collect(run, p, columns[1 + p], -1, slopes_);
    for (std::size_t k = 0; k < variable_of_effect_.size(); ++k) {
      for (std::size_t l = 0; l <= k; ++l) {
        const double* const second =
            columns[second_of(random_, variable_of_effect_[k], variable_of_effect_[l])];
        const std::vector<std::uint32_t>& meeting = precision_.meeting_of_row(k, l);
        double* const sums = &precision_.curvature()[precision_.run_of(k, l)];
        for (std::size_t i = 0; second && i < run.count; ++i)
          sums[meeting[rows_.row[run.first + i]]] -= second[i];
      }
    }
  }
  rounding_ = 32 * epsilon * magnitude;
  return kernels.all_between(slopes_.data(), slopes_.size(), -infinity, infinity);
}

// Away from the mode h need not be convex.
bool SparseLaplace::factor_with_ridge() {
  constexpr int most_ridges = 20;
  constexpr double growth = 8;  // so that they reach 1e17
  has_factor_ = precision_.factor();
  has_ridge_ = !has_factor_;
  for (int tried = 0; !has_factor_ && tried < most_ridges; ++tried)
    has_factor_ = precision_.factor(std::pow(growth, tried));
  return has_factor_;
}

// Gives Newton's decrement: twice the fall that it expects, from subtracting the step.
double SparseLaplace::newton_step() {
  trial_ = u_;
  precision_.add_transposed_root_times(slopes_, trial_);
  step_ = trial_;
  precision_.solve(step_);
  return problem_.kernels->sum_product(step_.data(), trial_.data(), nullptr, step_.size());
}

bool SparseLaplace::descend(double decrement) {
  constexpr int most_halvings = 40;
  constexpr double share = 0.1;  // of the fall that the slope promises
  const double before = value_ + rounding_;
  for (int halvings = 0; halvings < most_halvings; ++halvings) {
    const double length = std::ldexp(1.0, -halvings);
    for (std::size_t i = 0; i < u_.size(); ++i) trial_[i] = u_[i] - length * step_[i];
    if (visit(trial_) &&
        (decrement < noisy_decrement || value_ <= before - share * length * decrement)) {
      u_.swap(trial_);
      return true;
    }
  }
  return false;
}

// Newton's method from the point visited. An earlier factor serves while it gains a digit a step,
// but the last is always that of the mode, since its determinant is part of the answer.
bool SparseLaplace::converge() {
  constexpr int most_steps = 200;
  constexpr double gain = 0.01;
  // The determinant, unlike h, is off by as much as the mode is.
  constexpr double squared_error = 1e-24;  // of each deviation, in its sds
  const double tolerance = squared_error * static_cast<double>(u_.size());
  double previous = 1 / gain;
  bool was_newton = false;
  for (int steps = 0; steps < most_steps; ++steps) {
    decrement_ = has_factor_ ? newton_step() : +infinity;
    const bool is_newton = decrement_ <= tolerance || !(decrement_ < gain * previous);
    if (is_newton) {
      if (!factor_with_ridge()) return false;
      decrement_ = newton_step();
      const bool has_stalled =
          was_newton && decrement_ < noisy_decrement && decrement_ > previous / 2;
      if (decrement_ <= tolerance || has_stalled) return !has_ridge_;
    }
    if (!descend(decrement_)) return false;
    previous = std::min(decrement_, 1 / gain);
    was_newton = is_newton;
  }
  return false;
}

// It starts from the last mode; or, unless that is known to be near, from 0 if h is lower there.
bool SparseLaplace::find_mode(const double* phi, bool is_near) {
  density_->set(phi);
  set_root(phi);
  std::ranges::fill(trial_, 0);
  const double at_zero = !is_near && visit(trial_) ? value_ : +infinity;
  if (visit(u_) && value_ < at_zero && converge()) return true;
  std::ranges::fill(u_, 0);
  has_factor_ = false;
  return !is_near && visit(u_) && converge();
}

}  // namespace nestim
