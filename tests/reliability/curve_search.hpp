// A slow multistart for least squares that shares no code with the framework: scalar shapes,
// Gram-Schmidt, and Levenberg-Marquardt on differences.
#pragma once

#include <limits>

#include "curve_cases.hpp"

namespace nestim::reliability {

// Values are minus the log-likelihood, up to a constant. This much of it counts as a difference.
inline constexpr double curve_resolution = 1e-3;

class CurveMultistart {
 public:
  using Vector = std::vector<double>;
  struct Spot {
    Vector p;  // the nonlinear coefficients
    double value = std::numeric_limits<double>::infinity();
  };

  explicit CurveMultistart(const CurveCase& sample) : case_(sample) {}

  // From the truth and from 15 other points for each nonlinear coefficient. Its value is infinite
  // if none is found.
  Spot best_interior_optimum();
  // With the linear coefficients at their best; infinite where the curve has no value.
  double value_at(const Vector& p);
  double value_of(double sum_of_squares) const;
  // Coefficient `held`, if there is one, stays where it is.
  Spot descend(Vector p, int steps, std::size_t held = -1);

 private:
  bool find_residuals(const Vector& p, Vector& residuals);
  std::vector<Vector> jacobian_at(const Vector& p, const Vector& residuals, std::size_t held);
  double size_of(const Vector& p, std::size_t i) const;
  bool has_merged_terms(const Vector& p);
  bool is_interior(const Spot& spot);

  const CurveCase& case_;
  // The columns of the terms, with the coefficients at which they were last worked out.
  std::vector<Vector> columns_;
  Vector columns_at_;
};

}  // namespace nestim::reliability
