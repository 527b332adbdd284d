// From a solved strategy to standard errors, derived quantities and intervals. It belongs to one
// thread, and reuses its memory.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <nestim/inference/quantity.hpp>
#include <nestim/inference/request.hpp>
#include <nestim/inference/rule.hpp>
#include <nestim/search/solver.hpp>
#include <nestim/support/team.hpp>

namespace nestim {

class Bootstrap;

// Whether the curvature of a strategy's criterion gives standard errors, and its rise intervals.
bool has_profile(const Strategy& strategy);

class Inference {
 public:
  // The first three must outlive it. `threads` and `team` serve the bootstrap.
  Inference(const Problem& problem, const Strategy& strategy, const Request& request,
            std::size_t threads, Team& team = alone());
  ~Inference();

  // Completes a fit that has the status, estimates and figures of the solver's last sample.
  // `stream` tells its resamples from those of other fits. The point is left at the estimates.
  void complete(Solver& solver, Fit& fit, std::uint64_t stream);

  // For a fit of this model. Nothing where no degrees of freedom are left.
  const std::optional<Rule>& rule(const Model& model);

 private:
  void write_covariance(Solver& solver, Fit& fit);
  void write_derived(Solver& solver, Fit& fit);
  void write_wald(const Model& model, const Rule& rule, Fit& fit) const;
  std::string write_profiles(Solver& solver, const Rule& rule, Fit& fit);

  const Problem& problem_;
  const Strategy& strategy_;
  const Request& request_;
  std::unique_ptr<Bootstrap> bootstrap_;
  std::optional<Marginal> marginal_;
  std::vector<Quantity> quantities_;
  std::optional<Rule> rule_;
  double units_of_rule_ = 0, degrees_of_rule_ = 0;
  std::vector<double> covariance_, estimates_;
};

}  // namespace nestim
