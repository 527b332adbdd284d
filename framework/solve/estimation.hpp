// A strategy bound to a model: its criteria, and the searches over them. It belongs to one thread
// and keeps memory for reuse, but it has no current point: those are passed as values.
#pragma once

#include <deque>

#include <nestim/optimize/multistart.hpp>
#include <nestim/solve/criterion.hpp>
#include <nestim/solve/strategy.hpp>

namespace nestim {

class Estimation {
 public:
  // The problem and the strategy must outlive it.
  Estimation(const Problem& problem, const Strategy& strategy, Layout layout,
             const Audience& audience = {});

  // Call after the model has been bound.
  void bind_criteria(const Pilot& pilot);
  // After the likelihood has changed its rule.
  void forget() {
    for (Criterion& each : criteria_) each.forget();
  }
  // This estimation on other rows, which must stay valid. Null if they cannot be fitted, or lack a
  // level. So many coefficients are `known`, and need no rows.
  std::unique_ptr<Estimation> on(const Sample& sample, std::size_t known = 0) const;

  const Strategy& strategy() const { return strategy_; }
  const Audience& audience() const { return audience_; }
  Model& model() { return model_; }
  const Model& model() const { return model_; }
  // That of the outermost level comes first.
  std::deque<Criterion>& criteria() { return criteria_; }
  Criterion& criterion() { return criteria_.front(); }
  bool is_least_squares() const { return criteria_.size() == 1 && criteria_[0].is_least_squares(); }
  // Of all criteria, since it was made.
  std::uint64_t evaluations() const;

  // One level for each run of levels that share a criterion: what defines the estimate.
  const std::vector<Level>& stages() const { return stages_; }
  // The framework's own way to that estimate.
  LocalSearch& local() { return local_; }
  // The levels as the plan wrote them.
  std::vector<Level> planned_levels();
  Nesting& planned();
  // Why a minimizer that the plan names cannot take this layout's coefficients.
  std::optional<std::string> objection() const;

 private:
  std::vector<std::size_t> coefficients_of(const std::vector<std::size_t>& parameters) const;
  std::vector<Level> lay_out_stages();

  const Strategy& strategy_;
  Audience audience_;
  Model model_;
  Pilot pilot_;
  std::deque<Criterion> criteria_;
  std::vector<Level> stages_;
  LocalSearch local_;
  std::optional<Nesting> planned_;
};

}  // namespace nestim
