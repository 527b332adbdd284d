// Running the levels' minimizers. The functions that they see are in chain_derivatives.cpp.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/strategy/chain.hpp>

namespace nestim {

Chain::Chain(Model& model, Point& point, std::vector<LevelSetup> levels, std::uint64_t seed)
    : model_(model), point_(point) {
  for (LevelSetup& setup : levels)
    levels_.push_back({.setup = std::move(setup), .chain = this, .index = levels_.size()});
  for (std::size_t index = depth(); index-- > 0;) {
    Level& level = levels_[index];
    level.first = order_.size();
    level.count = level.setup.coefficients.size();
    order_.insert(order_.end(), level.setup.coefficients.begin(), level.setup.coefficients.end());
  }
  scratch_.resize(model.size() + 1);
  slopes_.resize(order_.size());
  for (Level& level : levels_) prepare(level, seed + level.index);
}

void Chain::prepare(Level& level, std::uint64_t seed) {
  const std::size_t variables = order_.size() - level.first;
  level.local = Local(variables, level.setup.criterion->has_root());
  level.elimination = Elimination(level.index > 0 || model_.problem().squares ? variables : 0);
  level.outer.resize(variables - level.count);
  std::iota(level.outer.begin(), level.outer.end(), level.count);
  level.free.reserve(level.count);
  for (auto* list : {&level.x, &level.lower, &level.upper, &level.step}) list->resize(level.count);
  level.sensitivity.resize(level.outer.size() * level.count);
  level.anchor.resize(variables);
  if (!level.setup.minimizer) return;
  if (level.setup.criterion->has_root() && !level.setup.criterion->is_least_squares())
    level.frame.emplace();

  const auto dimension = static_cast<std::uint32_t>(level.count);
  level.instance = instantiate(*level.setup.minimizer, dimension);
  level.objective = {.size = sizeof(nestim_objective),
                     .dimension = dimension,
                     .context = &level,
                     .lower = level.lower.data(),
                     .upper = level.upper.data(),
                     .seed = seed};
  level.objective.evaluate = [](void* context, const double* x, nestim_evaluation* evaluation) {
    Level& self = *static_cast<Level*>(context);
    return self.chain->relay_.run(
        [&] { return self.chain->serve_evaluation(self, x, *evaluation); });
  };
  level.objective.solve = [](void* context, double* x) {
    Level& self = *static_cast<Level*>(context);
    return self.chain->relay_.run([&] { return self.chain->serve_closed_form(self, x); });
  };
}

// Each level is solved more closely than the one outside, whose function it would otherwise blur.
void Chain::set_tolerance(double tolerance, std::uint64_t budget) {
  for (Level& level : levels_) {
    const Minimizer* minimizer = level.setup.minimizer;
    if (!minimizer) continue;
    tolerance = minimizer->tolerance.value_or(tolerance);
    level.objective.tolerance = tolerance;
    level.objective.max_evaluations = level.setup.named ? minimizer->max_evaluations : budget;
    tolerance /= 10;
  }
}

void Chain::forget() {
  for (Level& level : levels_) {
    level.has_anchor = false;
    level.version = 0;
  }
}

bool Chain::minimize(double tolerance, std::uint64_t budget) {
  set_tolerance(tolerance, budget);
  forget();
  Level& outermost = levels_.front();
  if (outermost.setup.minimizer && !run(outermost)) return false;
  // The inner levels were last solved wherever the minimizer last looked.
  return (depth() == 1 && outermost.setup.minimizer) || evaluate(0) != nullptr;
}

bool Chain::run(Level& level) {
  for (std::size_t i = 0; i < level.count; ++i) {
    const std::size_t coefficient = order_[level.first + i];
    const Axis& axis = point_.axis(coefficient);
    level.lower[i] = axis.lower.u;
    level.upper[i] = axis.upper.u;
    level.x[i] = axis.clamp(point_.u(coefficient));
  }
  if (level.frame && !enter_frame(level)) return false;
  level.evaluations = 0;
  level.least_value = infinity;
  level.claim = {.size = sizeof(nestim_claim), .reason = ""};
  const MinimizerPlugin& plugin = level.setup.minimizer->plugin;
  const nestim_status status =
      plugin->minimize(level.instance.get(), &level.objective, level.x.data(), &level.claim);
  relay_.rethrow();
  if (plugin.library->checked(status) != NESTIM_OK) return false;
  if (!std::ranges::all_of(level.x, [](double x) { return std::isfinite(x); })) return false;
  move(level, level.x.data());
  return true;
}

bool Chain::enter_frame(Level& level) {
  const Local* local = evaluate(with_root, level.index);
  if (!local) return false;
  Frame& frame = *level.frame;
  frame.lay(*local, coefficients(level.index), point_, model_.observations().summary().units);
  frame.locate(point_, level.x.data());
  for (std::size_t i = 0; i < level.count; ++i) {
    level.lower[i] = frame.x_of_end(i, level.lower[i]);
    level.upper[i] = frame.x_of_end(i, level.upper[i]);
  }
  return true;
}

void Chain::move(const Level& level, const double* x) {
  if (level.frame) return level.frame->move(x, point_);
  for (std::size_t i = 0; i < level.count; ++i)
    point_.move(order_[level.first + i], std::clamp(x[i], level.lower[i], level.upper[i]));
}

nestim_status Chain::serve_evaluation(Level& level, const double* x,
                                      nestim_evaluation& evaluation) {
  if (level.evaluations++ >= level.objective.max_evaluations) return NESTIM_STOP;
  move(level, x);
  if (fence_ && level.index == 0) {
    const double u = point_.u(fence_->coefficient);
    if (u < fence_->range.lower || u > fence_->range.upper) return NESTIM_STOP;
  }
  const Local* local = evaluate(level.frame ? with_root : evaluation.wanted, level.index);
  if (!local) return NESTIM_INFEASIBLE;

  const std::size_t count = level.count;
  evaluation.value = local->value;
  evaluation.rounding = local->rounding;
  if (level.frame) {
    level.frame->present(*local, evaluation.gradient, {evaluation.hessian, count});
    return NESTIM_OK;
  }
  for (std::size_t i = 0; evaluation.wanted && i < count; ++i) {
    evaluation.gradient[i] = local->gradient[i];
    for (std::size_t j = 0; (evaluation.wanted & NESTIM_HESSIAN) && j < count; ++j)
      evaluation.hessian[i * count + j] = local->hessian[i * local->size + j];
    if (!(evaluation.wanted & NESTIM_ROOT)) continue;
    std::copy_n(local->root_matrix().row(i), count, evaluation.root + i * (count + 1));
    evaluation.root[i * (count + 1) + count] = local->root_matrix()(i, local->size);
  }
  return NESTIM_OK;
}

bool Chain::solve_inner(Level& inner) {
  warm_start(inner, inner.anchor_has_slope);
  if (run(inner)) return true;
  if (!inner.has_anchor || !inner.anchor_has_slope) return false;
  warm_start(inner, false);
  return run(inner);
}

// Starts at v + S du from the optimum that went with the best outer point so far.
void Chain::warm_start(const Level& inner, bool extrapolate) {
  if (!inner.has_anchor) return;
  constexpr double longest_logarithmic_move = 4;
  std::fill_n(scratch_.begin(), inner.count, 0.0);
  for (std::size_t j = 0; extrapolate && j < inner.outer.size(); ++j) {
    const std::size_t variable = inner.count + j;
    const double moved = point_.u(order_[inner.first + variable]) - inner.anchor[variable];
    for (std::size_t i = 0; moved != 0 && i < inner.count; ++i)
      scratch_[i] += inner.anchor_slope[j * inner.count + i] * moved;
  }
  for (std::size_t i = 0; i < inner.count; ++i) {
    const std::size_t coefficient = order_[inner.first + i];
    const Axis& axis = point_.axis(coefficient);
    const bool is_wild =
        !(std::abs(scratch_[i]) < (axis.logarithmic ? longest_logarithmic_move : infinity));
    point_.move(coefficient, axis.clamp(inner.anchor[i] + (is_wild ? 0 : scratch_[i])));
  }
}

void Chain::remember(Level& inner, bool eliminated) {
  for (std::size_t i = 0; i < inner.anchor.size(); ++i)
    inner.anchor[i] = point_.u(order_[inner.first + i]);
  inner.has_anchor = true;
  inner.anchor_has_slope = eliminated;
  if (!eliminated) return;
  inner.anchor_slope = inner.sensitivity;
  for (std::size_t i = 0; !inner.setup.named && inner.elimination.gain() < 1 && i < inner.count;
       ++i)
    inner.anchor[i] += inner.step[i];
}

nestim_status Chain::serve_closed_form(Level& level, double* x) {
  move(level, x);
  if (!(model_.problem().squares ? solve_linear(level) : solve_conditionals(level)))
    return NESTIM_INFEASIBLE;
  for (std::size_t i = 0; i < level.count; ++i) x[i] = point_.u(order_[level.first + i]);
  return NESTIM_OK;
}

bool Chain::solve_linear(Level& level, bool may_start_over) {
  const Local* local = evaluate(with_root, level.index);
  if (!local) return false;
  eliminate(level);
  // A small correction is left to the elimination, which saves evaluating the rows again.
  if (level.index > 0 && !level.setup.named && levels_[level.index - 1].setup.minimizer) {
    double outer_gain = 0;
    for (std::size_t i = 0; i < levels_[level.index - 1].count; ++i)
      outer_gain += std::pow(local->root_matrix()(level.count + i, local->size), 2) / 2;
    const double units = model_.observations().summary().units;
    if (level.elimination.gain() < std::min(0.02 * outer_gain, 0.005 * units)) return true;
  }
  bool cancels = false;
  for (std::size_t i = 0; i < level.count; ++i) {
    scratch_[i] = point_.u(order_[level.first + i]) + level.step[i];
    cancels |= std::abs(scratch_[i]) < 1e-6 * std::abs(level.step[i]);
  }
  // From a curve far above the data, the step leaves little but its own rounding error.
  if (cancels && may_start_over) std::fill_n(scratch_.begin(), level.count, 0.0);
  move(level, scratch_.data());
  return !(cancels && may_start_over) || solve_linear(level, false);
}

// Each closed form holds given the other parameters, so several are taken in turn until none moves.
bool Chain::solve_conditionals(const Level& level) {
  constexpr int most_sweeps = 100;
  for (int sweep = 0; sweep < (level.count == 1 ? 1 : most_sweeps); ++sweep) {
    double longest_move = 0;
    for (const std::size_t coefficient : level.setup.coefficients) {
      theta_.assign(point_.theta().begin(), point_.theta().end());
      if (!model_.solve_conditional(coefficient, theta_.data())) return false;
      const double before = point_.u(coefficient);
      point_.move_to_theta(coefficient, theta_[coefficient]);
      longest_move = std::max(longest_move, std::abs(point_.u(coefficient) - before));
    }
    if (longest_move < 1e-13) break;
  }
  return true;
}

}  // namespace nestim
