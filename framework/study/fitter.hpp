// Fits one job to sample after sample. It belongs to one thread, and reuses its memory.
#pragma once

#include <nestim/result/fit.hpp>
#include <nestim/strategy/solver.hpp>
#include <nestim/study/orthogonal_error.hpp>
#include <nestim/study/prepared.hpp>

namespace nestim {

class Fitter {
 public:
  // Both must outlive it.
  Fitter(const PreparedPlan& prepared, const Job& job);

  // Everything but the group's labels, its dropped rows and its rank. Lasts until the next call.
  const Fit& fit(const Sample& sample);

  Solver& solver() { return solver_; }

 private:
  void write_parameters();
  void write_figures();
  void write_standard_errors();

  const PreparedPlan& prepared_;
  const Problem& problem_;
  const Strategy& strategy_;
  Solver solver_;
  std::optional<OrthogonalError> orthogonal_error_;
  Fit fit_;
  std::vector<double> covariance_;
};

}  // namespace nestim
