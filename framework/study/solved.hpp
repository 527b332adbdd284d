// A fit with a solver that stands at its estimates, and the values that it predicts.
#pragma once

#include <optional>

#include <nestim/inference/cutoff.hpp>
#include <nestim/result/bands.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/prepared.hpp>

namespace nestim {

struct SolvedFit {
  const PreparedPlan& prepared;
  const Request& request;
  Solver& solver;
  const Fit& fit;
  BandSettings settings{};

  bool has_estimates() const { return solver.has_estimation() && solver.diagnosis().has_estimates; }
  std::optional<Cutoff> cutoff() const;
};

// With its names alone. Throws an Error for a model that has no response.
Bands empty_bands(const PreparedPlan& prepared);

// As in <nestim/study/bands.hpp>.
Bands bands_at_rows(const SolvedFit& solved);
Bands bands_on_grid(const SolvedFit& solved, std::size_t points = 101);

}  // namespace nestim
