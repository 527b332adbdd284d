#include <algorithm>
#include <cmath>
#include <limits>

#include <nestim/solve/solver.hpp>
#include <nestim/study/compare/attempt.hpp>
#include <nestim/study/compare/run_observer.hpp>

namespace nestim {
namespace {

// A fit is timed this often, but not again once that has taken so long in all. The time of one
// that found no optimum ranks nothing, and is worth less waiting.
constexpr int most_fits = 7;
constexpr double seconds_for_optimum = 1, seconds_for_miss = 0.05;

// The best value so far, at each fifth more of evaluations and each tenfold fall towards the last.
// A value below `least` is from a pole or from some of the rows, and is passed over.
std::vector<TracePoint> trace_of(std::span<const double> values, double least) {
  std::vector<TracePoint> falls;
  for (std::size_t i = 0; i < values.size(); ++i)
    if (values[i] >= least && values[i] < (falls.empty() ? infinity : falls.back().gap))
      falls.push_back({i + 1, values[i]});
  std::vector<TracePoint> trace;
  for (const TracePoint& fall : falls) {
    const double last = falls.back().gap;
    if (trace.empty() || &fall == &falls.back() ||
        5 * fall.evaluations >= 6 * trace.back().evaluations ||
        10 * (fall.gap - last) < trace.back().gap - last)
      trace.push_back(fall);
  }
  return trace;
}

class Runner {
 public:
  Runner(const RunSpec& spec, const RunObserver::Terms& terms, Pulse& pulse)
      : model_(*spec.model),
        strategy_(*spec.configuration->strategy),
        sample_(spec.dataset->sample(spec.dataset->groups()[spec.group], storage_)),
        observer_(terms, pulse) {}

  Attempt run(bool is_timed) {
    const bool finished = fit();
    if (finished) {
      read_diagnosis();
    } else {
      read_interruption();
    }
    const bool at_optimum = is_optimum(result_.diagnosis.status);
    if (at_optimum) locate_optimum();
    follow_values();
    if (!is_timed || result_.diagnosis.status == Status::refused) return std::move(result_);

    const double allowed = at_optimum ? seconds_for_optimum : seconds_for_miss;
    // Only a second fit can know when to read the clock.
    const int least_fits = at_optimum ? 2 : 1;
    for (int fits = 1; fits < most_fits && (fits < least_fits || spent_ < allowed); ++fits) {
      if (!finished) solver_.reset();
      fit();
    }
    if (at_optimum) result_.seconds_to_floor = std::fmin(result_.seconds_to_floor, result_.seconds);
    return std::move(result_);
  }

 private:
  // False if the budget cut it short, which leaves the solver unfit for another.
  bool fit() {
    if (!solver_) solver_.emplace(model_, strategy_, &observer_);
    bool finished = true;
    observer_.start_clock(result_.evaluations_to_floor);
    try {
      solver_->solve(sample_);
    } catch (const BudgetSpent&) {
      finished = false;
    }
    const double seconds = observer_.seconds();
    spent_ += seconds;
    result_.seconds = std::fmin(result_.seconds, seconds);
    result_.seconds_to_floor = std::fmin(result_.seconds_to_floor, observer_.seconds_at_mark());
    return finished;
  }

  void read_diagnosis() {
    const Diagnosis& diagnosis = result_.diagnosis = solver_->diagnosis();
    if (diagnosis.status == Status::refused) {
      result_.message = diagnosis.cause;
      return;
    }
    Estimation& estimation = solver_->estimation();
    // A comparison shows no boundary estimates, so its message must not speak of them.
    result_.diagnosis.has_estimates &= diagnosis.status != Status::unbounded;
    result_.message = explain(diagnosis, estimation.model());
    result_.claimed_success =
        strategy_.names_a_minimizer() ? solver_->claimed_success() : is_optimum(diagnosis.status);
    result_.evaluations = solver_->evaluations();
    result_.scale = estimation.criterion().scale();
    for (const std::size_t coefficient : estimation.model().free())
      result_.estimates.push_back(solver_->estimates()[coefficient]);
  }

  void read_interruption() {
    result_.message = "The search used up its evaluations.";
    result_.evaluations = observer_.values().size();
    result_.diagnosis.value = std::ranges::min(observer_.values());
    result_.scale = solver_->estimation().criterion().scale();
  }

  void locate_optimum() {
    Estimation& estimation = solver_->estimation();
    const std::vector<std::size_t>& free = estimation.model().free();
    result_.floor = result_.diagnosis.value;
    result_.optimum = result_.estimates;
    if (free.empty()) return;
    const Space& space = solver_->conclusion().space;
    const Optimality here = estimation.local().test(space, solver_->conclusion().at.theta);
    result_.rounding = here.rounding;
    // The default search of one criterion has taken the last step itself.
    if (!here.is_certified || !(strategy_.names_a_minimizer() || strategy_.is_mixed())) return;
    if (here.gain > here.rounding) result_.floor -= here.gain;

    // Inner stages follow the outer ones, which a step of each on its own leaves out.
    constexpr Effort to_the_last_digit{1e-15};
    const Solution moved = strategy_.is_mixed()
                               ? estimation.local().minimize(space, here.theta, to_the_last_digit)
                               : Solution();
    for (std::size_t k = 0; k < free.size(); ++k) {
      const std::size_t i = free[k];
      result_.optimum[k] =
          moved.exists() ? moved.theta[i] + estimation.model().origin(i)
                         : result_.optimum[k] + space[i].slope_at(here.theta[i]) * here.step[i];
    }
  }

  void follow_values() {
    const std::vector<double>& values = observer_.values();
    if (std::isnan(result_.floor)) {
      result_.trace = trace_of(values, -infinity);
      return;
    }
    const double reach = negligible_gain + 2 * result_.rounding;
    const auto arrival = std::ranges::find_if(
        values, [&](double value) { return std::abs(value - result_.floor) <= reach; });
    result_.evaluations_to_floor = arrival == values.end()
                                       ? result_.evaluations
                                       : static_cast<std::uint64_t>(arrival - values.begin()) + 1;
    result_.trace = trace_of(values, result_.floor - reach);
  }

  const Problem& model_;
  const Strategy& strategy_;
  SampleStorage storage_;
  const Sample& sample_;
  RunObserver observer_;
  std::optional<Solver> solver_;
  Attempt result_;
  double spent_ = 0;
};

}  // namespace

Attempt attempt(const Benchmark& benchmark, const RunSpec& spec, const Attempt* reference,
                Pulse& pulse) {
  if (!spec.configuration->strategy)
    return {.diagnosis = {.status = Status::refused}, .message = spec.configuration->objection};
  const Diagnosis unknown;
  // A start depends on neither the contender nor the other plans.
  const RunObserver::Terms terms{
      .random = RandomStream(spec.configuration->strategy->seed, spec.group, spec.start),
      .spread = spec.start > 0 ? benchmark.settings().spread : 0,
      .budget = reference ? benchmark.settings().budget : std::numeric_limits<std::uint64_t>::max(),
      .diagnosis = reference ? reference->diagnosis : unknown};
  try {
    return Runner(spec, terms, pulse).run(reference != nullptr);
  } catch (const std::exception& error) {
    return failed_attempt(std::string("The search ended in an error: ") + error.what());
  } catch (...) {
    return failed_attempt("The search ended in an exception of an unknown kind.");
  }
}

Attempt failed_attempt(std::string message) {
  return {.failed = true, .message = std::move(message)};
}

}  // namespace nestim
