// What fitting gives back. A number that does not exist is NaN.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <nestim/result/status.hpp>
#include <nestim/result/test.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

struct Estimate {
  std::string name;
  double estimate = not_a_number;
  double std_error = not_a_number;
  double lower = not_a_number;
  double upper = not_a_number;
  bool fixed = false;
  // An end that is absent is the edge of the domain, which may be infinite. In an interval that was
  // sought, an end that is NaN was not found.
  bool has_interval = false;
  // Its interval is Wald's whichever kind was asked for, as for a named group of random effects.
  bool is_wald = false;
};

// Where a derived term stands in the grid that the lists of `at` span.
struct Prediction {
  std::string quantity;              // its name without the brackets
  std::vector<std::string> columns;  // the lists that it depends on, then the levels left open
  std::vector<std::string> values;   // one for each of those
};

// A covariance that is too large to hold. Each parameter's error is a sum of independent terms of
// unit variance: some that all parameters share, and some that only those of its block do.
struct CovarianceFactors {
  std::size_t shared = 0, own = 0;  // how many terms of each kind
  // For each parameter: its block, which is its level's number, or -1 for none.
  std::vector<std::int64_t> blocks;
  // For each parameter: its loading on each shared term, then on each own one. NaN if it has no
  // standard error.
  std::vector<double> loadings;

  bool empty() const { return blocks.empty(); }
  // Of two parameters, by their indices.
  double between(std::size_t i, std::size_t j) const;
};

// How many units of each kind a fit used.
struct Units {
  double exact = 0, right_censored = 0, left_censored = 0, interval_censored = 0;
  double rounded = 0;  // to a plan's `resolution`

  double censored() const { return right_censored + left_censored + interval_censored; }
  double total() const { return exact + rounded + censored(); }
};

// A constraint at the estimates.
struct ConstraintState {
  std::string text;
  double value = not_a_number;  // its left side less its right side
  bool active = false;          // an equality, or an inequality that holds the optimum
  // The rate at which the best `objective` changes as its right side rises.
  double multiplier = not_a_number;
};

// Where some of a strategy's several starts ended.
struct LocalOptimum {
  Status status = Status::not_converged;
  double objective = not_a_number;
  std::size_t starts = 0;
  std::vector<double> estimates;  // one for each of Fit::parameters
};

// One level's own value of a random parameter, at the mode of its deviations.
struct Effect {
  double estimate = not_a_number, std_error = not_a_number;
  double lower = not_a_number, upper = not_a_number;
  // From the population, on the scale on which deviations are normal.
  double deviation = not_a_number, deviation_std_error = not_a_number;
};

// Those of one column that some parameters are random over.
struct ColumnEffects {
  std::string column;
  std::vector<std::string> levels, parameters;
  std::vector<Effect> effects;  // by level, then parameter
};

// How the likelihood was integrated over random effects.
struct Integration {
  std::string method;     // "exact", "laplace" or "quadrature"; empty without random effects
  std::size_t nodes = 0;  // for each effect
};

// One model fitted to one group by one strategy.
struct Fit {
  std::vector<std::string> group;  // one label for each of Fits::by
  std::string model;               // the distribution, the curve, or the formula
  std::string strategy;
  Status status = Status::not_converged;
  std::string message;  // whole sentences; empty for a plain converged fit

  Units units;
  std::size_t dropped = 0;  // rows left out for a missing value

  std::vector<Estimate> parameters, derived;
  std::vector<Prediction> predictions;  // one for each of `derived`, or none without lists in `at`
  std::vector<double> covariance;       // of `parameters`, by rows; empty if there is none
  // Only where that is all but singular, as beside a timestamp: the rows of a matrix L for which it
  // is L'L. The variance of a sum of parameters then keeps its digits only if it is taken from L.
  std::vector<double> covariance_root;
  CovarianceFactors covariance_factors;  // in the place of both, beyond 2000 parameters

  double objective = not_a_number;
  double loglik = not_a_number, aic = not_a_number, bic = not_a_number;
  std::size_t estimated = 0;          // the parameters that `aic` counts
  double residual_df = not_a_number;  // of a normal regression with one estimated sd
  std::uint64_t evaluations = 0;
  double rss = not_a_number, residual_sd = not_a_number, orthogonal_error = not_a_number;

  // Among the models of one response, for the same group and strategy. 0: not ranked.
  std::size_t rank = 0;
  double delta_aic = not_a_number;
  double log_jacobian = 0;            // added to `loglik` to rank a transformed response
  double ks_distance = not_a_number;  // largest gap between the fitted and the empirical cdf

  std::vector<TestResult> tests;
  std::vector<ConstraintState> constraints;
  std::vector<LocalOptimum> optima;  // the best first; empty with one start
  std::string explanation;           // of the search, if it is asked for
  std::vector<ColumnEffects> effects{};
  Integration integration{};

  // Throws std::out_of_range for a name that is neither a parameter nor derived.
  const Estimate& operator[](std::string_view name) const;
  // Of two parameters, by their indices, however it is held. NaN if there is none.
  double covariance_of(std::size_t i, std::size_t j) const;
};

struct Outline;

// Every fit of a plan: by group, then model, then strategy.
struct Fits {
  std::string source;  // the data file
  std::string response;
  std::vector<std::string> by;
  std::vector<std::string> predictors;  // names in formulas that were taken as columns
  std::size_t filtered_out = 0;         // rows that `where` removed
  std::size_t ungrouped = 0;            // rows left out for a missing `by` label
  std::string intervals;                // "profile", "wald", "bootstrap" or "none"
  double level = 0.95;
  std::vector<Fit> fits;
  std::vector<std::string> notes;  // for standard error
  bool is_objective = false;       // without data, and so without any statistical figure
  // What was fitted, and how the data were read. With several models, `response` and `predictors`
  // are those of the first.
  std::shared_ptr<const Outline> outline;
  std::vector<OverallTest> overall_tests{};  // only with several groups
};

}  // namespace nestim
