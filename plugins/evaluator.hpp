// The objective as another project's solver needs it. Such a solver asks for the value, the slopes
// and the constraints of one point in separate calls, steps outside the box, overruns its budget,
// and may not end at its best point.
#pragma once

#include <cmath>

#include <nestim/sdk/minimizer.hpp>

namespace nestim {

// The constraints at one point.
struct ConstraintValues {
  std::vector<double> x, values, jacobian;
  std::vector<double> sizes;  // what a large change of all the variables does to each
  bool are_finite = false;
};

// Orders points: the feasible ones by their value, and after them the rest by their violation.
struct Rank {
  double violation = infinity;  // 0 where it is within the tolerance
  double merit = infinity;

  bool is_feasible() const { return violation == 0; }
  bool beats(const Rank& other, double margin = 0) const {
    return violation == other.violation ? merit < other.merit - margin
                                        : violation < other.violation;
  }
};

class Evaluator {
 public:
  explicit Evaluator(std::size_t dimension)
      : point_(dimension), latest_(dimension, 0), best_(latest_) {}

  // Forgets the last search. The solver is shown no number beyond `greatest`.
  void begin(Objective& objective, std::span<const double> start, double greatest = infinity) {
    objective_ = &objective;
    greatest_ = greatest;
    for (std::size_t i = 0; i < start.size(); ++i) best_.x[i] = objective.clamp(i, start[i]);
    best_.value = infinity;
    rank_ = {};
    has_latest_ = false;
    constraints_.x.clear();
    constraints_.values.resize(objective.constraint_count());
    constraints_.sizes.resize(objective.constraint_count());
    constraints_.jacobian.resize(objective.constraint_count() * start.size());
  }

  // At the nearest point in the box, until the next call. Null where there is no value, and once
  // the search is stopped.
  const Trial* at(const double* x, unsigned wanted) {
    const Trial* point = place(x) ? look_up(wanted) : nullptr;
    if (point == nullptr || greatest_ == infinity) return point;
    return is_moderate({&point->value, 1}) && is_moderate(point->gradient) &&
                   is_moderate(point->hessian) && is_moderate(point->root)
               ? point
               : nullptr;
  }

  // Likewise, without the cost of the objective.
  const ConstraintValues* constraints_at(const double* x) {
    return place(x) && linearize() && is_moderate(constraints_.values) &&
                   is_moderate(constraints_.jacobian)
               ? &constraints_
               : nullptr;
  }

  Objective& objective() const { return *objective_; }
  bool has_best() const { return best_.value < infinity; }
  // The start, until a point has had a value.
  const Trial& best() const { return best_; }
  // The latest point, if it is lower than the best but is not feasible. Otherwise null.
  const Trial* lower_outside() const {
    return has_latest_ && !latest_rank_.is_feasible() && rank_.is_feasible() &&
                   latest_.value < best_.value
               ? &latest_
               : nullptr;
  }
  const Rank& rank() const { return rank_; }
  std::uint64_t improvements() const { return improvements_; }

  // A solver's success counts only with a feasible point.
  Claim checked(Claim claim) const {
    if (!has_best()) return bad_start;
    if (!claim.success || rank_.is_feasible()) return claim;
    return {false, "it met no point that keeps the constraints"};
  }

 private:
  bool place(const double* x) {
    bool is_finite = true;
    for (std::size_t i = 0; i < point_.size(); ++i) {
      point_[i] = objective_->clamp(i, x[i]);
      is_finite &= std::isfinite(point_[i]);
    }
    return is_finite;
  }

  bool is_moderate(std::span<const double> numbers) const {
    return greatest_ == infinity ||
           std::ranges::all_of(numbers, [&](double each) { return std::abs(each) < greatest_; });
  }

  const Trial* look_up(unsigned wanted) {
    const auto serves = [&](const Trial& known) {
      return known.x == point_ && (wanted & ~known.wanted) == 0;
    };
    if (has_latest_ && serves(latest_)) return &latest_;
    if (has_best() && serves(best_)) return &best_;
    has_latest_ = !objective_->stopped() && evaluate(wanted);
    if (!has_latest_) return nullptr;
    latest_rank_ = rank_of_latest();
    if (latest_rank_.beats(rank_)) {
      rank_ = latest_rank_;
      best_ = latest_;
      ++improvements_;
    }
    return &latest_;
  }

  bool evaluate(unsigned wanted) {
    if (latest_.wanted != wanted) latest_ = Trial(point_.size(), wanted);
    latest_.x = point_;
    return linearize() && objective_->evaluate(latest_);
  }

  bool linearize() {
    ConstraintValues& c = constraints_;
    if (c.values.empty()) return true;
    if (c.x == point_) return c.are_finite;
    c.x = point_;
    c.are_finite = objective_->constraints(c.x.data(), c.values.data(), c.jacobian.data());
    for (std::size_t j = 0; j < c.values.size(); ++j) {
      c.sizes[j] = 0;
      for (std::size_t i = 0; i < c.x.size(); ++i)
        c.sizes[j] += std::abs(c.jacobian[j * c.x.size() + i]) * std::max(1.0, std::abs(c.x[i]));
    }
    return c.are_finite;
  }

  Rank rank_of_latest() const {
    // A point that uses up the tolerance can lie below the optimum, and yet well to the side of it.
    // So each miss beyond rounding is charged more than it usually gains.
    constexpr double charge = 10;
    constexpr double rounding = 1e-14;
    Rank rank{0, latest_.value};
    bool is_feasible = true;
    for (std::size_t j = 0; j < constraints_.values.size(); ++j) {
      const double value = constraints_.values[j];
      const double excess = j < objective_->equalities() ? std::abs(value) : value;
      if (excess <= rounding * constraints_.sizes[j]) continue;
      is_feasible &= excess <= objective_->constraint_tolerance() * constraints_.sizes[j];
      rank.violation += excess;
      rank.merit += charge * excess / constraints_.sizes[j];
    }
    if (is_feasible) rank.violation = 0;
    return rank;
  }

  Objective* objective_ = nullptr;
  double greatest_ = infinity;
  std::vector<double> point_;
  Trial latest_, best_;
  bool has_latest_ = false;
  ConstraintValues constraints_;
  Rank latest_rank_, rank_;
  std::uint64_t improvements_ = 0;
};

}  // namespace nestim
