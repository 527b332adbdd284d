#include <algorithm>

#include <nestim/optimize/magnitude.hpp>
#include <nestim/optimize/objective.hpp>

namespace nestim {

double column_norm(const ArrowView& root, std::size_t column) {
  const std::size_t first =
      column < root.banded ? column + 1 - std::min(column + 1, root.width) : 0;
  double sum = 0;
  for (std::size_t i = first; i <= column; ++i) sum += root(i, column) * root(i, column);
  if (is_sound(sum)) return std::sqrt(sum);
  double length = 0;
  for (std::size_t i = first; i <= column; ++i)
    if (root(i, column) != 0) length = std::hypot(length, root(i, column));
  return length;
}

const Quadratic* ObjectiveFunction::evaluate(const Vector& theta, unsigned wanted) {
  if (is_known_ && std::equal(last_theta_.begin(), last_theta_.end(), theta.data()) &&
      (is_finite_ ? last_.covers(wanted) : wanted == last_.filled))
    return is_finite_ ? &last_ : nullptr;

  is_known_ = false;  // should add() throw
  if (last_.size != size_) last_.resize(pattern_, is_least_squares_);
  nestim_evaluation total = last_.start(wanted);
  is_finite_ = add(theta.data(), total) && std::isfinite(total.value) &&
               (!(wanted & NESTIM_GRADIENT) || all_below(last_.gradient, infinity)) &&
               (!(wanted & NESTIM_HESSIAN) || all_below(last_.hessian, infinity));
  last_theta_.assign(theta.data(), theta.data() + size_);
  last_.value = total.value;
  last_.rounding = std::max(total.rounding, 4 * epsilon * std::abs(total.value));
  is_known_ = true;
  return is_finite_ ? &last_ : nullptr;
}

std::optional<double> ObjectiveFunction::next_breakpoint(std::size_t variable, double theta,
                                                         double side) const {
  const std::span all = breakpoints(variable);
  const auto [first, past] = std::ranges::equal_range(all, theta);
  if (side < 0) return first == all.begin() ? std::nullopt : std::optional(first[-1]);
  return past == all.end() ? std::nullopt : std::optional(*past);
}

}  // namespace nestim
