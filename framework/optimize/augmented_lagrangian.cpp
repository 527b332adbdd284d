#include <algorithm>
#include <cmath>
#include <utility>

#include <nestim/optimize/augmented_lagrangian.hpp>
#include <nestim/optimize/penalized.hpp>

namespace nestim {
namespace {

// How the rounds go.
struct Schedule {
  double first_penalty;  // in units of what a large change of the start does to the function
  double growth;         // of the penalty
  std::uint64_t rounds;  // to a budget: a crawl or a global search would take all of it in one
  // The violation that a round may always reach. Under too small a penalty, the function may fall
  // without end outside the constraints, or lead to where they are level.
  double leash;
};

constexpr Schedule local_schedule{10, 10, 4, 0.1};
// Samples seldom hit the narrow valley of a high penalty, and each round starts afresh.
constexpr Schedule global_schedule{0.3, 3, 10, infinity};

class MethodOfMultipliers {
 public:
  MethodOfMultipliers(const Minimizer& minimizer, void* instance, const nestim_objective& problem,
                      double* x, nestim_claim& claim)
      : minimizer_(minimizer),
        is_global_(minimizer.needs(NESTIM_NEEDS_BOX)),
        schedule_(is_global_ ? global_schedule : local_schedule),
        instance_(instance),
        problem_(problem),
        x_(x, problem.dimension),
        claim_(claim),
        penalized_(problem, problem.equality_count + (minimizer.takes(NESTIM_TAKES_INEQUALITIES)
                                                          ? 0
                                                          : problem.inequality_count)) {}

  nestim_status run() {
    const nestim_status at_start = penalized_.begin(x_.data());
    if (at_start == NESTIM_FAILED) return at_start;
    if (at_start == NESTIM_STOP) return NESTIM_INFEASIBLE;
    if (at_start == NESTIM_OK) accept();
    if (at_start == NESTIM_OK && is_global_) keep_if_best();
    penalized_.raise_penalty(schedule_.first_penalty);

    constexpr int most_rounds = 60;
    constexpr double most_growth = 1e16;  // beyond, the function is lost beside the penalty
    const double most_penalty = most_growth * penalized_.penalty();
    ask_for_share_of(penalized_.penalty());
    for (int round = 0; round < most_rounds && penalized_.penalty() < most_penalty; ++round) {
      const nestim_status status = run_round();
      if (status == NESTIM_FAILED) return status;
      if (status != NESTIM_OK && accepted_.empty()) return NESTIM_INFEASIBLE;
      const Ending ending = penalized_.ending();
      if (status != NESTIM_OK || ending == Ending::strayed)
        std::ranges::copy(accepted_, x_.begin());
      if (status != NESTIM_OK || ending == Ending::all_spent) return break_off();
      if (ending != Ending::strayed && !conclude_round()) continue;
      if (ending != Ending::strayed && restore()) return NESTIM_OK;
      penalized_.raise_penalty(schedule_.growth);
    }
    claim_.reason = "no penalty brought it onto the constraints";
    return break_off();
  }

 private:
  using Ending = PenalizedProblem::Ending;

  nestim_status run_round() {
    const nestim_status status =
        minimizer_.plugin->minimize(instance_, &next_round(), x_.data(), &claim_);
    if (status != NESTIM_OK) return status;
    const bool is_finite = std::ranges::all_of(x_, [](double x) { return std::isfinite(x); });
    return is_finite ? penalized_.move_to(x_.data()) : nestim_status{NESTIM_INFEASIBLE};
  }

  const nestim_objective& next_round() {
    // The last round of a global search leaves room for its result to be valued.
    const std::uint64_t share = problem_.max_evaluations / schedule_.rounds;
    const std::uint64_t budget = is_global_ && share > 2 ? share - 2 : share + 1;
    return penalized_.round(tolerance_, budget, std::max(schedule_.leash, 2 * violation_));
  }

  // True if no more is to be had.
  bool conclude_round() {
    constexpr double due_progress = 0.25;
    // A miss that costs no more than noise is out of a minimizer's sight. From so near, the
    // restoration loses no more than that either.
    constexpr double near = 1e-5;
    constexpr double blur = 10;
    accept();
    const PenalizedProblem::Miss miss = penalized_.update_multipliers();
    if (is_global_) keep_if_best();
    const bool is_whole = penalized_.ending() == Ending::by_itself || is_global_;
    if (miss.share <= problem_.constraint_tolerance ||
        (miss.share < near && miss.cost <= problem_.tolerance + blur * penalized_.noise()))
      return std::exchange(tolerance_, problem_.tolerance) == problem_.tolerance && is_whole;
    if (miss.share > due_progress * last_miss_) penalized_.raise_penalty(schedule_.growth);
    last_miss_ = miss.share;
    ask_for_share_of(miss.cost);
    return false;
  }

  // While the multipliers are rough, so may the minimum be.
  void ask_for_share_of(double cost) {
    constexpr double share = 1e-7;
    tolerance_ = std::max(problem_.tolerance, share * cost);
  }

  void accept() {
    accepted_.assign(x_.begin(), x_.end());
    violation_ = penalized_.violation();
    if (!is_global_ && penalized_.is_feasible()) reserve_ = accepted_;
  }

  // The rounds of a global search are independent, so any may be the best.
  void keep_if_best() {
    std::vector<double> point(x_.begin(), x_.end());
    nestim_evaluation there{.size = sizeof there};
    if (!restore_feasibility(problem_, penalized_.multipliers(), point.data()) ||
        problem_.evaluate(problem_.context, point.data(), &there) != NESTIM_OK ||
        there.value >= reserve_value_)
      return;
    reserve_value_ = there.value;
    reserve_ = std::move(point);
  }

  // The last digits of the constraints cost a minimizer most, and this next to nothing.
  bool restore() {
    if (!is_global_ || reserve_.empty())
      return restore_feasibility(problem_, penalized_.multipliers(), x_.data());
    std::ranges::copy(reserve_, x_.begin());
    return true;
  }

  nestim_status break_off() {
    claim_.success = 0;
    if (!restore()) std::ranges::copy(reserve_, x_.begin());
    return NESTIM_OK;
  }

  const Minimizer& minimizer_;
  bool is_global_;
  Schedule schedule_;
  void* instance_;
  const nestim_objective& problem_;
  std::span<double> x_;
  nestim_claim& claim_;
  PenalizedProblem penalized_;
  std::vector<double> accepted_;  // where the last round ended, or the start
  double violation_ = infinity;   // there
  std::vector<double> reserve_;   // a feasible point to fall back on
  double reserve_value_ = infinity;
  double last_miss_ = infinity;
  double tolerance_ = 0;  // of the next round
};

}  // namespace

bool needs_augmented_lagrangian(const Minimizer& minimizer, const nestim_objective& problem) {
  return (problem.equality_count > 0 && !minimizer.takes(NESTIM_TAKES_EQUALITIES)) ||
         (problem.inequality_count > 0 && !minimizer.takes(NESTIM_TAKES_INEQUALITIES));
}

nestim_status minimize_augmented(const Minimizer& minimizer, void* instance,
                                 const nestim_objective& problem, double* x, nestim_claim& claim) {
  return MethodOfMultipliers(minimizer, instance, problem, x, claim).run();
}

}  // namespace nestim
