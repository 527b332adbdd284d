// NLopt's algorithms (Steven G. Johnson, https://github.com/stevengj/nlopt) as nlopt:NAME.
#include <climits>
#include <memory>
#include <stdexcept>

#include <nlopt.h>

#include <nestim/sdk/minimizer.hpp>

#include "nlopt_algorithms.hpp"
#include "nlopt_guard.hpp"

namespace nestim::nlopt {
namespace {

constexpr double first_step = 0.25;
constexpr double least_restart_step = 1e-5;

using Optimizer = std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)>;

Optimizer make_optimizer(const char* algorithm, std::size_t dimension) {
  const auto n = static_cast<unsigned>(dimension);
  Optimizer optimizer(nlopt_create(nlopt_algorithm_from_string(algorithm), n), nlopt_destroy);
  if (!optimizer) throw std::runtime_error("this build of NLopt does not know the algorithm");
  // Left unset, this is a null pointer that NLopt 2.7 reads, and that is megabytes to clear.
  nlopt_set_xtol_abs1(optimizer.get(), 1e-11);
  nlopt_set_vector_storage(optimizer.get(), 10 + 2 * n);
  return optimizer;
}

Claim claim_of(nlopt_result result) {
  switch (result) {
    case NLOPT_SUCCESS:
      return {true, "NLopt reported success"};
    case NLOPT_FTOL_REACHED:
      return {true, "the value had ceased to change"};
    case NLOPT_XTOL_REACHED:
      return {true, "the point had ceased to move"};
    case NLOPT_MAXEVAL_REACHED:
      return budget_spent;
    case NLOPT_ROUNDOFF_LIMITED:
      return {false, "rounding errors limited its progress"};
    case NLOPT_INVALID_ARGS:
      return {false, "this build of NLopt lacks the algorithm, or refused the problem"};
    default:
      return {false, "NLopt reported a failure"};
  }
}

class Nlopt {
 public:
  static constexpr auto name = "nlopt";
  static constexpr auto summary = "the local and global algorithms of the NLopt library";
  static constexpr std::array options{
      nestim_option{"restarts", "most times that a local algorithm starts again from its result",
                    20, 0, 1000},
      nestim_option{"effort", "evaluations per parameter after which a global algorithm stops",
                    2000, 1, 1e6}};

  static std::span<const nestim_method> methods() {
    static constexpr auto all = [] {
      std::array<nestim_method, algorithms.size()> methods{};
      std::ranges::transform(algorithms, methods.begin(), &Algorithm::method);
      return methods;
    }();
    return all;
  }

  explicit Nlopt(const MinimizerSetup& setup)
      : algorithm_(algorithms.at(setup.method)),
        restarts_(static_cast<int>(setup.options[0])),
        global_budget_(static_cast<std::uint64_t>(setup.options[1]) * setup.dimension),
        optimizer_(make_optimizer(algorithm_.implementation, setup.dimension)),
        best_(setup.dimension, algorithm_.method.needs & NESTIM_GRADIENT),
        trial_(best_),
        start_(setup.dimension),
        lower_(setup.dimension),
        upper_(setup.dimension),
        steps_(setup.dimension) {
    if (algorithm_.has(delegates))
      local_ = make_optimizer(algorithm_.uses_gradient() ? "LD_SLSQP" : "LN_BOBYQA", steps_.size());
  }

  Claim minimize(Objective& objective, std::span<double> x) {
    for (std::size_t i = 0; i < x.size(); ++i) best_.x[i] = objective.clamp(i, x[i]);
    Generator generator(objective.seed());
    Guard guard(objective, best_, trial_, algorithm_.has(random) ? &generator : nullptr);
    const Claim claim = algorithm_.is_global()
                            ? run(objective, guard, x, first_step, global_budget_)
                            : run_until_settled(objective, guard, x);
    std::ranges::copy(best_.x, x.begin());
    return claim;
  }

 private:
  // A simplex collapses, a model goes stale, a scale that suited the start suits nothing else:
  // the same algorithm started afresh finds out.
  Claim run_until_settled(Objective& objective, Guard& guard, std::span<double> x) {
    if (best_.value == infinity) return bad_start;
    double step = first_step;
    Claim claim{};
    for (int restart = 0;; ++restart) {
      const double before = best_.value;
      start_ = best_.x;
      const Claim latest = run(objective, guard, x, step, INT_MAX);
      const bool gained = before - best_.value > std::max(objective.tolerance(), best_.noise());
      if (gained || !claim.success) claim = latest;
      if (restart == restarts_ || objective.stopped()) return claim;

      // A first step that overshoots can hide a minimum beside a bound or an infeasible region.
      const bool doubtful = guard.troubled() || is_on_bound(objective);
      const bool can_look_closer = !algorithm_.uses_gradient() && step > least_restart_step;
      const bool is_simple = x.size() == 1 && claim.success && !doubtful && !was_steep_;
      if (is_simple || !(gained || (doubtful && can_look_closer))) return claim;
      step = std::clamp(gained ? distance(start_, best_.x) / 4 : step / 30, least_restart_step,
                        first_step);
    }
  }

  // One run of the algorithm from the best point, with `x` for NLopt to work in.
  Claim run(Objective& objective, Guard& guard, std::span<double> x, double step,
            std::uint64_t budget) {
    std::ranges::copy(best_.x, x.begin());
    set_box(objective, step);
    const double unit = unit_of_value();
    was_steep_ = unit > 1e4;
    // NLopt stops on the last gain, which can be far less than what remains. Below the noise,
    // though, it would never stop.
    const double noise = std::abs(best_.value) < 1e10 ? best_.noise() : 0;
    const double tolerance = std::max(objective.tolerance() / 100, noise) / unit;
    nlopt_opt optimizer = optimizer_.get();
    if (local_) {
      nlopt_set_ftol_abs(local_.get(), tolerance);
      nlopt_set_local_optimizer(optimizer, local_.get());
    }
    // A global algorithm would stop at its first small gain, wherever that was.
    if (!algorithm_.is_global()) nlopt_set_ftol_abs(optimizer, tolerance);
    budget =
        std::clamp<std::uint64_t>(std::min(budget, objective.max_evaluations()), 1, INT_MAX / 8);
    nlopt_set_maxeval(optimizer, static_cast<int>(budget));

    // Some local algorithms cycle for ever once they have arrived.
    guard.begin(optimizer, unit, budget, algorithm_.is_global() ? budget : 100 * x.size());
    double value = 0;
    const nlopt_result result = nlopt_optimize(optimizer, x.data(), &value);
    return guard.interruption().value_or(claim_of(result));
  }

  void set_box(const Objective& objective, double step) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const double x = best_.x[i];
      lower_[i] = objective.lower(i);
      upper_[i] = objective.upper(i);
      steps_[i] = lower_[i] < upper_[i] ? std::min(step, (upper_[i] - lower_[i]) / 4) : step;
      if (algorithm_.is_global()) {
        constexpr double widest = 1e10;
        lower_[i] = std::max(lower_[i], x - widest);
        upper_[i] = std::min(upper_[i], x + widest);
        continue;
      }
      // Some algorithms take their steps from the width of the box, and a huge one hangs COBYLA.
      // So distant bounds are left to the guard.
      const double horizon = algorithm_.has(ignores_bounds) ? -1 : 10;
      if (x - lower_[i] > horizon) lower_[i] = -infinity;
      if (upper_[i] - x > horizon) upper_[i] = infinity;
    }
    nlopt_set_lower_bounds1(optimizer_.get(), -infinity);
    nlopt_set_upper_bounds(optimizer_.get(), upper_.data());
    nlopt_set_lower_bounds(optimizer_.get(), lower_.data());
    nlopt_set_initial_step(optimizer_.get(), steps_.data());
  }

  // Gradient methods begin by stepping the length of the gradient, so it is scaled to a fair step.
  double unit_of_value() const {
    double steepest = first_step;
    if (!algorithm_.is_global())
      for (const double slope : best_.gradient) steepest = std::max(steepest, std::abs(slope));
    return std::min(steepest, 1e300) / first_step;
  }

  bool is_on_bound(const Objective& objective) const {
    for (std::size_t i = 0; i < steps_.size(); ++i)
      if (best_.x[i] == objective.lower(i) || best_.x[i] == objective.upper(i)) return true;
    return false;
  }

  const Algorithm& algorithm_;
  int restarts_;
  std::uint64_t global_budget_;
  Optimizer optimizer_;
  Optimizer local_{nullptr, nlopt_destroy};
  Trial best_, trial_;
  std::vector<double> start_, lower_, upper_, steps_;
  bool was_steep_ = false;
};

}  // namespace
}  // namespace nestim::nlopt

NESTIM_MINIMIZER(nestim::nlopt::Nlopt)
