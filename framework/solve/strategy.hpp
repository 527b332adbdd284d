// A plan's strategy, checked against one problem. It never changes and is shared by all threads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <nestim/model/problem/problem.hpp>
#include <nestim/solve/options.hpp>
#include <nestim/support/error.hpp>

namespace nestim {

struct Strategy {
  struct Level {
    std::vector<std::size_t> parameters;  // free ones only; never empty
    std::size_t estimator = 0;            // an index into `estimators`
    std::optional<Minimizer> minimizer;
  };

  std::string name;
  std::vector<Estimator> estimators;  // each once; the first is that of the outermost level
  std::vector<Level> levels;          // outermost first; none if every parameter is fixed
  // What the framework uses where a plan names nothing.
  Estimator likelihood;
  Toolkit toolkit;
  std::uint64_t seed = 1;
  bool counts_priors = false;  // or it finds starts for one that does

  bool is_relaxed = false;  // it leaves out the constraints, to find starts for one that has them
  std::size_t starts = 1;
  bool is_raw = false;
  std::size_t nodes = 0;  // as in StrategyPlan

  bool is_mixed() const { return estimators.size() > 1; }
  bool names_a_minimizer() const;
};

// Whether the differences of its criterion are log-likelihood ratios.
inline bool maximizes_likelihood(const Strategy& strategy) {
  return !strategy.is_mixed() && strategy.estimators[0].is(NESTIM_IS_LIKELIHOOD);
}

// The plan is sound, but one of its minimizers cannot take this problem.
struct UnsuitedMinimizer : Error {
  UnsuitedMinimizer(std::string_view place, const std::string& why, std::string_view remedy)
      : Error(place, "the minimizer " + why, remedy), reason("The minimizer " + why + ".") {}

  std::string reason;
};

// `written` stands in the place of the plan's strategy number `index`.
Strategy compile_strategy(const Plan& plan, const Problem& problem, const Registry& registry,
                          const StrategyPlan& written, std::size_t index);
// One for each strategy of the plan, or the default one. Mistakes throw an Error with their place.
std::vector<Strategy> compile_strategies(const Plan& plan, const Problem& problem,
                                         const Registry& registry);

// The default search for the same criterion, without the constraints.
Strategy relaxed_strategy(Strategy strategy);
// A chain's minimizers, and then those of its fall-back.
std::vector<const Minimizer*> links_of(const Minimizer& first);

// Maximum likelihood by the default search, without constraints, with the toolkit and seed of
// another strategy.
Strategy plain_strategy(const Problem& problem, const Strategy& other);

// Why an estimator cannot take a problem, with or without its least squares; null if it can.
const char* objection_of(const Estimator& estimator, const Problem& problem, bool as_least_squares);

// Why a minimizer cannot take so many variables, in words that follow its name.
std::optional<std::string> objection_to_dimension(const Minimizer& minimizer,
                                                  std::size_t dimension);

}  // namespace nestim
