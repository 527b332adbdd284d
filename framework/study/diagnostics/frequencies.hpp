// Counts in classes: how many units each has, and how many a fit expects.
#pragma once

#include <nestim/solve/solver.hpp>
#include <nestim/study/diagnostics/design.hpp>

namespace nestim {

class FrequencyView {
 public:
  // One table for each of a few levels if the rows differ in nothing else, or else one for all.
  // There is none for a response that is no count.
  FrequencyView(std::span<const DrawnFit> drawn, const RowDesign& design);

  // The solver must stand at the fit's estimates.
  void overlay(const DrawnFit& one, Solver& solver);
  std::vector<Frequencies> finish() { return std::move(tables_); }

 private:
  void add_table(const DrawnFit& one, const LevelLabels& level, std::span<const std::size_t> rows,
                 std::size_t most_rows);

  std::vector<Frequencies> tables_;
  std::vector<std::vector<std::size_t>> rows_;  // of each table
};

}  // namespace nestim
