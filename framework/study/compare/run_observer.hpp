// The observer of one run: it sets the start, counts evaluations, and enforces the budget.
#pragma once

#include <chrono>
#include <vector>

#include <nestim/solve/observer.hpp>
#include <nestim/support/isolated.hpp>
#include <nestim/support/random.hpp>

namespace nestim {

// Ends a search whose levels or stages have together passed the budget. A single minimizer never
// gets so far, since it is told to stop.
struct BudgetSpent {};

class RunObserver final : public Observer {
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
  // One for each evaluation: infinity for an inner criterion's.
  const std::vector<double>& values() const { return values_; }

  void begin(Estimation& estimation, Start& start) override {
    RandomStream random = terms_.random;
    for (const std::size_t i : estimation.model().free()) {
      const Transform& transform = start.space[i];
      if (terms_.spread > 0)
        start.theta[i] = transform.nearest_at(transform.u_at(start.theta[i]) +
                                              terms_.spread * (2 * random.uniform() - 1));
    }
    for (Criterion& criterion : estimation.criteria()) criterion.report_to(this);
    outermost_ = &estimation.criteria().front();
  }

  void note(const Criterion& criterion, const double* /*theta*/, unsigned /*wanted*/,
            double value) override {
    beat();
    if (!outermost_) return;
    if (++count_ > terms_.budget) {
      end();
      throw BudgetSpent();
    }
    if (count_ == mark_) seconds_at_mark_ = seconds();
    if (fits_ == 1) values_.push_back(&criterion == outermost_ ? value : infinity);
  }

  void end() override { outermost_ = nullptr; }
  const Diagnosis& diagnosis() const override { return terms_.diagnosis; }

 private:
  using Clock = std::chrono::steady_clock;

  // It has one writer, so it needs no locked increment.
  void beat() {
    pulse_.store(pulse_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  Terms terms_;
  Pulse& pulse_;
  const Criterion* outermost_ = nullptr;  // null unless the search is under way
  std::uint64_t fits_ = 0, count_ = 0, mark_ = 0;
  Clock::time_point started_;
  double seconds_at_mark_ = infinity;
  std::vector<double> values_;
};

}  // namespace nestim
