// Calibration: the value of one predictor at which a curve has a given level.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <nestim/model/problem/curve_instance.hpp>

namespace nestim {

// The argument that a model's formula describes.
std::size_t curve_argument(const Problem& problem);
// The linear predictor at which an argument has exactly this value; not finite if there is none.
double exact_predictor(LinkFunction link, double value);

// The stretch of a fitted curve on which a root lies. At other parameters the root keeps to it.
struct CurveBranch {
  double root = not_a_number;
  double sign = 0;              // of the slope there
  Interval data;                // the range of the predictor's values
  bool is_logarithmic = false;  // the curve has no value below 0, and the range is then above 0
};

class InverseCurve {
 public:
  // The curve must outlive it.
  explicit InverseCurve(const Curve& curve);

  // The parameters are the problem's, and the predictors as in Columns. Number `open` is sought.
  void set(std::span<const double> parameters, std::span<const double> predictors, std::size_t open,
           double level);

  // Every root within the range of the predictor's values. If there is none, those that the curve
  // meets as it runs on from either end, before it turns or breaks.
  std::vector<CurveBranch> find(std::span<const double> values);
  // The root on that branch, with its gradient in the problem's parameters. Where the curve levels
  // off short of the level it is infinite, or 0 for a logarithm; where it turns or ceases, NaN.
  double follow(const CurveBranch& branch, std::span<double> gradient);

 private:
  // In the coordinate v, which is the predictor or its logarithm.
  struct Probe {
    double v, miss, slope;
  };

  void take_scale(const CurveBranch& branch);
  double v_of(double x) const;
  double x_of(double v) const;
  Probe probe(double v);
  double tolerance(double v) const;
  double noise(const Probe& at) const;
  double checked(const Probe& near) const;
  double between(Probe low, Probe high);
  double along_branch(Probe from);

  const Curve* curve_;
  CurveInstance instance_;
  std::vector<double> parameters_, predictors_;
  std::vector<const double*> pointers_;
  const double* const* columns_ = nullptr;  // of the last probe
  std::size_t open_ = 0, slope_column_ = 0;
  double level_ = 0;
  bool is_logarithmic_ = false;
  Interval range_;  // of the data, in v
  double span_ = 1;
};

}  // namespace nestim
