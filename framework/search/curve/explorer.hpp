// Looks for the lowest valley of a least-squares criterion, by heats: some draws are screened with
// their linear coefficients projected out, and the winner descends. Heats draw all nonlinear
// parameters afresh, or change one feature of a good curve.
#pragma once

#include <nestim/search/curve/draws.hpp>
#include <nestim/search/curve/transect.hpp>
#include <nestim/search/curve/valleys.hpp>

namespace nestim {

// It serves for one search.
class CurveExplorer {
 public:
  // `landmarks` must have the landscape's cells. Nonlinear parameters that are not `drawn` stay as
  // in `start`, which must outlive it.
  CurveExplorer(Landscape& landscape, const CurveAnatomy& anatomy, const Landmarks& landmarks,
                const Candidate& start, ParameterSet drawn);

  const Candidate& best_draw();
  // The first heat descends from `hint`, if there is one.
  Valleys& explore(const Candidate* hint);

 private:
  Chain& chain_of_drawn();
  void run_heat(std::size_t heat);
  void scan();
  bool mirror();
  std::size_t field_size(ParameterSet drawn);
  std::uint64_t affordable_evaluations() const;
  ParameterSet some_feature();
  void screen(const Candidate& base, ParameterSet drawn, std::size_t count, bool one_cell = false);
  void project_winner();
  void descend();
  void read_winner(const Local* local);

  Landscape& landscape_;
  const Model& model_;
  const CurveAnatomy& anatomy_;
  const Landmarks& landmarks_;
  const Candidate& start_;
  ParameterSet drawn_, disguised_;
  CurveDraws draws_;
  Projection projection_;
  RandomStream random_;
  std::unique_ptr<Chain> holding_;
  Chain& chain_;
  Valleys valleys_;
  Candidate trial_, winner_;
  std::size_t field_ = 0;  // of this heat
  ParameterSet unmirrored_ = 0;
  std::optional<std::size_t> scanned_;  // the coefficient, if only one is explored
  Transect transect_;
  std::vector<double> values_;
};

}  // namespace nestim
