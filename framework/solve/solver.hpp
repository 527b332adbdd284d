// Runs one strategy on sample after sample. It belongs to one thread, and reuses its memory.
#pragma once

#include <nestim/solve/curve/symmetry.hpp>
#include <nestim/solve/diagnose.hpp>
#include <nestim/solve/optima.hpp>
#include <nestim/solve/start.hpp>

namespace nestim {

class ComponentSearch;

class Solver {
 public:
  // All that it is given must outlive it.
  Solver(const Problem& problem, const Strategy& strategy, Observer* observer = nullptr,
         const Audience& audience = {});
  ~Solver();

  // For the levels of random effects.
  void use_threads(std::size_t threads) { threads_ = threads; }

  // The sample must stay valid for as long as the results are read.
  // `near` has the estimates that a resample was drawn from. The default search of least squares
  // descends from there first.
  const Diagnosis& solve(const Sample& sample, std::span<const double> near = {});

  // Goes on from a point that is lower than the last sample's optimum. False if the conclusion
  // stays as it was, as it does for a minimizer that the plan names.
  bool adopt(const Vector& theta);

  // Takes the end of one descent from this point, however much worse that is.
  void move_to(const Vector& theta);

  // The equivalent of any point that is labelled as the last sample's optimum is.
  Vector labelled_alike(const Vector& theta);
  // Of that optimum: see CurveSymmetry. The first changes the estimates.
  void align_with(std::span<const double> estimates);
  Labelling labelling(const Vector& errors);

  // The rest is of the last sample. An empty one, or one with too many levels, has no estimation.
  const Diagnosis& diagnosis() const { return conclusion_.diagnosis; }
  bool has_estimation() const { return parts_ != nullptr; }
  Estimation& estimation();
  // Null unless the distribution has several.
  ComponentSearch* components();
  // Where the search began, and the last point that it evaluated. A refused sample has neither.
  const Guess& guess() const { return guess_; }
  const Conclusion& conclusion() const { return conclusion_; }
  // As Search::run gives them.
  std::span<const Vector> other_points() const { return others_; }

  // Where the starts ended; empty unless the strategy has several.
  const Optima& optima() const { return optima_; }

  // Each coefficient as users see it, after a last Newton step; NaN where there is no estimate.
  std::span<const double> estimates() const { return estimates_; }
  // The point at which to take figures of the fit, as the model takes it.
  const Vector& theta() const { return theta_; }

  std::uint64_t evaluations() const { return evaluations_; }
  // What the plan's outermost minimizer said of its own run, if it names one.
  bool claimed_success() const { return claimed_success_; }

 private:
  struct Parts;

  std::optional<std::string> bind(const Sample& sample);
  void begin_count();
  void resume_count();
  void end_count();
  void name_cause();
  void name_missed_constraints();
  bool is_degenerate(const Conclusion& end, const Space& space, const Vector& clear);
  bool move_to_better(const Vector& theta);
  void look_back();
  Vector equivalent_of(const Solution& point, std::span<const double> like);
  void align(std::span<const double> like);
  void settle_components();

  // In solver_planned.cpp.
  void run_planned();
  void run_named(const Vector& start);
  void diagnose_planned(const Solution& reached);
  void explain_by_default_search();

  // In solver_starts.cpp.
  void try_further_starts();
  Start centre_of_starts();
  void run_from(Start start);
  ShownEnd shown_end();

  // In solver_estimates.cpp.
  void follow_to_edges();
  void write_estimates();

  const Problem& problem_;
  const Strategy& strategy_;
  Observer* observer_;
  Audience audience_;
  std::unique_ptr<Parts> parts_;

  Guess guess_;
  Conclusion conclusion_;
  std::vector<Vector> others_;
  Optima optima_;
  Vector theta_;
  std::vector<double> estimates_;
  std::uint64_t uncounted_ = 0, evaluations_ = 0;
  bool claimed_success_ = false;
  std::size_t threads_ = 1;
};

}  // namespace nestim
