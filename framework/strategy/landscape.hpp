// One thread's ground for a strategy: the model, its criteria, the point, and chains over them.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include <nestim/strategy/chain.hpp>
#include <nestim/strategy/strategy.hpp>

namespace nestim {

class Landscape {
 public:
  // The problem and the strategy must outlive it.
  Landscape(const Problem& problem, const Strategy& strategy, Layout layout);

  // Call after the model has been bound or trimmed.
  void bind_criteria();
  // As Likelihood::keep_shift_clear.
  void keep_shift_clear(double margin) {
    model_.likelihood().keep_shift_clear(margin);
    point_.note_new_data();
  }

  const Strategy& strategy() const { return strategy_; }
  Model& model() { return model_; }
  const Model& model() const { return model_; }
  Point& point() { return point_; }
  const Point& point() const { return point_; }
  // That of the outermost level comes first.
  std::deque<Criterion>& criteria() { return criteria_; }
  bool is_least_squares() const { return criteria_.size() == 1 && criteria_[0].is_least_squares(); }
  // How to ask for second derivatives: as a root if there is one.
  unsigned curvature() const {
    return criteria_.size() == 1 && criteria_[0].has_root() ? with_root : with_hessian;
  }
  // Gives the one criterion a root, for nearly collinear coefficients, or takes it away again.
  // A change ends the life of every chain.
  void factor_hessians(bool wanted);
  // Of all criteria, since restart_count().
  std::uint64_t evaluations() const;
  void restart_count() { uncounted_ += evaluations(); }

  // Why a minimizer that the plan names cannot take this layout's coefficients.
  std::optional<std::string> objection() const;

  // The levels as the plan wrote them. Like the chains below, it needs a free coefficient.
  Chain& planned();
  // One level for each run of levels that share a criterion: what defines the estimate.
  Chain& stages();
  // The framework's best way to that estimate. In least squares, linear coefficients go inside.
  Chain& best();
  // The same with some coefficients held outside, or left out where they stand.
  std::unique_ptr<Chain> holding(std::span<const std::size_t> held,
                                 std::span<const std::size_t> frozen = {});
  // holding() for one coefficient, kept for reuse. Valid until the next call.
  Chain& profile(std::size_t coefficient);

 private:
  std::vector<std::size_t> coefficients_of(const Strategy::Level& level) const;
  std::vector<LevelSetup> merged_levels();
  std::unique_ptr<Chain> chain_of(std::vector<LevelSetup> levels);

  const Strategy& strategy_;
  Model model_;
  Point point_;
  std::deque<Criterion> criteria_;
  std::uint64_t uncounted_ = 0;
  std::unique_ptr<Chain> planned_, stages_, best_;
  std::vector<std::unique_ptr<Chain>> profiles_;
};

}  // namespace nestim
