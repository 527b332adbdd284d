// The function that each level of a nesting presents, with its derivatives.
#include <nestim/optimize/arrow_root.hpp>
#include <nestim/optimize/hessian_root.hpp>
#include <nestim/optimize/magnitude.hpp>
#include <nestim/optimize/nesting.hpp>
#include <nestim/sdk/unrolled.hpp>

namespace nestim {

// A gain in the squares of a concentrated function also shrinks the unit of its residuals.
static void concentrate(Quadratic& model, double gain, double terms) {
  const double explained = 2 * gain / terms;
  const double growth = 1 / (1 - explained);
  const double growth_of_root = std::sqrt(growth);
  model.value += terms / 2 * std::log1p(-explained);
  model.rounding *= growth;
  for (double& slope : model.gradient) slope *= growth;
  for (double& entry : model.root) entry *= growth_of_root;
}

const Quadratic* Nesting::evaluate(State& state, unsigned wanted) {
  const bool is_solved = state.version == version_;
  if (is_solved && state.model.covers(wanted)) return &state.model;

  state.version = 0;
  bool is_finite = false;
  if (state.index + 1 == active_.size()) {
    is_finite = gather(state, wanted);
  } else if (State& inner = *active_[state.index + 1]; is_solved || solve_inner(inner)) {
    is_finite = inner.level.objective == state.level.objective ? reduce(state, wanted)
                                                               : follow_inner(state, wanted);
  }
  if (!is_finite) return nullptr;
  state.version = version_;
  if ((wanted & NESTIM_HESSIAN) && !state.model.has_curvature() && !difference_gradient(state))
    return nullptr;
  return &state.model;
}

// The function itself, in the nesting's variables and their coordinates.
bool Nesting::gather(State& state, unsigned wanted) {
  const bool factors = is_factored_ && (wanted & NESTIM_ROOT);
  if (factors) wanted = with_hessian;
  const Quadratic* raw = state.level.objective->evaluate(theta_, wanted);
  if (!raw) return false;

  Quadratic& model = state.model;
  model.filled = wanted;
  model.value = raw->value;
  model.rounding = raw->rounding;
  if (wanted)
    unrolled(model.size, [&](std::size_t size) { change_coordinates(*raw, model, size); });
  constexpr double largest_to_square = 1e153;
  if (model.has_root() && !all_below(model.root, largest_to_square)) return false;
  if (factors) factor(state);
  note_value(state, false);
  return true;
}

inline void Nesting::change_coordinates(const Quadratic& raw, Quadratic& model, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    slopes_[i] = transform(i).slope_at(theta_[order_[i]]);
    model.gradient[i] = raw.gradient[order_[i]] * slopes_[i];
  }
  const auto gather_hessian = [&](nestim_pattern from, nestim_pattern to) {
    if (to.banded == 0) to = dense_pattern(size);  // as it was, but known to the compiler
    model.hessian_matrix(to).assign(
        [&, in_theta = raw.hessian_matrix(from)](std::size_t i, std::size_t j) {
          return in_theta(order_[i], order_[j]) * slopes_[i] * slopes_[j];
        });
    for (std::size_t i = 0; i < size; ++i)
      if (transform(i).is_logarithmic) model.hessian_matrix(to).add(i, i, model.gradient[i]);
  };
  if (model.filled & NESTIM_HESSIAN) specialized(gather_hessian, raw.pattern, model.pattern);
  if (!model.has_root()) return;
  if (raw.pattern.banded > 0) {
    const ArrowView packed = model.packed_root();
    select_packed_root(raw.packed_root(), raw.pattern, {order_.data(), size}, packed);
    for (std::size_t i = 0; i < size; ++i)
      each_column(packed, i, i, size, [&](std::size_t j) { packed(i, j) *= slopes_[j]; });
    return;
  }
  const MatrixView root = model.root_matrix();
  select_root(raw.root_matrix(), raw.size, {order_.data(), size}, root, scratch_.data());
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = i; j < size; ++j) root(i, j) *= slopes_[j];
}

void Nesting::factor(State& state) {
  Quadratic& model = state.model;
  // Collinear terms are large and cancel, so the last digit of each variable shows in the value.
  for (std::size_t i = 0; i < model.size; ++i)
    if (!transform(i).is_logarithmic)
      model.rounding += 2 * epsilon * std::abs(u_[i]) * std::sqrt(std::abs(model.curvature(i)));

  factor_hessian(model, [&](const Vector& step, Vector& gradient) {
    Vector theta = theta_;
    for (std::size_t i = 0; i < step.size(); ++i)
      if (step[i] != 0) theta[order_[i]] = transform(i).theta_at(u_[i] + step[i]);
    const Quadratic* raw = state.level.objective->evaluate(theta, NESTIM_GRADIENT);
    for (std::size_t i = 0; raw && i < step.size(); ++i)
      gradient[i] = raw->gradient[order_[i]] * transform(i).slope_at(theta[order_[i]]);
    return raw != nullptr;
  });
}

// Variables that a limit holds do not follow the outer ones. False unless the constraints are met.
bool Nesting::eliminate(State& state) {
  constexpr double on_limit = 1e-9;  // in u: minimizers that keep strictly inside come this close
  const bool is_constrained = !state.constraints.empty();
  if (is_constrained && !active_set(state.index)) return false;
  state.free.clear();
  for (std::size_t i = 0; !is_constrained && i < state.count; ++i) {
    const double limit = transform(state.first + i).limit(-state.model.gradient[i]).u;
    if (!(std::abs(u_[state.first + i] - limit) < on_limit)) state.free.push_back(i);
  }
  SchurComplement& schur = state.schur;
  schur.run(eliminated(state), is_constrained ? state.active_set.free() : state.free, state.outer);

  // Puts the entries of the kept variables in their places, with zeros between.
  const auto spread = [&, kept = schur.kept()](double* result) {
    for (std::size_t i = state.count, left = kept.size(); i-- > left;)
      result[i] = left > 0 && kept[left - 1] == i ? result[--left] : 0;
  };
  schur.step(state.step.data());
  spread(state.step.data());
  if (is_constrained) state.active_set.complete_step(state.step.data());
  for (std::size_t j = 0; j < state.outer.size(); ++j) {
    schur.sensitivity(j, &state.sensitivity[j * state.count]);
    spread(&state.sensitivity[j * state.count]);
    if (is_constrained)
      state.active_set.complete_sensitivity(j, &state.sensitivity[j * state.count]);
  }
  return true;
}

// Whether the quadratic model may stand in for the last steps of a level's search. Where the
// framework's own search has stalled, as at a breakpoint, the model is false.
bool Nesting::trusts_model(const State& state) {
  constexpr double trusted_gain = 1;  // over which a smooth function stays near its model
  if (state.level.is_named) return state.schur.gain() < trusted_gain;
  if (state.level.minimizer->needs(NESTIM_NEEDS_CLOSED_FORM)) return true;
  return state.claim.success && state.schur.gain() < trusted_gain;
}

bool Nesting::reduce(State& state, unsigned wanted) {
  State& inner = *active_[state.index + 1];
  const unsigned curvature = wanted & NESTIM_ROOT ? with_root : with_hessian;
  const unsigned needed = wanted || !inner.constraints.empty() ? curvature : 0;
  const bool is_fresh = inner.version == version_ && inner.model.covers(needed);
  if (!evaluate(inner, needed)) return false;

  Quadratic& model = state.model;
  model.filled = 0;
  model.value = inner.model.value;
  model.rounding = inner.model.rounding;
  const bool is_eliminated = inner.model.has_curvature();
  if (is_eliminated) {
    if (!(inner.owes_step && is_fresh) && !eliminate(inner)) return false;
    model.value = eliminated(inner).value;
    model.rounding = eliminated(inner).rounding;
    inner.schur.reduce(model);
    if (inner.owes_step && model.has_root() && objective().is_concentrated())
      concentrate(model, inner.schur.gain(), objective().terms());
    else if (trusts_model(inner))
      model.value -= inner.schur.gain();
  }
  note_value(state, is_eliminated);
  return true;
}

// Completes the moves of the outer variables by those of the levels from `index` inward, which
// follow them, and also take their own Newton step if it is trusted and gains less than so much.
void Nesting::carry_inward(std::size_t index, Vector& moves, double most_gain) const {
  for (; index < active_.size(); ++index) {
    const State& inner = *active_[index];
    const bool steps = inner.schur.gain() < most_gain && trusts_model(inner);
    for (std::size_t i = 0; i < inner.count; ++i) {
      double& moved = moves[inner.first + i] = steps ? inner.step[i] : 0;
      for (std::size_t j = 0; j < inner.outer.size(); ++j)
        moved += inner.sensitivity[j * inner.count + i] * moves[inner.first + inner.count + j];
    }
  }
}

// The outer function is not stationary in the inner variables, so it feels their error in first
// order, and its gradient must follow how their optimum moves.
bool Nesting::follow_inner(State& state, unsigned wanted) {
  // A larger step would help a named minimizer, rather than round off its result.
  constexpr double polishing_gain = 1e-8;
  constexpr double rounding_growth = 10;  // for what is left of that first-order error

  for (std::size_t index = state.index + 1; index < active_.size(); ++index) {
    if (!evaluate(*active_[index], with_hessian)) return false;
    eliminate(*active_[index]);
  }
  Vector moves(order_.size());
  carry_inward(state.index + 1, moves, polishing_gain);
  for (std::size_t i = 0; i < state.first; ++i) move(i, transform(i).clamp(u_[i] + moves[i]));

  const Quadratic* raw = state.level.objective->evaluate(theta_, wanted & NESTIM_GRADIENT);
  if (!raw) return false;
  Quadratic& model = state.model;
  model.filled = wanted & NESTIM_GRADIENT;
  model.value = raw->value;
  model.rounding = rounding_growth * raw->rounding;
  note_value(state, true);
  if (!wanted) return true;

  Vector gradient(order_.size());
  for (std::size_t i = 0; i < order_.size(); ++i)
    gradient[i] = raw->gradient[order_[i]] * transform(i).slope_at(theta_[order_[i]]);
  for (std::size_t index = active_.size() - 1; index > state.index; --index) {
    const State& inner = *active_[index];
    for (std::size_t j = 0; j < inner.outer.size(); ++j)
      gradient[inner.first + inner.count + j] +=
          dot(&inner.sensitivity[j * inner.count], &gradient[inner.first], inner.count);
  }
  std::copy_n(gradient.data() + state.first, model.size, model.gradient.begin());
  return true;
}

// The exact Hessian through a different function would need third derivatives.
bool Nesting::difference_gradient(State& state) {
  constexpr double step = 1e-4;  // about the cube root of the gradient's error
  const std::size_t size = state.model.size;
  const Vector theta = theta_;
  const Vector u = u_;
  const Vector gradient(state.model.gradient.begin(), state.model.gradient.end());
  const double value = state.model.value;

  Vector columns(size * size);
  for (std::size_t i = 0; i < size; ++i) {
    for (const double side : {-1.0, 1.0}) {
      move(state.first + i, u[state.first + i] + side * step);
      const Quadratic* beside = evaluate(state, NESTIM_GRADIENT);
      theta_ = theta;
      u_ = u;
      ++version_;
      if (!beside) return false;
      for (std::size_t j = 0; j < size; ++j)
        columns[i * size + j] += side * beside->gradient[j] / (2 * step);
    }
  }

  state.version = version_;
  state.model.filled = with_hessian;
  state.model.value = value;
  for (std::size_t i = 0; i < size; ++i) {
    state.model.gradient[i] = gradient[i];
    for (std::size_t j = 0; j < size; ++j)
      state.model.hessian[i * size + j] = (columns[i * size + j] + columns[j * size + i]) / 2;
  }
  return true;
}

double Nesting::pressure() {
  double steepest = 0;
  for (const State* state : std::span(active_).subspan(1)) {
    for (std::size_t i = 0; i < state->count; ++i) {
      const double slope = eliminated(*state).gradient[i];
      const Transform& own = transform(state->first + i);
      const double u = u_[state->first + i];
      if (!own.limit(-slope).is_bound &&
          (u == own.limit(-slope).u || (own.is_logarithmic && u < -logarithmic_reach && slope > 0)))
        steepest = std::max(steepest, own.left_beyond(u, slope));
    }
  }
  return steepest;
}

}  // namespace nestim
