// Fitted values with their bands, at the data's rows or along one predictor. A number that does not
// exist is NaN.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <nestim/data/table.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

struct BandSettings {
  // Usually the median, and the mean of a count.
  enum class Of { usual, mean, quantile };

  Of of = Of::usual;
  double probability = 0.5;       // of a quantile
  std::optional<double> level{};  // by default the plan's
  bool is_population = false;     // with random effects: the median group, in place of a row's own
};

struct Band {
  double fitted = not_a_number;  // the median, which for symmetric errors is the curve
  double std_error = not_a_number;
  double lower = not_a_number, upper = not_a_number;                        // for the fitted value
  double prediction_lower = not_a_number, prediction_upper = not_a_number;  // for a new response
};

struct Observed {
  std::size_t line;
  double lower, upper;  // equal unless it is censored
  double count;
  double residual;     // observed less fitted, if it is exact
  double probability;  // of a smaller value under the fit, if it is exact: uniform if that is right
};

// Every list has one entry for each point, or none.
struct Bands {
  std::vector<std::string> predictor_names, factor_names;
  std::vector<std::vector<double>> predictors;
  std::vector<Factor> factors;
  std::vector<Observed> observed;  // empty on a grid
  std::vector<Band> bands;
  // Of the file, or for columns in memory the row counted from 1. Empty on a grid.
  std::vector<std::size_t> lines{};
};

}  // namespace nestim
