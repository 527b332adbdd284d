// The best fit of a sample under a hypothesis.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <nestim/inference/tests/restriction.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

// Whether a search has found how low the criterion goes: at an optimum, on a ridge, or in a limit.
bool has_least_value(const Solver& solver);

// Twice the log-likelihood ratio of two solvers that have solved one sample, once each has also
// started from the other's point. NaN if either has no least value, or the restricted fit is
// better.
double likelihood_ratio(Solver& full, Solver& restricted);

class RestrictedFit {
 public:
  // `full` must have a least value, and outlive it. It moves if this fit leads to a better point.
  RestrictedFit(Restriction restriction, Toolkit toolkit, Solver& full);

  const Problem& problem() const { return problem_; }
  const Strategy& strategy() const { return strategy_; }
  Solver& solver() { return *solver_; }

  // Why there is no ratio, in whole sentences; empty if there is one.
  const std::string& failure() const { return failure_; }
  double ratio() const { return ratio_; }
  // The rank of the restrictions.
  double degrees();
  bool involves(std::size_t coefficient) const { return restriction_.is_involved[coefficient]; }
  const std::vector<Restriction::Pin>& pins() const { return restriction_.pins; }
  // Without effect under the hypothesis, and so held.
  const std::vector<Restriction::Pin>& idle() const { return idle_; }

 private:
  void solve();
  double stand_in(const Restriction::Pin& pin, double nearness) const;
  Vector pinned(Vector theta, double nearness) const;
  bool reaches_edges();
  bool hold_idle(const std::vector<Vector>& points);
  bool is_relabelled();
  void keep_labelling();
  std::string explain_failure();

  Restriction restriction_;
  Toolkit toolkit_;
  Solver& full_;
  Model& whole_;
  double nearness_;
  std::vector<Restriction::Pin> idle_;
  Problem problem_;
  Strategy strategy_;
  std::optional<Solver> solver_;
  double ratio_ = not_a_number;
  std::string failure_;
};

}  // namespace nestim
