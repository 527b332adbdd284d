// What comparing minimizers or strategies gives back. A number that does not exist is NaN.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/result/status.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

// One model on one group of one plan.
struct ComparedProblem {
  std::string plan;                       // the file's name without .toml
  std::vector<std::string> by, group;     // the plan's grouping columns, and a label for each
  std::string model;                      // the distribution, the curve, or the formula
  std::string label;                      // no other problem has it: "boxbod", "trials id=3"
  std::size_t parameters = 0;             // that are searched
  Status status = Status::not_converged;  // an optimum if one is known, else the default search's
  std::string message;                    // why none is known
  std::vector<double> stated;             // the optima that the plan gives
};

// A strategy of the plans, with its own minimizers or with one that was put in their place.
struct Contender {
  std::string strategy;
  // "auto" for the default search, "a(option=1)" from a sweep, "a then b else c" for a chain and
  // its fall-back. Those of several levels are joined by " > ".
  std::string minimizer;
  std::string label;  // no other contender has it: whichever of the two tells them apart
  bool is_raw = false;
};

// The function that a run's minimizers get. Unless the run is raw, it is scaled.
enum class Seen {
  criterion,  // of a fit to data, where it is none of the last two
  objective,
  squares,      // their sum: of an objective's residuals, or of data with a known sd
  log_squares,  // n/2 times the logarithm of that, which is the likelihood with an estimated sd
  half_squares
};

constexpr std::string_view name_of(Seen seen) {
  constexpr std::array<std::string_view, 5> names{"criterion", "objective", "squares",
                                                  "log_squares", "half_squares"};
  return names[static_cast<std::size_t>(seen)];
}

// The points at which each was computed. A Jacobian of residuals counts as a gradient.
struct Counts {
  double values = not_a_number, gradients = not_a_number, hessians = not_a_number;
};

// Those of Moré and Wild (2009): the share of the way from the start to the best that may be left.
inline constexpr std::array accuracies{1e-1, 1e-3, 1e-5, 1e-7};
using PerAccuracy = std::array<double, accuracies.size()>;
inline constexpr PerAccuracy at_no_accuracy{not_a_number, not_a_number, not_a_number, not_a_number};

// The best value so far, after so many evaluations.
struct TracePoint {
  std::uint64_t evaluations = 0;
  // Above the best known, in its units. Zero if it is lost in rounding, and negative on the way
  // into a pole.
  double gap = 0;
};

// One contender on one problem from one start.
struct Run {
  enum class Outcome {
    solved,      // it reached an optimum that counts
    missed,      // anything else, where an optimum is known
    no_optimum,  // none is known for its criterion, so the run does not count in the ranking
    unsuited,    // the minimizer cannot take the problem, and was not run
    failed       // the minimizer reported an error, crashed or ran out of time
  };

  std::size_t problem = 0, contender = 0;  // indices into the comparison's lists
  std::size_t start = 0;                   // 0 is the plan's, and the others are perturbed
  Outcome outcome = Outcome::missed;
  bool ranked = false;  // whether an optimum is known for its criterion
  Status status = Status::not_converged;
  std::string message;  // whole sentences: why it is not solved
  bool claimed_success = false;
  bool false_claim = false;  // it claimed success at a point that is no optimum at all

  double objective = not_a_number, best_known = not_a_number;  // as `fit` prints them
  double digits = not_a_number;  // that its least accurate parameter shares with the best known
  std::uint64_t evaluations = 0;
  double seconds = not_a_number;
  // Until it first came as low as the best known. Only for a run that is solved.
  double evaluations_to_target = not_a_number, seconds_to_target = not_a_number;
  std::vector<TracePoint> trace;  // thinned; evaluations rise and the gap never does

  Seen sees = Seen::criterion;
  double tolerance = not_a_number;  // how near the best known is near enough
  bool below_stated = false;        // it ended clearly below every optimum that the plan states
  Counts counts, counts_to_target;
  PerAccuracy values_to_accuracy = at_no_accuracy;  // whether it is solved or not

  bool solved() const { return outcome == Outcome::solved; }
  // A closed form may take no evaluation, and counts as one.
  double cost() const { return std::max(evaluations_to_target, 1.0); }
};

constexpr std::string_view name_of(Run::Outcome outcome) {
  constexpr std::array<std::string_view, 5> names{"solved", "missed", "no_optimum", "unsuited",
                                                  "failed"};
  return names[static_cast<std::size_t>(outcome)];
}

// For each run, its `measure` over the least on the same problem from the same start. A run
// whose measure is NaN takes no part, and gets NaN.
std::vector<double> ratios_to_least(std::span<const Run> runs,
                                    const std::function<double(const Run&)>& measure);

// One contender's record over the runs that are ranked. Averages are over those that it solved.
struct Standing {
  std::size_t contender = 0;
  std::size_t runs = 0, solved = 0, false_claims = 0, unsuited = 0, failed = 0;
  double median_digits = not_a_number;
  double median_evaluations = not_a_number, median_seconds = not_a_number;  // to the target
  // The geometric mean of its evaluations to the target over the fewest that any contender took.
  double cost_ratio = not_a_number;
  Counts median_counts;  // to the target
};

struct Comparison {
  std::vector<ComparedProblem> problems;
  std::vector<Contender> contenders;
  // By problem, then start, then contender. A problem has none for the strategy of another plan.
  std::vector<Run> runs;
  std::vector<Standing> ranking;  // the most solved first, and then the lowest cost ratio
  std::size_t starts = 1;
  std::uint64_t budget = 0;        // of evaluations, for each run
  std::uint64_t seed = 1;          // of the first plan
  std::vector<std::string> notes;  // for standard error
};

}  // namespace nestim
