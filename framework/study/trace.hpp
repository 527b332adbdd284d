// Carries the evaluations of fits that run on several threads to one sink, in order.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include <nestim/result/trace.hpp>
#include <nestim/solve/audience.hpp>
#include <nestim/study/rivals.hpp>

namespace nestim {

// Some evaluations of one fit.
struct TraceBatch {
  std::size_t index = 0;  // into Fits::fits
  TracedFit fit{};
  std::vector<std::size_t> columns{};  // of each coefficient
  std::vector<TracedEvaluation> evaluations{};
  std::vector<double> points{};  // one after another
  bool is_last = false;

  std::size_t bytes() const;
};

class TraceQueue {
 public:
  TraceQueue(TraceSink& sink, const Rivals& rivals);

  std::size_t column_of(const std::string& coefficient) const { return columns_.at(coefficient); }
  // A fit that is far ahead of its turn waits here, so fits must have been started in order.
  void push(TraceBatch batch);
  // After a failure, lest any wait for a turn that never comes.
  void abandon();

 private:
  void deliver(const TraceBatch& batch);

  TraceSink& sink_;
  std::map<std::string, std::size_t> columns_;
  std::mutex mutex_;
  std::condition_variable has_moved_on_;
  std::multimap<std::size_t, TraceBatch> waiting_;
  std::size_t turn_ = 0, bytes_waiting_ = 0;
  bool is_abandoned_ = false;
};

// That of one thread.
class FitTracer final : public Tracer {
 public:
  explicit FitTracer(TraceQueue& queue) : queue_(queue) {}

  void begin(std::size_t index, const TracedFit& fit);
  void note(Phase phase, const Criterion& criterion, const double* theta, unsigned wanted,
            double value) override;
  void end();

 private:
  TraceQueue& queue_;
  TraceBatch batch_;
  std::uint64_t count_ = 0;
};

}  // namespace nestim
