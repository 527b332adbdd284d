// Arranging the levels and running their minimizers. The functions that those see are in
// nesting_derivatives.cpp.
#include <numeric>

#include <nestim/optimize/arrow_root.hpp>
#include <nestim/optimize/augmented_lagrangian.hpp>
#include <nestim/optimize/nesting.hpp>

namespace nestim {

// Each level is solved more closely than the one outside, whose function it would otherwise blur.
constexpr double inner_accuracy = 0.1;
// For the inner levels of a function that is tested or differenced: all the digits there are.
constexpr Effort closest_effort{1e-11};

Nesting::Nesting(std::vector<Level> levels, std::uint64_t seed)
    : objective_(*levels.front().objective),
      has_one_objective_(std::ranges::count(levels, &objective_, &Level::objective) ==
                         std::ssize(levels)),
      is_constrained_(objective_.constraints() != nullptr) {
  levels.push_back({.objective = &objective_});
  for (Level& level : levels) {
    State& state = states_.emplace_back(State{.level = std::move(level), .nesting = this});
    state.view = {.size = sizeof(nestim_objective),
                  .context = &state,
                  .seed = seed++,
                  .constraint_tolerance = inner_accuracy * feasibility_tolerance};
    state.view.evaluate = [](void* context, const double* x, nestim_evaluation* evaluation) {
      State& self = *static_cast<State*>(context);
      return self.nesting->relay_.run(
          [&] { return self.nesting->serve_evaluation(self, x, *evaluation); });
    };
    state.view.solve = [](void* context, double* x) {
      State& self = *static_cast<State*>(context);
      return self.nesting->relay_.run([&] { return self.nesting->serve_closed_form(self, x); });
    };
    state.view.constraints = [](void* context, const double* x, double* values, double* jacobian) {
      State& self = *static_cast<State*>(context);
      return self.nesting->relay_.run(
          [&] { return self.nesting->serve_constraints(self, x, values, jacobian); });
    };
    state.view.add_constraint_hessians = [](void* context, const double* x,
                                            const double* multipliers, double* hessian) {
      State& self = *static_cast<State*>(context);
      return self.nesting->relay_.run(
          [&] { return self.nesting->serve_constraint_hessians(self, x, multipliers, hessian); });
    };
  }
}

void Nesting::arrange(const Space& space, std::optional<std::size_t> profiled) {
  const bool is_factored = may_factor(space) && !is_least_squares();
  bool is_same = !active_.empty() && profiled == profiled_ && is_factored == is_factored_;
  for (std::size_t i = 0; is_same && i < is_held_.size(); ++i)
    is_same = is_held_[i] == space[i].is_held;
  if (is_same) return;
  profiled_ = profiled;
  is_factored_ = is_factored;
  rearrange(space);
}

void Nesting::rearrange(const Space& space) {
  is_held_.resize(space.size());
  for (std::size_t i = 0; i < space.size(); ++i) is_held_[i] = space[i].is_held;
  order_.clear();
  for (std::size_t index = states_.size() - 1; index-- > 0;) {
    State& state = states_[index];
    state.first = order_.size();
    for (const std::size_t variable : state.level.variables)
      if (!space[variable].is_held && variable != profiled_) order_.push_back(variable);
    state.count = order_.size() - state.first;
  }
  State& held = states_.back();
  held.first = order_.size();
  held.count = profiled_ ? 1 : 0;
  if (profiled_) order_.push_back(*profiled_);

  u_.resize(order_.size());
  slopes_.resize(order_.size());
  scratch_.resize(space.size() + 1);

  active_.clear();
  for (State& state : states_)
    if (state.count > 0 && state.level.minimizer) active_.push_back(&state);
  // The value is that of the outermost function, even if all its variables are held.
  if (profiled_ || active_.empty() || active_[0]->level.objective != &objective()) {
    active_.push_back(&held);
    std::ranges::rotate(active_, active_.end() - 1);
  }
  for (std::size_t index = 0; index < active_.size(); ++index) {
    active_[index]->index = index;
    prepare(*active_[index]);
  }
  assign_constraints();
}

void Nesting::prepare(State& state) {
  const std::size_t variables = order_.size() - state.first;
  // Only the innermost level keeps the band: eliminating its variables fills the zeros of the rest.
  const bool is_packed = state.index + 1 == active_.size() && !is_factored_;
  state.model.resize(
      pattern_among(state.level.objective->pattern(), std::span(order_).subspan(state.first),
                    is_packed ? state.count : 0),
      is_factored_ || state.level.objective->is_least_squares());
  state.pattern = state.model.pattern;
  state.pattern.border = static_cast<std::uint32_t>(state.count) - state.pattern.banded;
  state.outer.resize(variables - state.count);
  std::iota(state.outer.begin(), state.outer.end(), state.count);
  for (auto* list : {&state.x, &state.lower, &state.upper, &state.step}) list->resize(state.count);
  state.sensitivity.resize(state.outer.size() * state.count);
  state.view.lower = state.lower.data();
  state.view.upper = state.upper.data();
  if (!state.level.minimizer || state.view.dimension == state.count) return;

  // An instance takes memory in the square of its dimension.
  constexpr std::size_t largest_kept = 16;
  if (state.count > largest_kept && !state.instances.contains({state.level.minimizer, state.count}))
    state.instances.clear();
  state.instance = state.pattern.banded > 0 ? nullptr : instance_of(state, *state.level.minimizer);
  state.view.dimension = static_cast<std::uint32_t>(state.count);
}

void* Nesting::instance_of(State& state, const Minimizer& minimizer) {
  const std::pair key(&minimizer, state.count);
  if (!state.instances.contains(key))
    state.instances.emplace(key, minimizer.instantiate(state.count));
  return state.instances.at(key).get();
}

void Nesting::load(const Space& space, const Vector& theta, const Effort& effort,
                   std::optional<std::size_t> profiled) {
  arrange(space, profiled);
  space_ = &space;
  stops_at_range_ = effort.stops_at_range;
  theta_ = theta;
  ++version_;
  for (std::size_t i = 0; i < order_.size(); ++i) {
    theta_[order_[i]] = transform(i).nearest(theta[order_[i]]);
    u_[i] = transform(i).clamp(transform(i).u_at(theta_[order_[i]]));
  }

  double tolerance = effort.tolerance;
  for (State* state : active_) {
    state->has_anchor = state->owes_step = false;
    state->least_value = infinity;
    const Minimizer* minimizer = state->level.minimizer;
    if (!minimizer) continue;
    state->tolerance = tolerance;
    state->budget = effort.budget;
    const std::uint32_t raw = NESTIM_RAW | (is_least_squares() ? NESTIM_HALF_SQUARES : 0);
    state->view.flags = space.is_raw && state->level.is_named ? raw : 0;
    tolerance = inner_accuracy * minimizer->tolerance.value_or(tolerance);
  }
}

void Nesting::move(std::size_t position, double u) {
  if (u == u_[position]) return;
  u_[position] = u;
  theta_[order_[position]] = transform(position).theta_at(u);
  ++version_;
}

void Nesting::move(const State& state, const double* x) {
  for (std::size_t i = 0; i < state.count; ++i)
    move(state.first + i, state.preconditioner ? state.preconditioner->u_at(i, x)
                                               : std::clamp(x[i], state.lower[i], state.upper[i]));
}

void Nesting::read_stop(const State& state, Solution& solution) const {
  using enum Solution::Stop;
  solution.stop = converged;
  if (!state.level.minimizer) {
    if (active_.size() > 1) read_stop(*active_[1], solution);
    return;
  }
  if (state.last) solution.minimizer = state.last->plugin.name.c_str();
  solution.reason = state.claim.reason ? state.claim.reason : "";
  if (!state.claim.success)
    solution.stop = state.evaluations > state.view.max_evaluations ? out_of_budget : stalled;
}

Solution Nesting::minimize(const Space& space, const Vector& start, const Effort& effort) {
  load(space, start, effort);
  has_fallen_back_ = false;
  State& outermost = *active_.front();
  Solution solution;
  if ((!outermost.level.minimizer || run(outermost, effort.falls_back)) && is_feasible(0)) {
    // Inner levels were last solved wherever the minimizer last looked, and a closed form has not
    // looked at its result. The evaluations of a named minimizer are counted, and none is added.
    const bool is_known =
        active_.size() == 1 && !is_constrained_ && outermost.level.minimizer &&
        (outermost.level.is_named || !outermost.level.minimizer->needs(NESTIM_NEEDS_CLOSED_FORM));
    const unsigned wanted = effort.looks_ahead && outermost.version == version_ ? 0 : effort.wanted;
    if (is_known) {
      solution.value = outermost.least_value;
      solution.rounding = outermost.least_rounding;
    } else if (const Quadratic* model = evaluate(outermost, wanted)) {
      solution.value = model->value;
      solution.rounding = model->rounding;
      // What the constraints still miss by shows in the value in first order. A caller that will
      // ask for derivatives makes up for that itself.
      if (!outermost.constraints.empty() && !outermost.level.is_named && !effort.wanted &&
          evaluate(outermost, with_hessian) && active_set(0)) {
        solution.value = eliminated(outermost).value;
        solution.rounding = eliminated(outermost).rounding;
      }
    }
  }
  if (solution.exists()) take_last_steps(effort.looks_ahead);
  solution.theta = theta_;
  read_stop(outermost, solution);
  return solution;
}

// An evaluation at the point where a search has arrived tells less than one a step further on.
void Nesting::take_last_steps(bool looks_ahead) {
  constexpr double short_step = 0.01;  // of a large change: along a ridge it is far longer
  State& outermost = *active_.front();
  const bool is_owed = active_.size() == 2 && active_[1]->owes_step;
  looks_ahead = looks_ahead && outermost.claim.success && outermost.version == version_ &&
                outermost.model.has_root() && outermost.model.rounding < outermost.tolerance;
  if (!is_owed && !looks_ahead) return;
  Vector moves(order_.size());
  if (looks_ahead) {
    eliminate(outermost);
    carry_inward(0, moves, infinity);
    for (std::size_t i = 0; i < moves.size(); ++i)
      looks_ahead &= std::abs(moves[i]) < short_step * transform(i).size_at(u_[i]) &&
                     transform(i).clamp(u_[i] + moves[i]) == u_[i] + moves[i];
  }
  if (!looks_ahead) {
    std::ranges::fill(moves, 0);
    if (is_owed) carry_inward(1, moves, infinity);
  }
  for (std::size_t i = 0; i < moves.size(); ++i) move(i, transform(i).clamp(u_[i] + moves[i]));
}

std::optional<ProfilePoint> Nesting::profile(const Space& space, const Vector& start,
                                             std::size_t variable, double t, const Effort& effort) {
  load(space, start, effort, variable);
  move(order_.size() - 1, t);
  const Quadratic* model = is_feasible(0) ? evaluate(*active_.front(), curvature(space)) : nullptr;
  if (!model) return std::nullopt;
  return read_point(*model);
}

std::optional<ProfilePoint> Nesting::read_point(const Quadratic& model) {
  const std::size_t last = order_.size() - 1;
  std::optional<ProfilePoint> point(std::in_place);
  point->value = model.value;
  point->rounding = model.rounding;
  point->t = u_[last];
  point->slope = model.gradient[0];
  point->curvature = model.curvature(0);
  point->is_curvature_exact = !model.has_root();
  point->pressure = pressure();
  // In a pole the last digit of a variable decides the value.
  const Quadratic& whole = active_.back()->model;
  for (std::size_t i = 0; !whole.has_root() && i < whole.size; ++i)
    if (!transform(i).is_logarithmic)
      point->rounding += std::pow(epsilon * u_[i], 2) * std::abs(whole.curvature(i));
  for (const State* inner : std::span(active_).subspan(1)) point->gain += inner->schur.gain();
  read_stop(*active_.front(), *point);

  Vector moves(order_.size());
  moves[last] = 1;
  carry_inward(1, moves, 0);
  point->tangent.resize(theta_.size());
  for (std::size_t i = 0; i < order_.size(); ++i) point->tangent[order_[i]] = moves[i];

  // The value counts the gain of the last Newton steps, so the point takes them too if it can.
  constexpr double slight_excess = 1e-9;  // in u
  moves[last] = 0;
  carry_inward(1, moves, infinity);
  bool is_within = true;
  for (std::size_t i = 0; i < last; ++i) {
    const double u = u_[i] + moves[i];
    if (std::abs(transform(i).clamp(u) - u) < slight_excess * transform(i).size_at(u)) continue;
    is_within = false;
    // On a narrow ridge the gradient may point away from a limit that holds the search.
    if (!transform(i).limit(moves[i]).is_bound)
      point->pressure = std::max(point->pressure, point->gain);
  }
  if (!is_within && has_one_objective_) point->value = eliminated(*active_.back()).value;
  for (std::size_t i = 0; is_within && i < last; ++i) move(i, transform(i).clamp(u_[i] + moves[i]));
  point->theta = theta_;
  return point;
}

std::size_t Nesting::depth(const Space& space) {
  arrange(space, {});
  return active_.size();
}

const Quadratic* Nesting::expand(const Space& space, const Vector& theta, unsigned wanted,
                                 std::size_t index) {
  load(space, theta, closest_effort);
  return evaluate(*active_[index], wanted);
}

bool Nesting::run(State& state, bool falls_back) {
  const Minimizer& first = *state.level.minimizer;
  if (!first.next && !first.fallback) [[likely]]
    return run_one(state, first);
  const bool has_point = !falls_back && run_chain(state, first);
  if (!first.fallback || (has_point && state.claim.success)) return has_point;
  has_fallen_back_ |= state.index == 0;
  return run_chain(state, *first.fallback) || has_point;
}

// One that finds no value, as for want of a slope, leaves what the others have reached.
bool Nesting::run_chain(State& state, const Minimizer& first) {
  bool has_point = false;
  for (const Minimizer* link = &first; link; link = link->next.get()) {
    const Vector start(&u_[state.first], &u_[state.first] + state.count);
    const std::pair least(state.least_value, state.least_rounding);
    if (run_one(state, *link)) {
      has_point = true;
      continue;
    }
    for (std::size_t i = 0; i < state.count; ++i) move(state.first + i, start[i]);
    std::tie(state.least_value, state.least_rounding) = least;
    state.claim.success = 0;
  }
  return has_point;
}

void Nesting::tally(const State& state) {
  std::vector<RunTally>& tallies = *state.level.tallies;
  auto own = std::ranges::find(tallies, state.last, &RunTally::minimizer);
  if (own == tallies.end()) own = tallies.insert(own, {state.last});
  ++own->runs;
  own->successes += state.claim.success ? 1 : 0;
  own->evaluations += std::min(state.evaluations, state.view.max_evaluations);
  own->reason = state.claim.reason ? state.claim.reason : "";
}

bool Nesting::run_one(State& state, const Minimizer& minimizer) {
  state.view.tolerance = minimizer.tolerance.value_or(state.tolerance);
  state.view.max_evaluations = state.level.is_named ? minimizer.max_evaluations : state.budget;
  state.view.pattern =
      state.pattern.banded > 0 && minimizer.takes(NESTIM_TAKES_ARROW) ? &state.pattern : nullptr;
  state.last = &minimizer;
  state.evaluations = 0;
  state.claim = {.size = sizeof(nestim_claim), .reason = ""};
  state.least_value = infinity;
  state.preconditioner.reset();
  for (std::size_t i = 0; i < state.count; ++i) {
    state.lower[i] = transform(state.first + i).lower.u;
    state.upper[i] = transform(state.first + i).upper.u;
    state.x[i] = u_[state.first + i];
  }
  if (is_factored_) {
    const Quadratic* model = evaluate(state, with_root);
    if (!model) return false;
    const Preconditioner& along = state.preconditioner.emplace(
        *model, *space_, variables(state.index), state.x.data(), objective().terms());
    state.x.assign(along.centre().begin(), along.centre().end());
    for (std::size_t i = 0; i < state.count; ++i) {
      state.lower[i] = along.x_of_limit(i, state.lower[i]);
      state.upper[i] = along.x_of_limit(i, state.upper[i]);
    }
  }

  if (state.pattern.banded > 0 && minimizer.needs(NESTIM_ROOT) && !state.level.is_named)
    return run_on_blocks(state);
  if (!state.constraints.empty()) weigh_constraints(state);
  const MinimizerPlugin& plugin = minimizer.plugin;
  void* const instance = &minimizer == state.level.minimizer && state.instance
                             ? state.instance
                             : instance_of(state, minimizer);
  const nestim_status status =
      !state.constraints.empty() && needs_augmented_lagrangian(minimizer, state.view)
          ? minimize_augmented(minimizer, instance, state.view, state.x.data(), state.claim)
          : plugin->minimize(instance, &state.view, state.x.data(), &state.claim);
  relay_.rethrow();
  if (state.level.tallies) tally(state);
  if (plugin.library->checked(status) != NESTIM_OK) return false;
  if (!std::ranges::all_of(state.x, [](double x) { return std::isfinite(x); })) return false;
  move(state, state.x.data());
  return true;
}

nestim_status Nesting::serve_evaluation(State& state, const double* x,
                                        nestim_evaluation& evaluation) {
  if (state.evaluations++ >= state.view.max_evaluations) return NESTIM_STOP;
  move(state, x);
  const std::size_t count = state.count;
  for (std::size_t i = state.first; stops_at_range_ && i < state.first + count; ++i)
    for (const Transform::Limit* limit : {&transform(i).lower, &transform(i).upper})
      if (u_[i] == limit->u && !limit->is_bound) return NESTIM_STOP;

  const Quadratic* model = evaluate(state, state.preconditioner ? with_root : evaluation.wanted);
  if (!model) return NESTIM_INFEASIBLE;
  evaluation.value = model->value;
  evaluation.rounding = model->rounding;
  if (state.preconditioner) {
    state.preconditioner->present(*model, evaluation.gradient, {evaluation.hessian, count});
    return NESTIM_OK;
  }
  const auto copy_hessian = [&](nestim_pattern from, nestim_pattern to) {
    HessianView(evaluation.hessian, to).assign(model->hessian_matrix(from));
  };
  if (evaluation.wanted & NESTIM_HESSIAN)
    specialized(copy_hessian, model->pattern, pattern_of(evaluation, count));
  const bool unpacks = (evaluation.wanted & NESTIM_ROOT) && model->pattern.banded > 0;
  if (unpacks) unpack_root(model->packed_root(), model->pattern, count, evaluation.root);
  for (std::size_t i = 0; evaluation.wanted && i < count; ++i) {
    evaluation.gradient[i] = model->gradient[i];
    if (!(evaluation.wanted & NESTIM_ROOT) || unpacks) continue;
    std::copy_n(model->root_matrix().row(i), count, evaluation.root + i * (count + 1));
    evaluation.root[i * (count + 1) + count] = model->root_matrix()(i, model->size);
  }
  return NESTIM_OK;
}

bool Nesting::solve_inner(State& inner) {
  const bool extrapolates = inner.has_anchor && inner.anchor_has_slope;
  if (inner.has_anchor) warm_start(inner, extrapolates);
  if (run(inner) && is_feasible(inner.index)) return true;
  if (!extrapolates) return false;
  warm_start(inner, false);
  return run(inner) && is_feasible(inner.index);
}

// Starts at v + S du from the optimum that went with the best outer point so far.
void Nesting::warm_start(const State& inner, bool extrapolate) {
  for (std::size_t i = 0; i < inner.count; ++i) {
    double follows = 0;
    for (std::size_t j = 0; extrapolate && j < inner.outer.size(); ++j) {
      const double moved = u_[inner.first + inner.count + j] - inner.anchor[inner.count + j];
      if (moved != 0) follows += inner.anchor_slope[j * inner.count + i] * moved;
    }
    move(inner.first + i, transform(inner.first + i).extrapolate(inner.anchor[i], follows));
  }
}

// After each evaluation of a level, so that the next one inside can start from the best.
void Nesting::note_value(State& state, bool has_slope) {
  if (state.model.value > state.least_value && state.level.minimizer) return;
  state.least_value = state.model.value;
  state.least_rounding = state.model.rounding;
  if (state.index + 1 == active_.size()) return;

  State& inner = *active_[state.index + 1];
  inner.anchor.assign(&u_[inner.first], u_.end());
  inner.has_anchor = true;
  inner.anchor_has_slope = has_slope;
  if (!has_slope) return;
  inner.anchor_slope = inner.sensitivity;
  if (inner.level.is_named || !trusts_model(inner)) return;
  for (std::size_t i = 0; i < inner.count; ++i) inner.anchor[i] += inner.step[i];
}

nestim_status Nesting::serve_closed_form(State& state, double* x) {
  move(state, x);
  if (!(state.level.objective->is_least_squares() ? solve_linear(state)
                                                  : solve_conditionals(state)))
    return NESTIM_INFEASIBLE;
  std::copy_n(&u_[state.first], state.count, x);
  return NESTIM_OK;
}

// Whether the linear variables' correction may be left to the Schur complement, which saves
// evaluating the terms again. Its gain is exact, but the outer slopes are those from before it.
bool Nesting::may_owe_step(const State& state) const {
  // It may if it is small beside the outer level's next step, and beside the function.
  constexpr double share_of_outer_gain = 0.02;
  constexpr double share_of_terms = 0.005;
  // Or if it changes the amplitudes, and so those slopes, by little, and leaves the sum its digits.
  constexpr double share_of_amplitude = 0.25;

  if (state.index == 0 || state.level.is_named || !active_[state.index - 1]->level.minimizer)
    return false;
  const Quadratic& model = state.model;
  double outer_gain = 0;
  for (std::size_t i = 0; i < active_[state.index - 1]->count; ++i)
    outer_gain += std::pow(model.packed_root()(state.count + i, model.size), 2) / 2;
  const double terms = objective().terms();
  if (state.schur.gain() < std::min(share_of_outer_gain * outer_gain, share_of_terms * terms))
    return true;
  if (active_.size() > 2 || !objective().is_concentrated() || is_constrained_ ||
      !(model.rounding < (1 - 2 * state.schur.gain() / terms) * negligible_gain))
    return false;
  const double share = std::min(share_of_amplitude, std::sqrt(outer_gain / terms));
  for (std::size_t i = 0; i < state.count; ++i)
    if (!(std::abs(state.step[i]) < share * std::abs(u_[state.first + i]))) return false;
  return true;
}

bool Nesting::solve_linear(State& state, bool may_start_over) {
  // A step that leaves less than this of itself has left little but its own rounding error.
  constexpr double cancellation = 1e-6;

  state.owes_step = false;
  if (!evaluate(state, with_root)) return false;
  eliminate(state);
  state.owes_step = may_owe_step(state);
  if (state.owes_step) return true;

  bool cancels = false;
  for (std::size_t i = 0; i < state.count; ++i) {
    scratch_[i] = u_[state.first + i] + state.step[i];
    cancels |= may_start_over && std::abs(scratch_[i]) < cancellation * std::abs(state.step[i]);
  }
  if (cancels) std::fill_n(scratch_.begin(), state.count, 0.0);
  move(state, scratch_.data());
  return !cancels || solve_linear(state, false);
}

// Each closed form holds given the other variables, so several are taken in turn until none moves.
bool Nesting::solve_conditionals(const State& state) {
  constexpr int most_sweeps = 100;
  constexpr double no_move = 1e-13;  // in u: a few hundred units in the last place
  for (int sweep = 0; sweep < (state.count == 1 ? 1 : most_sweeps); ++sweep) {
    double longest_move = 0;
    for (std::size_t i = state.first; i < state.first + state.count; ++i) {
      Vector solved = theta_;
      if (!state.level.objective->closed_form(order_[i], solved)) return false;
      const double theta = transform(i).nearest(solved[order_[i]]);
      if (std::isnan(theta) || theta == theta_[order_[i]]) continue;
      const double before = std::exchange(u_[i], transform(i).clamp(transform(i).u_at(theta)));
      theta_[order_[i]] = theta;
      ++version_;
      longest_move = std::max(longest_move, std::abs(u_[i] - before));
    }
    if (longest_move < no_move) break;
  }
  return true;
}

}  // namespace nestim
