// Levenberg-Marquardt for a level whose least-squares root has blocks. A minimizer plugin is given
// only dense roots, whose memory is the square of the blocks' number.
#include <algorithm>
#include <cmath>
#include <optional>

#include <nestim/optimize/arrow_root.hpp>
#include <nestim/optimize/nesting.hpp>

namespace nestim {
namespace {

// Steps from one point, within a box. The damping is scaled by the largest length that each column
// has had (More, 1978).
class DampedSteps {
 public:
  DampedSteps(const Vector& lower, const Vector& upper)
      : lower_(lower), upper_(upper), weights_(lower.size()) {}

  void move_to(const Quadratic& model, const Vector& x) {
    here_ = model;
    x_ = x;
    free_.clear();
    for (std::size_t i = 0; i < x.size(); ++i) {
      weights_[i] = std::max(weights_[i], std::sqrt(model.curvature(i)));
      if (!is_blocked(i, -model.gradient[i])) free_.push_back(i);
    }
    // A variable that adds nothing to the others is held, or steps would wander along the ridge.
    for (std::size_t before = x.size() + 1; free_.size() < before;) {
      solve(here_);
      before = schur_.kept().size();
      free_.clear();
      for (std::size_t k = 0; k < before; ++k)
        if (const std::size_t i = schur_.kept()[k]; !is_blocked(i, step_[k])) free_.push_back(i);
    }
    full_gain_ = schur_.gain();
  }

  const Quadratic& here() const { return here_; }
  const Vector& x() const { return x_; }
  // Of the Gauss-Newton step.
  double full_gain() const { return full_gain_; }

  // Each variable stops at its own bound, since among many some one is always near to it.
  Vector trial(double damping) {
    damped_ = here_;
    RowFolder folder(damped_.packed_root());
    for (std::size_t k = 0; damping > 0 && k < free_.size(); ++k) {
      folder.set(free_[k], std::sqrt(damping) * weights_[free_[k]]);
      folder.fold(0);
    }
    solve(damped_);
    Vector x = x_;
    for (std::size_t k = 0; k < schur_.kept().size(); ++k) {
      const std::size_t i = schur_.kept()[k];
      x[i] = std::clamp(x[i] + step_[k], lower_[i], upper_[i]);
    }
    return x;
  }

  double predicted_gain(const Vector& x) const {
    Vector step(here_.size);
    for (std::size_t i = 0; i < x.size(); ++i) step[i] = x[i] - x_[i];
    double gain = -dot(here_.gradient.data(), step.data(), x.size());
    for (std::size_t i = 0; i < x.size(); ++i)
      gain -= std::pow(dot(here_.packed_root(), i, i, here_.size, step.data()), 2) / 2;
    return gain;
  }

 private:
  bool is_blocked(std::size_t i, double direction) const {
    return direction < 0 ? x_[i] <= lower_[i] : direction > 0 && x_[i] >= upper_[i];
  }
  void solve(const Quadratic& model) {
    schur_.run(model, free_, {});
    step_.resize(free_.size());
    schur_.step(step_.data());
  }

  const Vector &lower_, &upper_;
  Vector weights_, x_, step_;
  Quadratic here_, damped_;
  Indices free_;
  SchurComplement schur_;
  double full_gain_ = 0;
};

// `ratio` is the share of its predicted gain that the last step made.
double next_damping(double damping, double ratio) {
  constexpr double first = 1e-4;  // which first shortens the steps that are least well pinned down
  constexpr double none = 1e-10;
  if (ratio > 0.75) return damping < none ? 0 : damping / 8;
  if (ratio > 0.25) return damping;
  return std::max(first, damping * (ratio > 0 ? 2 : 8));
}

}  // namespace

bool Nesting::run_on_blocks(State& state) {
  constexpr double most_damping = 1e16;  // beyond it no step changes a digit
  constexpr int most_steps_in_noise = 2;
  const auto model_at = [&](const Vector& x) {
    ++state.evaluations;
    move(state, x.data());
    return evaluate(state, with_root);
  };
  const Quadratic* model = model_at(state.x);
  if (!model) return false;
  DampedSteps steps(state.lower, state.upper);
  steps.move_to(*model, state.x);

  double damping = 0;
  int steps_in_noise = 0;
  state.claim.reason = "no step, however short, lowered the criterion";
  while (damping < most_damping) {
    const Quadratic& here = steps.here();
    if (steps.full_gain() <= state.view.tolerance ||
        (steps.full_gain() < here.rounding && ++steps_in_noise > most_steps_in_noise)) {
      state.claim.success = 1;
      state.claim.reason = "no further gain is predicted";
      break;
    }
    if (state.evaluations >= state.view.max_evaluations) {
      ++state.evaluations;
      state.claim.reason = "the budget of evaluations is spent";
      break;
    }
    const Vector x = steps.trial(damping);
    const double expected = steps.predicted_gain(x);
    if (damping > 1 && !(std::abs(expected) > here.rounding)) break;
    model = expected > 0 ? model_at(x) : nullptr;
    const double ratio = model ? (here.value - model->value + here.rounding) / expected : 0;
    damping = next_damping(damping, ratio);
    if (model && ratio > 1e-4) steps.move_to(*model, x);
  }
  state.x = steps.x();
  move(state, state.x.data());
  state.least_value = steps.here().value;
  state.least_rounding = steps.here().rounding;
  if (state.level.tallies) tally(state);
  return true;
}

}  // namespace nestim
