// Fitted values with their bands, at the data's rows or along one predictor. A number that does not
// exist is NaN.
#pragma once

#include <string>
#include <vector>

#include <nestim/data/table.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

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
};

}  // namespace nestim
