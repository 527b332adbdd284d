#include <algorithm>
#include <cmath>
#include <utility>

#include <nestim/registry/gradient_box.hpp>

namespace nestim {

GradientBox::GradientBox(detail::Extension::Function gradient,
                         std::span<const nestim_variable> variables)
    : variables_(variables), gradient_(std::move(gradient), variables.size()) {}

void GradientBox::add(const double* x, nestim_evaluation& total) {
  const std::size_t size = variables_.size();
  x_.assign(x, x + size);
  gradient_.start_at(x_, centre_);
  for (std::size_t k = 0; k < size; ++k) {
    total.gradient[k] += centre_[k];
    // A point beyond a bound shows that the plan has moved it.
    gradient_.lower[k] = x[k] >= variables_[k].lower ? variables_[k].lower : -infinity;
    gradient_.upper[k] = x[k] <= variables_[k].upper ? variables_[k].upper : +infinity;
  }
  for (std::size_t k = 0; (total.wanted & NESTIM_HESSIAN) && k < size; ++k) {
    find_column(k);
    for (std::size_t i = 0; i < size; ++i) {
      total.hessian[i * size + k] += column_[i] / 2;
      total.hessian[k * size + i] += column_[i] / 2;
    }
  }
}

// A variable's size may say little of its scale, as with an offset or beside the end of a domain.
// So the step is cut for as long as that brings the two sides closer.
void GradientBox::find_column(std::size_t k) {
  constexpr double first_share = 6e-6;  // the cube root of epsilon
  constexpr double least_size = 0.01;   // of its start, for a variable that passes through zero
  constexpr double agreement = 1e-3;    // which leaves about its square in the central difference
  constexpr double cut = 30;
  constexpr int most_cuts = 5;
  const double start = std::abs(variables_[k].start);
  const double width = gradient_.upper[k] - gradient_.lower[k];
  double step =
      std::min(first_share * std::max(std::abs(x_[k]), least_size * (start > 0 ? start : 1)),
               width / (2 * detail::Extension::depth + 1));
  column_.assign(x_.size(), 0);
  if (step == 0) return;
  double least = difference(k, step, column_);
  for (int cuts = 0; cuts < most_cuts && least > agreement; ++cuts) {
    const double disagreement = difference(k, step /= cut, trial_);
    if (disagreement >= least) continue;
    least = disagreement;
    column_.swap(trial_);
  }
}

double GradientBox::difference(std::size_t k, double step, std::vector<double>& column) {
  const double x = x_[k];
  step = (x + step) - x;
  x_[k] = x + step;
  gradient_.at(x_.data(), above_);
  x_[k] = x - step;
  gradient_.at(x_.data(), below_);
  x_[k] = x;
  column.resize(x_.size());
  double rise = 0;
  double bend = 0;
  for (std::size_t i = 0; i < column.size(); ++i) {
    column[i] = (above_[i] - below_[i]) / (2 * step);
    rise += std::abs(above_[i] - below_[i]);
    bend += std::abs((above_[i] - centre_[i]) - (centre_[i] - below_[i]));
  }
  if (!std::isfinite(rise + bend) || step == 0) return infinity;
  return bend == 0 ? 0 : bend / rise;
}

}  // namespace nestim
