// The numbers behind the figures of lifetimes, response times, extremes and mixtures. A number that
// does not exist is NaN.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/result/regression.hpp>

namespace nestim {

struct ChartPoint {
  double x = not_a_number, y = not_a_number;
  double lower = not_a_number, upper = not_a_number;  // the pointwise interval of y
  double count = 1;                                   // of units
};

// Rows that share the levels of some columns, or else a point of `inference.at`.
struct Stratum {
  LevelLabels levels;
  bool is_setting = false;
};

struct ChartSeries {
  enum class Role {
    observed,   // as the data alone estimate it
    fitted,     // by `fit`
    component,  // the share of `fitted` that is due to component number `part`
    censored,   // the times at which units left, on the observed survival
    bars,       // each bar's height at its left edge; the last point only closes them
    rows,       // the data themselves, each between `lower` and `upper`
    pairs,      // observed against fitted
    setting,    // `fitted` at the points of `inference.at`
    scale       // the height on probability paper of each probability x
  };

  Role role;
  std::size_t stratum = 0;
  std::optional<std::size_t> fit{};  // an index into Fits::fits; over all groups, the first's
  std::vector<ChartPoint> points{};
  std::optional<std::size_t> part{};  // the choice, or the component
  double probability = not_a_number;  // of a line of quantiles
};

struct Chart {
  // Each with its x and y.
  enum class Kind {
    paper,          // probability, response
    survival,       // response, probability of a greater one
    hazard,         // response, hazard; an observed one is the mean between two points
    life_stress,    // covariate, response
    conditions,     // response, density
    quantiles,      // quantile, probability of a smaller response with that choice
    choices,        // response, density with that choice
    return_levels,  // 1 / the probability of a greater response, response
    components      // response, density; or with a covariate: that, response
  };

  Kind kind;
  std::string response{}, covariate{};
  bool is_logarithmic = false;            // the response is best seen so
  bool is_covariate_logarithmic = false;  // likewise
  std::vector<Stratum> strata{};          // those of rows come first
  std::vector<std::string> averaged{};    // the columns that differ within a stratum
  std::vector<std::string> choices{};     // their labels
  std::string choice_column{};
  std::vector<ChartSeries> series{};
  double probability = not_a_number;       // of the quantile that matters most
  double beyond = 0;                       // the share of all units that failed in no bar
  std::size_t groups = 1, all_groups = 1;  // that it covers, and that there are
  bool is_truncated = false;
  bool is_censored = false;
  bool is_inspected = false;  // some failures are known only to lie in an interval
  bool is_discrete = false;
  bool lacks_observed = false;  // the data of some stratum allow no estimate of their own
  bool is_thinned = false;
};

// As `show` of [figures] names them.
constexpr std::string_view name_of(Chart::Kind kind) {
  constexpr auto names =
      std::to_array<std::string_view>({"paper", "survival", "hazard", "life-stress", "conditions",
                                       "quantiles", "choices", "return-levels", "components"});
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace nestim
