#include <algorithm>
#include <cmath>
#include <limits>

#include <nestim/solve/solver.hpp>
#include <nestim/study/compare/attempt.hpp>
#include <nestim/study/compare/progress.hpp>
#include <nestim/study/compare/run_observer.hpp>
#include <nestim/study/compare/standard.hpp>

namespace nestim {
namespace {

// A fit is timed this often, but not again once that has taken so long in all. The time of one
// that found no optimum ranks nothing, and is worth less waiting.
constexpr int most_fits = 7;
constexpr double seconds_for_optimum = 1, seconds_for_miss = 0.05;

// The sum of squares that is as good as none: the residuals are a millionth of the response's
// spread or, if it has next to none, share ten digits with it.
double negligible_squares(const Observations& observations) {
  constexpr double of_spread = 1e-6;
  constexpr double of_size = 1e-10;
  const nestim_sample& response = observations.summary();
  const double* const sigma = observations.sigma();
  double sum = 0;
  for (std::size_t row = 0; row < response.rows; ++row) {
    const double x = response.x[row];
    const double residual = std::hypot(of_spread * (x - response.mean), of_size * x);
    sum += (response.weights ? response.weights[row] : 1) *
           std::pow(residual / (sigma ? sigma[row] : 1), 2);
  }
  return sum;
}

class Runner {
 public:
  Runner(const RunSpec& spec, const RunObserver::Terms& terms, Pulse& pulse)
      : spec_(spec),
        model_(*spec.model),
        strategy_(*spec.configuration->strategy),
        sample_(spec.dataset->sample(spec.dataset->groups()[spec.group], storage_)),
        observer_(terms, pulse) {}

  Attempt run(const Attempt* reference) {
    const bool finished = fit();
    if (finished) {
      read_diagnosis();
    } else {
      read_interruption();
    }
    if (result_.diagnosis.status == Status::refused) return std::move(result_);
    result_.evaluations = observer_.values().size();
    if (is_optimum(result_.diagnosis.status)) locate_optimum();
    measure_start();
    if (!reference) {
      measure_exactness();
      return std::move(result_);
    }
    const Standard standard(spec_, *reference,
                            is_optimum(reference->diagnosis.status) ? reference : nullptr);
    follow_values(standard);

    const bool at_optimum = is_optimum(result_.diagnosis.status) || standard.reached_by(result_);
    const double allowed = at_optimum ? seconds_for_optimum : seconds_for_miss;
    // Only a second fit can know when to read the clock.
    const int least_fits = at_optimum ? 2 : 1;
    for (int fits = 1; fits < most_fits && (fits < least_fits || spent_ < allowed); ++fits) {
      if (!finished) solver_.reset();
      fit();
    }
    result_.seconds_to_floor = std::fmin(result_.seconds_to_floor, result_.seconds);
    return std::move(result_);
  }

 private:
  // False if the budget cut it short, which leaves the solver unfit for another.
  bool fit() {
    const bool may_relax = !model_.constraints.empty() && !model_.objective;
    if (!solver_)
      solver_.emplace(model_, strategy_, &observer_, Audience{may_relax ? &observer_ : nullptr});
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
    result_.value = diagnosis.value * estimation.criterion().scale();
    for (const std::size_t coefficient : estimation.model().free())
      result_.estimates.push_back(solver_->estimates()[coefficient]);
  }

  void read_interruption() {
    result_.message = "The search used up its evaluations.";
    result_.value = std::ranges::min(observer_.values());
  }

  void measure_start() {
    Estimation& estimation = solver_->estimation();
    Criterion& criterion = estimation.criterion();
    if (estimation.is_least_squares() && model_.estimates_residual_sd())
      result_.logarithms = criterion.terms() / 2;
    if (observer_.start().empty()) return;
    if (const Quadratic* there = criterion.evaluate(observer_.start(), 0))
      result_.start_value = there->value * criterion.scale();
  }

  // The logarithm of a sum that is all rounding error can be anything.
  void measure_exactness() {
    if (result_.logarithms == 0 || !std::isfinite(result_.value)) return;
    Estimation& estimation = solver_->estimation();
    LeastSquares& squares = *estimation.model().likelihood().least_squares();
    const Vector& theta = solver_->conclusion().at.theta;
    const Quadratic* here = estimation.criterion().evaluate(theta, 0);
    if (!here || !squares.is_exact(theta.data())) return;
    const double enough = negligible_squares(estimation.model().observations());
    const double ratio =
        squares.variance_for(enough) / squares.variance_for(squares.rss(theta.data()));
    result_.exact_below = here->value + result_.logarithms * std::log(ratio);
  }

  void locate_optimum() {
    Estimation& estimation = solver_->estimation();
    const std::vector<std::size_t>& free = estimation.model().free();
    const double scale = estimation.criterion().scale();
    result_.floor = result_.value;
    result_.tolerance = 2 * negligible_gain * scale;
    result_.optimum = result_.estimates;
    if (free.empty()) return;
    const Space& space = solver_->conclusion().space;
    const Optimality here = estimation.local().test(space, solver_->conclusion().at.theta);
    result_.rounding = here.rounding * scale;
    result_.tolerance += 4 * result_.rounding;
    // The default search of one criterion has taken the last step itself.
    if (here.is_certified && (strategy_.names_a_minimizer() || strategy_.is_mixed()))
      take_last_step(space, here);
    // What rounding has left of a zero has no digits to share.
    constexpr double as_good_as_zero = 1e-7;  // of a large change, at an optimum without noise
    if (!model_.objective && !estimation.model().likelihood().is_exact(here.theta.data())) return;
    for (std::size_t k = 0; k < free.size(); ++k)
      if (std::abs(result_.optimum[k]) < as_good_as_zero * space[free[k]].scale)
        result_.optimum[k] = 0;
  }

  void take_last_step(const Space& space, const Optimality& here) {
    Estimation& estimation = solver_->estimation();
    const std::vector<std::size_t>& free = estimation.model().free();
    if (here.gain > here.rounding) result_.floor -= here.gain * estimation.criterion().scale();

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

  // A run that turns out to be the best has no goal yet, and is measured by where it ended.
  void follow_values(const Standard& standard) {
    const std::vector<double>& values = observer_.values();
    const double reach = result_.tolerance / 2;
    const bool is_certified = !std::isnan(result_.floor);
    const double least =
        standard.may_have_poles() && is_certified ? result_.floor - reach : -infinity;
    const auto first_below = [&](double most) {
      return std::ranges::find_if(values,
                                  [&](double value) { return value >= least && value <= most; });
    };
    const Goal* const goal = standard.goes_by_value() ? standard.reached_by(result_) : nullptr;
    auto arrival = goal ? first_below(goal->value + goal->tolerance) : values.end();
    if (arrival == values.end())
      arrival = first_below(is_certified ? result_.floor + reach : result_.value);
    result_.evaluations_to_floor = arrival == values.end()
                                       ? result_.evaluations
                                       : static_cast<std::uint64_t>(arrival - values.begin()) + 1;
    result_.counts = observer_.counts(result_.evaluations);
    result_.counts_to_floor = observer_.counts(result_.evaluations_to_floor);
    result_.falls = falls_of(values, least);
    result_.values_until_falls = observer_.values_until(result_.falls);
  }

  const RunSpec& spec_;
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
    return Runner(spec, terms, pulse).run(reference);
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
