// The source of starts for a least-squares criterion. For each restart some draws are screened with
// their linear coefficients projected out, and the best descends. Restarts draw all nonlinear
// parameters afresh, or change one feature of a good curve.
#pragma once

#include <nestim/solve/curve/draws.hpp>
#include <nestim/solve/curve/stopping.hpp>
#include <nestim/solve/curve/transect.hpp>

namespace nestim {

// It serves for one search.
class Exploration {
 public:
  // `design` must have the estimation's cells. Nonlinear parameters that are not `drawn` stay as in
  // `start`.
  Exploration(Estimation& estimation, const FormulaStructure& structure, const DesignPoints& design,
              Start start, ParameterSet drawn);

  Start best_draw();
  // The first descent is from `hint`, if there is one.
  const std::vector<Minimum>& run(const Start* hint);
  bool has_doubt() { return rule_.has_doubt(); }
  // A wave faster than the rows can be an alias of a slower one, or fit them by chance.
  bool has_fast_wave(const Vector& theta);
  void keep_waves_slow();
  // For a caller that needs no minimum but the lowest.
  void want_only_best();

 private:
  // A point that has been screened; nothing if it has no value.
  using Candidate = std::optional<Start>;

  bool descend_from(const Start& start);
  bool settles_at_once(const Start* hint);
  bool is_settled();
  Candidate propose(std::size_t restart);
  Candidate next_of_transect();
  Candidate next_mirror_image();
  Candidate screen(const Space& space, const Vector& base, ParameterSet drawn, std::size_t count,
                   bool one_cell = false);
  Indices redrawn(ParameterSet drawn, std::optional<std::size_t> cell) const;
  Candidate projected(Candidate candidate);
  std::size_t draws_for(ParameterSet drawn);
  std::uint64_t affordable_evaluations() const;
  ParameterSet some_feature();

  Estimation& estimation_;
  const Model& model_;
  const FormulaStructure& structure_;
  const DesignPoints& design_;
  Start start_;
  ParameterSet drawn_, disguised_;

  CurveDraws draws_;
  Projection projection_;
  RandomStream random_;
  Multistart multistart_;
  StoppingRule rule_;

  bool keeps_waves_slow_ = false, may_settle_ = false;
  std::size_t screened_ = 0;  // for this restart
  ParameterSet unmirrored_ = 0;
  std::optional<std::size_t> single_;  // the coefficient, if only one is explored
  Transect transect_;
};

}  // namespace nestim
