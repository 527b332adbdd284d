// The numbers behind the pictures of `fit`. They are few, however large the data. A number that
// does not exist is NaN.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <nestim/plan/plan.hpp>
#include <nestim/result/chart.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/result/regression.hpp>
#include <nestim/result/xy.hpp>

namespace nestim {

struct Histogram {
  double first = 0, width = 0;
  std::vector<double> densities;
  double beyond = 0;  // the share of the distribution that lies in no bar
};

// What one fit makes of some rows.
struct Overlay {
  std::size_t fit = 0;          // an index into Fits::fits
  std::vector<Xy> quantiles{};  // fitted against observed
  std::vector<Xy> density{}, cdf{};
};

// The rows of a group that share their levels and have no covariates, with the fits that have
// estimates.
struct View {
  std::string response;
  LevelLabels level;  // empty without `per`
  std::size_t rows = 0;
  std::size_t all_levels = 0;  // of which the first have a view
  bool is_censored = false;
  bool is_discrete = false;

  // The distribution as the data alone estimate it.
  Histogram histogram{};
  std::vector<Xy> probabilities{};
  std::size_t steps = 0;  // of that estimate, of which `probabilities` may hold only some

  std::vector<Overlay> overlays{};
};

// How a parameter is best seen.
struct Dimension {
  std::string name;
  bool is_gap = false;  // a shift, given as its distance below the least value
  bool is_logarithmic = false;
  double estimate = not_a_number;
};

// Heights are the criterion above its value at the optimum or, if there is none, above the least
// that was seen. Their unit is that of a log-likelihood. The profile of an objective without data
// has its plain values, and its surface rises in their units.
struct ProfileCurve {
  Dimension dimension;
  std::vector<Xy> points{};
  bool is_conditional =
      false;  // on the boundary estimate of a shift; of an objective, on all others
};

struct Surface {
  Dimension x, y;
  Xy low{}, high{};  // the corners
  std::size_t side = 0;
  std::vector<double> heights{};   // x runs fastest; infinite where the criterion has no value
  std::size_t evaluated_side = 0;  // if less than `side`, the rest is interpolated
  std::vector<bool> is_barred{};   // by a constraint, for each height; empty without any
  bool has_many_optima = false;
  Xy likelihood_estimate{};  // only then
};

struct ProfileCurves {
  std::size_t fit = 0;
  std::string estimator{};
  double cut = not_a_number;  // the height at which profile intervals end
  std::size_t free_parameters = 0;
  std::vector<ProfileCurve> profiles{};
  std::optional<Surface> surface{};
};

struct GroupDiagnostics {
  std::size_t first_fit = 0;  // the group's fits follow it
  // Cleared where the figures of a special kind of data replace "curve" and "distribution".
  bool suits_general = true;
  std::vector<Chart> charts{};
  std::vector<View> views{};
  std::vector<Regression> regressions{};  // one for each response
  std::vector<Frequencies> frequencies{};
  std::vector<ProfileCurves> fit_curves{};
};

struct Diagnostics {
  std::size_t groups = 0, fits_per_group = 0;
  std::size_t drawn_per_group = 0;
  std::vector<GroupDiagnostics> chosen{};  // those that need attention first
  FiguresPlan figures{};
  std::vector<Chart> charts{};  // over all groups
};

}  // namespace nestim
