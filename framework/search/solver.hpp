// Runs one strategy on sample after sample. It belongs to one thread, and reuses its memory.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <nestim/strategy/landscape.hpp>
#include <nestim/verdict/verdict.hpp>

namespace nestim {

class Solver {
 public:
  // All three must outlive it.
  Solver(const Problem& problem, const Strategy& strategy, Referee* referee = nullptr);
  ~Solver();

  // The sample must stay valid for as long as the results are read.
  const Verdict& solve(const Sample& sample);

  // The rest is of the last sample. An empty one, or one with too many levels, has no landscape.
  const Verdict& verdict() const { return verdict_; }
  bool has_landscape() const { return parts_ != nullptr; }
  // Its point stands at the estimates.
  Landscape& landscape();
  // Each coefficient as users see it; NaN where the verdict has none.
  std::span<const double> estimates() const { return estimates_; }
  // The same as the model takes them: the point's, after a last step that was not evaluated.
  std::span<const double> theta() const { return theta_; }
  // The inverse of the criterion's Hessian, or in least squares of J'J over the ML variance, for
  // all coefficients by rows. NaN for one that is fixed or on an edge. The status must be an
  // optimum.
  void covariance(std::vector<double>& result);
  // The roots of the last covariance's diagonal, which exist even where that is out of range.
  std::span<const double> errors() const { return errors_; }
  // Where the last covariance is all but singular, the rows of a matrix L for which it is L'L.
  std::span<const double> covariance_root() const { return covariance_root_; }
  // As Search::other_starts.
  std::span<const Point::Saved> other_starts() const;
  std::uint64_t evaluations() const { return evaluations_; }
  // What the plan's outermost minimizer said of its own run, if it names one.
  bool claimed_success() const { return claimed_success_; }

 private:
  struct Parts;

  std::optional<std::string> bind(const Sample& sample);
  void run_planned();
  void end_count();
  void diagnose();
  void write_estimates(bool take_last_step);

  const Problem& problem_;
  const Strategy& strategy_;
  Referee* referee_;
  std::unique_ptr<Parts> parts_;
  Verdict verdict_, diagnosis_;
  std::vector<double> theta_, estimates_, inverse_, errors_, covariance_root_;
  std::vector<std::size_t> stuck_;
  Point::Saved at_start_, at_result_;
  std::uint64_t evaluations_ = 0;
  bool claimed_success_ = false;
};

}  // namespace nestim
