// Looks for the lowest valley of a least-squares criterion, by heats: many draws are screened with
// their linear coefficients projected out, and the winner descends. Heats draw all nonlinear
// parameters afresh, or one feature of the best curve so far. The more valleys they find, the
// longer they go on without an improvement.
#pragma once

#include <nestim/search/curve/draws.hpp>
#include <nestim/search/curve/projection.hpp>

namespace nestim {

struct Candidate {
  std::vector<double> theta;
  std::vector<double> scales;  // the coefficients' sizes where its descent began
  double value = infinity, rounding = 0;
};

class CurveExplorer {
 public:
  // `landmarks` must have the landscape's cells.
  CurveExplorer(Landscape& landscape, const CurveAnatomy& anatomy, const Landmarks& landmarks);

  // In both, nonlinear parameters that are not `drawn` stay as in `start`.
  const Candidate& best_draw(const Candidate& start, ParameterSet drawn);
  const Candidate& best_optimum(const Candidate& start, ParameterSet drawn);

 private:
  std::size_t field_size(ParameterSet drawn);
  std::size_t patience(ParameterSet drawn) const;
  std::uint64_t affordable_evaluations() const;
  void screen(const Candidate& base, ParameterSet drawn, std::size_t count, bool one_cell);
  void descend(Chain& chain);
  ParameterSet some_feature(ParameterSet among);
  void read_point(const Local* local, Candidate& candidate) const;

  Landscape& landscape_;
  const Model& model_;
  const CurveAnatomy& anatomy_;
  const Landmarks& landmarks_;
  CurveDraws draws_;
  Projection projection_;
  RandomStream random_;
  Candidate trial_, winner_, best_;
  std::vector<double> values_, valleys_;
};

}  // namespace nestim
