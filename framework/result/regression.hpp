// The numbers behind the figures of a regression, and of counts. One that does not exist is NaN.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <nestim/result/bands.hpp>
#include <nestim/result/xy.hpp>

namespace nestim {

// Each column, with the label or the number that some rows share in it.
using LevelLabels = std::vector<std::pair<std::string, std::string>>;

struct ValueRange {
  double lower = not_a_number, upper = not_a_number;
};

// A row, or several rows of proportions pooled.
struct Dot {
  double x;             // on the regression's axis
  double lower, upper;  // of the response
  double count;
  bool is_outlier = false;  // kept for that, where rows are thinned
  std::size_t level = 0;    // an index into Regression::levels
  // The response's error bar: one `sigma` to each side, or Wilson's interval of a proportion.
  ValueRange bar{};
  double sigma_x = not_a_number;
};

struct FittedCurve {
  std::vector<double> grid;
  std::vector<Band> bands;           // one for each point of the grid
  std::vector<double> population{};  // likewise, with random effects: that of the median group
};

// A value of the predictor that `inverse(y)` has read from the curve of a level.
struct CurveReading {
  std::size_t level;
  Xy point;
  ValueRange interval;  // of x
};

// What one fit makes of the rows.
struct RegressionFit {
  enum class Residuals {
    plain,         // observed less fitted, where all rows have the same spread
    standardized,  // that over the row's standard deviation, for normal errors
    quantile       // the normal score of the row's probability under the fit (Dunn and Smyth)
  };

  std::size_t fit = 0;     // an index into Fits::fits
  bool is_median = false;  // the fitted value, where that need not be the mean
  bool is_common = false;  // all levels have one curve
  Residuals kind = Residuals::plain;
  bool has_effects = false;             // fitted values and residuals take each level's own
  std::vector<double> fitted{};         // one for each dot
  std::vector<ValueRange> residuals{};  // likewise, of its two ends
  std::vector<Xy> scores{};             // of all rows, against normal quantiles
  std::vector<FittedCurve> curves{};    // one for each level, if there is an axis
  // Of proportions: rows with like fitted values, pooled. Their x is the fitted proportion.
  std::vector<Dot> calibration{};
  std::vector<CurveReading> unknowns{};
};

// The rows of a group, with the fits that share a response.
struct Regression {
  // What the rows can be laid along: one predictor, or else their levels, numbered from 0.
  enum class Axis { none, predictor, levels };

  std::string response, predictor{};
  Axis axis = Axis::none;
  bool is_logarithmic = false;           // the predictor's axis
  bool is_logarithmic_response = false;  // likewise
  bool is_proportion = false;            // responses are divided by their trials
  bool is_binary = false;                // every row has one trial
  std::size_t rows = 0;                  // of which `dots` may hold only some
  std::size_t all_levels = 0;            // of which `levels` may hold only the first
  std::vector<LevelLabels> levels{};
  std::vector<Dot> dots{};
  std::vector<Dot> pooled{};  // of proportions: the rows of a level with like x
  std::vector<RegressionFit> fits{};
};

// How many units fall in each class of counts.
struct Frequencies {
  struct Expected {
    std::size_t fit;
    std::vector<double> units;
  };

  std::string response;
  LevelLabels level{};                 // empty: all rows
  std::size_t rows = 0, all_rows = 0;  // those that are counted, of all
  // Class i is above edges[i] and up to edges[i + 1]. The outer edges are infinite.
  std::vector<double> edges{};
  // Whether a fit allows more than one count in the first class, and in the last.
  bool is_open_below = false, is_open_above = false;
  std::vector<double> observed{};
  std::vector<Expected> expected{};
};

}  // namespace nestim
