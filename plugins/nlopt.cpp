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
constexpr double widest = 1e10;  // from the start to a bound that NLopt is told of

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
        evaluator_(setup.dimension),
        start_(setup.dimension, 0),
        lower_(setup.dimension),
        upper_(setup.dimension),
        steps_(setup.dimension) {
    if (!algorithm_.has(delegates)) return;
    local_ = make_optimizer(algorithm_.uses_gradient() ? "LD_SLSQP" : "LN_BOBYQA", steps_.size());
    if (algorithm_.has(passes_inequalities) && !algorithm_.uses_gradient())
      constrained_local_ = make_optimizer("LN_COBYLA", steps_.size());
  }

  Claim minimize(Objective& objective, std::span<double> x) {
    const unsigned wanted = algorithm_.method.needs & NESTIM_GRADIENT;
    is_raw_ = objective.is(NESTIM_RAW);
    evaluator_.begin(objective, x);
    evaluator_.at(x.data(), wanted);
    start_ = best();
    Generator generator(objective.seed());
    Guard guard(evaluator_, wanted, algorithm_.has(random) ? &generator : nullptr);
    const Claim claim = algorithm_.is_global()
                            ? run(objective, guard, x, first_step, global_budget_)
                            : run_until_settled(objective, guard, x);
    std::ranges::copy(best().x, x.begin());
    return evaluator_.checked(claim);
  }

 private:
  const Trial& best() const { return evaluator_.best(); }

  // A simplex collapses, a model goes stale, a scale that suited the start suits nothing else:
  // the same algorithm started afresh finds out.
  Claim run_until_settled(Objective& objective, Guard& guard, std::span<double> x) {
    if (!evaluator_.has_best()) return bad_start;
    double step = first_step;
    Claim claim{};
    for (int restart = 0;; ++restart) {
      const Rank before = evaluator_.rank();

      const Claim latest = run(objective, guard, x, step, INT_MAX);
      const bool gained =
          evaluator_.rank().beats(before, std::max(objective.tolerance(), best().noise()));
      if (gained || !claim.success) claim = latest;
      if (is_raw_ || restart == restarts_ || objective.stopped()) return claim;

      // A run may also end just short of the constraints, far from the last point that met them.
      if (const Trial* end = evaluator_.lower_outside();
          end && !gained && distance(end->x, start_.x) > least_restart_step &&
          distance(end->x, best().x) > least_restart_step) {
        start_ = *end;
        continue;
      }

      // A first step that overshoots can hide a minimum beside a bound or an infeasible region.
      const bool doubtful = guard.troubled() || is_on_bound(objective);
      const bool can_look_closer = !algorithm_.uses_gradient() && step > least_restart_step;
      const bool is_simple = x.size() == 1 && claim.success && !doubtful && !was_steep_ &&
                             objective.constraint_count() == 0;
      if (is_simple || !(gained || (doubtful && can_look_closer))) return claim;
      step = std::clamp(gained ? distance(start_.x, best().x) / 4 : step / 30, least_restart_step,
                        first_step);
      start_ = best();
    }
  }

  // One run of the algorithm from `start_`, with `x` for NLopt to work in.
  Claim run(Objective& objective, Guard& guard, std::span<double> x, double step,
            std::uint64_t budget) {
#ifdef NESTIM_NLOPT_LACKS_LUKSAN
    // NLopt would say so on standard output, among the results.
    if (algorithm_.has(luksan)) return {false, "this build of NLopt lacks the algorithm"};
#endif
    std::ranges::copy(start_.x, x.begin());
    set_box(objective, step);
    const Guard::Terms terms = terms_for(objective, budget);
    was_steep_ = terms.unit > 1e4;
    nlopt_opt optimizer = optimizer_.get();
    if (local_) {
      const bool has_inequalities = objective.constraint_count() > objective.equalities();
      nlopt_opt local =
          (constrained_local_ && has_inequalities ? constrained_local_ : local_).get();
      set_tolerance(local, objective, terms.unit);
      nlopt_set_local_optimizer(optimizer, local);
    }
    // A global algorithm would stop at its first small gain, wherever that was.
    if (!algorithm_.is_global()) set_tolerance(optimizer, objective, terms.unit);
    nlopt_set_maxeval(optimizer, static_cast<int>(terms.budget));

    guard.begin(optimizer, terms);
    if (!guard.constrain(constraint_tolerances(objective), algorithm_.has(joins_constraints)))
      return {false, "NLopt takes no more equalities than parameters"};
    double value = 0;
    const nlopt_result result = nlopt_optimize(optimizer, x.data(), &value);
    return guard.interruption().value_or(claim_of(result));
  }

  Guard::Terms terms_for(const Objective& objective, std::uint64_t budget) const {
    const bool is_constrained = objective.constraint_count() > 0;
    Guard::Terms terms{.linear_range = is_raw_ ? 1e30 : 1e6};
    terms.budget =
        std::clamp<std::uint64_t>(std::min(budget, objective.max_evaluations()), 1, INT_MAX / 8);
    // Some local algorithms cycle for ever once they have arrived. Under constraints, though, most
    // of the way may lie outside them.
    terms.patience =
        algorithm_.is_global() ? terms.budget : (is_constrained ? 1000 : 100) * steps_.size();
    if (is_raw_) return terms;
    terms.unit = unit_of_value(objective);
    terms.origin = std::abs(start_.value) < 1e10 ? start_.value : 0;
    // AUGLAG takes its first penalty from the size of the value, and 0 would give it none.
    if (is_constrained && algorithm_.has(delegates)) terms.origin -= terms.unit;
    return terms;
  }

  // NLopt stops on the last gain, which can be far less than what remains. Below the noise, though,
  // it would never stop. A raw run is the only one, and the noise at its start may be far too much.
  void set_tolerance(nlopt_opt optimizer, const Objective& objective, double unit) const {
    const double noise = !is_raw_ && std::abs(start_.value) < 1e10 ? start_.noise() : 0;
    nlopt_set_ftol_abs(optimizer, std::max(objective.tolerance() / 100, noise) / unit);
    nlopt_set_ftol_rel(optimizer, is_raw_ ? 2 * epsilon : 0);
  }

  std::span<const double> constraint_tolerances(const Objective& objective) {
    constexpr double margin = 0.01;  // since the constraints may be flatter where the run ends
    tolerances_.assign(objective.constraint_count(), 0);
    if (tolerances_.empty()) return {};
    if (const ConstraintValues* at = evaluator_.constraints_at(start_.x.data()))
      for (std::size_t j = 0; j < tolerances_.size(); ++j)
        tolerances_[j] = margin * objective.constraint_tolerance() * at->sizes[j];
    return tolerances_;
  }

  void set_box(const Objective& objective, double step) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const double x = start_.x[i];
      lower_[i] = objective.lower(i);
      upper_[i] = objective.upper(i);
      steps_[i] = lower_[i] < upper_[i] ? std::min(step, (upper_[i] - lower_[i]) / 4) : step;
      if (algorithm_.is_global()) {
        lower_[i] = std::max(lower_[i], x - widest);
        upper_[i] = std::min(upper_[i], x + widest);
        continue;
      }
      // Some algorithms take their steps from the width of the box, and a huge one hangs COBYLA.
      // So distant bounds are left to the guard.
      double horizon = is_raw_ ? widest : 10;
      if (algorithm_.has(ignores_bounds)) horizon = -1;
      if (x - lower_[i] > horizon) lower_[i] = -infinity;
      if (upper_[i] - x > horizon) upper_[i] = infinity;
    }
    nlopt_set_lower_bounds1(optimizer_.get(), -infinity);
    nlopt_set_upper_bounds(optimizer_.get(), upper_.data());
    nlopt_set_lower_bounds(optimizer_.get(), lower_.data());
    nlopt_set_initial_step(optimizer_.get(), is_raw_ ? nullptr : steps_.data());
  }

  // Gradient methods begin by stepping the length of the gradient, so it is scaled to a fair step.
  // Some stop where it is below 1e-8, so under a tolerance finer than that allows it is raised too.
  double unit_of_value(const Objective& objective) const {
    constexpr double gain_at_fixed_stop = 1e-16;
    if (algorithm_.is_global() || !algorithm_.uses_gradient()) return 1;
    double steepest =
        first_step * std::clamp(objective.tolerance() / gain_at_fixed_stop, 1e-10, 1.0);
    for (const double slope : start_.gradient) steepest = std::max(steepest, std::abs(slope));
    return std::min(steepest, 1e300) / first_step;
  }

  bool is_on_bound(const Objective& objective) const {
    for (std::size_t i = 0; i < steps_.size(); ++i)
      if (best().x[i] == objective.lower(i) || best().x[i] == objective.upper(i)) return true;
    return false;
  }

  const Algorithm& algorithm_;
  int restarts_;
  std::uint64_t global_budget_;
  Optimizer optimizer_;
  Optimizer local_{nullptr, nlopt_destroy};
  Optimizer constrained_local_{nullptr, nlopt_destroy};  // where `local_` takes no inequalities
  Evaluator evaluator_;
  Trial start_;  // of the run
  std::vector<double> lower_, upper_, steps_, tolerances_;
  bool is_raw_ = false, was_steep_ = false;
};

}  // namespace
}  // namespace nestim::nlopt

NESTIM_MINIMIZER(nestim::nlopt::Nlopt)
