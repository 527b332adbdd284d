// The observer of one run: it sets the start, counts evaluations, and enforces the budget.
#pragma once

#include <chrono>
#include <vector>

#include <nestim/result/comparison.hpp>
#include <nestim/solve/observer.hpp>
#include <nestim/support/isolated.hpp>
#include <nestim/support/random.hpp>

namespace nestim {

// Ends a search whose levels, stages or chain have together passed the budget. A single minimizer
// is told to stop before that.
struct BudgetSpent {};

class RunObserver final : public Observer, public Tracer {
 public:
  struct Terms {
    RandomStream random;
    double spread;  // of the start; 0 leaves it where it is
    std::uint64_t budget;
    const Diagnosis& diagnosis;
  };

  RunObserver(const Terms& terms, Pulse& pulse) : terms_(terms), pulse_(pulse) {}

  // Call before each fit. The first keeps every value; later ones only read the clock, once, at
  // evaluation number `mark`.
  void start_clock(std::uint64_t mark = 0) {
    mark_ = mark;
    count_ = 0;
    seconds_at_mark_ = infinity;
    ++fits_;
    beat();
    started_ = Clock::now();
  }
  double seconds() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }
  double seconds_at_mark() const { return seconds_at_mark_; }

  // Empty if no search began.
  const Vector& start() const { return start_.theta; }
  // One for each evaluation, as users see it. Infinity for an inner criterion's, and at a point
  // that misses a constraint.
  const std::vector<double>& values() const { return values_; }
  // What the first so many evaluations computed.
  Counts counts(std::uint64_t evaluations) const;
  // The count of values at each.
  std::vector<double> values_until(std::span<const TracePoint> points) const;

  void begin(Estimation& estimation, Start& start) override;

  void note(const Criterion& criterion, const double* theta, unsigned wanted,
            double value) override {
    count(criterion, theta, wanted, value, &criterion == outermost_);
  }

  // Under constraints the default search does most of its work in a fit without them.
  void note(Phase phase, const Criterion& criterion, const double* theta, unsigned wanted,
            double value) override {
    if (phase == Phase::unconstrained) count(criterion, theta, wanted, value, true);
  }

  void end() override { outermost_ = nullptr; }
  const Diagnosis& diagnosis() const override { return terms_.diagnosis; }

 private:
  using Clock = std::chrono::steady_clock;

  // It has one writer, so it needs no locked increment.
  void beat() {
    pulse_.store(pulse_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  void count(const Criterion& criterion, const double* theta, unsigned wanted, double value,
             bool is_outermost) {
    beat();
    if (!outermost_) return;
    if (++count_ > terms_.budget) {
      end();
      throw BudgetSpent();
    }
    if (count_ == mark_) seconds_at_mark_ = seconds();
    if (fits_ == 1) record(criterion, theta, wanted, is_outermost ? value : +infinity);
  }
  void record(const Criterion& criterion, const double* theta, unsigned wanted, double value);
  bool meets_constraints();

  Terms terms_;
  Pulse& pulse_;
  const Criterion* outermost_ = nullptr;  // null unless the search is under way
  std::uint64_t fits_ = 0, count_ = 0, mark_ = 0;
  Clock::time_point started_;
  double seconds_at_mark_ = infinity;

  Start start_;
  Indices moving_;
  Linearization constraints_;
  std::vector<double> values_;
  // A bit for each order of derivative that an evaluation was the first to compute at its point.
  std::vector<std::uint8_t> orders_;
  // Of the last evaluation.
  const Criterion* criterion_ = nullptr;
  Vector point_;
  unsigned known_orders_ = 0;
};

}  // namespace nestim
