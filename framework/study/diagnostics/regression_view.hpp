// The rows of a regression, and the curves and residuals of each fit.
#pragma once

#include <nestim/inference/cutoff.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/diagnostics/design.hpp>

namespace nestim {

class RegressionView {
 public:
  // The first three must outlive it. It keeps about `most_dots` rows, the outliers among them.
  RegressionView(const DrawnFit& first, const RowDesign& design, const FiguresPlan& figures,
                 std::size_t most_dots);

  // The solver must stand at the fit's estimates.
  void overlay(const DrawnFit& one, Solver& solver, const Fit& fit,
               const std::optional<Cutoff>& cutoff);
  // Call after the last overlay.
  Regression finish();

 private:
  double x_of(std::size_t row) const;
  double trials_of(std::size_t row) const;
  // `tails` has the probability of a more extreme value for each row, or is empty.
  void choose_dots(std::span<const double> tails);
  std::vector<double> grid_of(std::size_t level) const;
  // Pools the rows into classes of `x`, which has a value for each of them.
  std::vector<Dot> pooled(std::span<const std::size_t> rows, std::span<const double> x) const;

  const DrawnFit& first_;
  const RowDesign& design_;
  const FiguresPlan& figures_;
  std::size_t most_dots_;
  std::vector<std::size_t> dotted_;
  Regression regression_;
};

}  // namespace nestim
