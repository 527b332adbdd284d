// The constraints that each level of a nesting presents. One belongs to the innermost level that
// moves any of its variables, and so the levels outside that see only points that meet it.
#include <algorithm>
#include <cmath>

#include <nestim/optimize/nesting.hpp>

namespace nestim {

void Nesting::assign_constraints() {
  Constraints* const all = objective().constraints();
  if (!all) return;
  for (State* state : active_) {
    Indices own;
    for (std::size_t j = 0; j < all->count(); ++j) {
      const auto innermost = static_cast<std::size_t>(
          std::ranges::find_first_of(order_, all->inputs(j)) - order_.begin());
      if (innermost >= state->first &&
          (innermost < state->first + state->count || state->index == 0))
        own.push_back(j);
    }
    Linearization& constraints = state->constraints;
    constraints.arrange(all, std::move(own), std::span(order_).subspan(state->first));
    const std::size_t equalities = constraints.empty() ? 0 : constraints.equalities();
    state->view.equality_count = static_cast<std::uint32_t>(equalities);
    state->view.inequality_count = static_cast<std::uint32_t>(constraints.count() - equalities);
  }
}

bool Nesting::linearize(State& state, bool with_slopes) {
  if (state.linearized == version_ && (state.has_slopes || !with_slopes)) return true;
  state.linearized = 0;
  if (!state.constraints.evaluate(*space_, theta_, u_.data() + state.first, with_slopes))
    return false;
  state.linearized = version_;
  state.has_slopes = with_slopes;
  return true;
}

// Minimizers get each in units of what a large change does to it at their start.
void Nesting::weigh_constraints(State& state) {
  const Linearization& constraints = state.constraints;
  state.weights.clear();
  state.weights.resize(constraints.count(), 1);
  if (space_->is_raw || !linearize(state, true)) return;
  for (std::size_t j = 0; j < constraints.count(); ++j)
    if (const double size = std::max(constraints.size(j), std::abs(constraints.value(j))); size > 0)
      state.weights[j] = 1 / size;
}

nestim_status Nesting::serve_constraints(State& state, const double* x, double* values,
                                         double* jacobian) {
  move(state, x);
  if (!linearize(state, jacobian != nullptr)) return NESTIM_INFEASIBLE;
  for (std::size_t j = 0; j < state.constraints.count(); ++j) {
    values[j] = state.weights[j] * state.constraints.value(j);
    for (std::size_t i = 0; jacobian && i < state.count; ++i)
      jacobian[j * state.count + i] = state.weights[j] * state.constraints.row(j)[i];
  }
  return NESTIM_OK;
}

nestim_status Nesting::serve_constraint_hessians(State& state, const double* x,
                                                 const double* multipliers, double* hessian) {
  move(state, x);
  if (!linearize(state, true)) return NESTIM_INFEASIBLE;
  for (std::size_t j = 0; j < state.constraints.count(); ++j)
    if (multipliers[j] != 0)
      state.constraints.add_hessian(j, state.weights[j] * multipliers[j], {hessian, state.count},
                                    state.count);
  return NESTIM_OK;
}

bool Nesting::is_feasible(std::size_t index) {
  State& state = *active_[index];
  return state.constraints.empty() || (linearize(state, true) && state.constraints.are_met());
}

const ActiveSet* Nesting::active_set(std::size_t index) {
  State& state = *active_[index];
  const bool is_met =
      linearize(state, true) && state.active_set.run(state.model, state.constraints, *space_,
                                                     variables(index), coordinates(index));
  return is_met ? &state.active_set : nullptr;
}

}  // namespace nestim
