// From a solved strategy to standard errors, derived quantities and intervals. It belongs to one
// thread, and reuses its memory.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <nestim/inference/cutoff.hpp>
#include <nestim/inference/request.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/support/team.hpp>

namespace nestim {

class Bootstrap;
class Conditional;
class Quantity;

// Whether the curvature of a strategy's criterion gives standard errors, and its rise intervals.
bool has_profile(const Strategy& strategy);

class Inference {
 public:
  // The first three must outlive it. `threads` and `team` serve the bootstrap.
  Inference(const Problem& problem, const Strategy& strategy, const Request& request,
            std::size_t threads, Team& team = alone());
  ~Inference();

  // Completes a fit that has the status, estimates and figures of the solver's last sample.
  // `stream` tells its resamples from those of other fits. Gives any point that a profile has found
  // to be lower than the optimum.
  std::optional<Solution> complete(Solver& solver, Fit& fit, std::uint64_t stream);

  // For a fit of this model. Nothing where no degrees of freedom are left.
  const std::optional<Cutoff>& cutoff(const Model& model);

 private:
  void write_derived(Solver& solver, Fit& fit);
  void write_wald(const Model& model, const Cutoff& cutoff, Fit& fit) const;
  std::optional<Solution> write_profiles(Solver& solver, const Cutoff& cutoff, Fit& fit);

  const Problem& problem_;
  const Strategy& strategy_;
  const Request& request_;
  std::unique_ptr<Bootstrap> bootstrap_;
  std::unique_ptr<Conditional> conditional_;
  std::vector<Quantity> quantities_;
  std::map<std::pair<double, double>, std::optional<Cutoff>> cutoffs_;  // by units and degrees
};

}  // namespace nestim
