#include <algorithm>
#include <cmath>

#include <nestim/optimize/constraints.hpp>

namespace nestim {

void Linearization::arrange(Constraints* constraints, Indices chosen,
                            std::span<const std::size_t> variables) {
  constraints_ = constraints;
  chosen_ = std::move(chosen);
  if (empty()) return;
  variables_.assign(variables.begin(), variables.end());
  equalities_ = 0;
  positions_.clear();
  firsts_.clear();
  std::size_t most_inputs = 0;
  for (const std::size_t j : chosen_) {
    equalities_ += j < constraints->equalities() ? 1 : 0;
    firsts_.push_back(positions_.size());
    most_inputs = std::max(most_inputs, constraints->inputs(j).size());
    for (const std::size_t input : constraints->inputs(j))
      positions_.push_back(std::ranges::find(variables, input) - variables.begin());
  }
  firsts_.push_back(positions_.size());
  values_.resize(count());
  sizes_.resize(count());
  jacobian_.assign(count() * variables.size() + 1, 0);
  slopes_.resize(variables.size());
  scratch_.resize(most_inputs * most_inputs + 1);
}

bool Linearization::evaluate(const Space& space, const Vector& theta, const double* u,
                             bool with_slopes) {
  space_ = &space;
  theta_ = theta.data();
  const std::size_t size = variables_.size();
  for (std::size_t i = 0; with_slopes && !empty() && i < size; ++i)
    slopes_[i] = space[variables_[i]].slope_at(theta[variables_[i]]);
  for (std::size_t j = 0; j < count(); ++j) {
    values_[j] =
        constraints_->evaluate(chosen_[j], theta_, with_slopes ? scratch_.data() : nullptr);
    sizes_[j] = 0;
    for (std::size_t k = firsts_[j]; with_slopes && k < firsts_[j + 1]; ++k) {
      const std::size_t i = positions_[k];
      if (i == size) continue;
      const double slope = jacobian_[j * size + i] = scratch_[k - firsts_[j]] * slopes_[i];
      sizes_[j] += std::abs(slope) * space[variables_[i]].size_at(u[i]);
    }
    if (!std::isfinite(values_[j] + sizes_[j])) return false;
  }
  return true;
}

bool Linearization::is_nil(std::size_t j) const {
  constexpr double beyond_rounding = 1e-4;  // of its size: so far off, it needs no closer look
  const double miss = std::abs(values_[j]) - feasibility_tolerance * sizes_[j];
  if (miss <= 0) return true;
  return (values_[j] > 0 || miss < beyond_rounding * sizes_[j] || j < equalities_) &&
         miss <= 4 * rounding(j);
}

bool Linearization::are_met() const {
  for (std::size_t j = 0; j < count(); ++j)
    if (!is_met(j)) return false;
  return true;
}

void Linearization::add_hessian(std::size_t j, double factor, MatrixView to, std::size_t size) {
  const std::span positions(positions_.data() + firsts_[j], firsts_[j + 1] - firsts_[j]);
  const MatrixView own{scratch_.data(), positions.size()};
  std::fill_n(own.data, own.stride * own.stride, 0.0);
  constraints_->add_hessian(chosen_[j], theta_, factor, own);
  for (std::size_t a = 0; a < positions.size(); ++a) {
    const std::size_t i = positions[a];
    if (i >= size) continue;
    if ((*space_)[variables_[i]].is_logarithmic) to(i, i) += factor * row(j)[i];
    for (std::size_t b = 0; b < positions.size(); ++b)
      if (const std::size_t k = positions[b]; k < size && own(a, b) != 0)
        to(i, k) += own(a, b) * slopes_[i] * slopes_[k];
  }
}

}  // namespace nestim
