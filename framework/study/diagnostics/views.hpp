// The data of one group, and what its fits make of them.
#pragma once

#include <nestim/inference/cutoff.hpp>
#include <nestim/model/problem/columns.hpp>
#include <nestim/result/diagnostics.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

class Views {
 public:
  // All must outlive it. A regression keeps about `most_dots` rows, its outliers among them.
  Views(const Problem& problem, const Columns& columns, const Sample& sample, std::size_t most_dots,
        GroupDiagnostics& group);

  // The point must stand at the fit's estimates.
  void overlay(Solver& solver, const Fit& fit, std::size_t index,
               const std::optional<Cutoff>& cutoff);
  // Call after the last overlay.
  void finish();

 private:
  struct Cell {
    std::vector<std::size_t> rows, dotted;
  };

  void describe(const Cell& cell, View& view) const;
  void choose_dots(std::size_t cell, std::span<const double> probabilities);

  const Sample& sample_;
  bool is_regression_, has_curve_;
  std::size_t most_dots_;
  double resolution_;
  std::vector<View>& views_;
  std::vector<Cell> cells_;
};

}  // namespace nestim
