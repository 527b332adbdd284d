// The distribution of each level's rows, and what the fits make of it.
#pragma once

#include <nestim/result/diagnostics.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/diagnostics/design.hpp>

namespace nestim {

class Views {
 public:
  // The design must outlive it, and be that of no regression.
  Views(const DrawnFit& first, const RowDesign& design);

  // The solver must stand at the fit's estimates.
  void overlay(const DrawnFit& one, Solver& solver);
  std::vector<View> finish() { return std::move(views_); }

 private:
  const RowDesign& design_;
  std::vector<View> views_;
};

}  // namespace nestim
