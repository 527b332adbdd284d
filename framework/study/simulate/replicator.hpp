// Runs chunks of an experiment. It belongs to one thread, and reuses its memory. What a chunk gives
// depends on nothing but the chunk, so any thread or process may run any of them.
#pragma once

#include <atomic>
#include <deque>
#include <vector>

#include <nestim/study/fitter.hpp>
#include <nestim/study/simulate/experiment.hpp>
#include <nestim/study/simulate/tally.hpp>

namespace nestim {

// Plain numbers only.
struct ChunkResult {
  std::vector<Status> statuses;         // by replication, then strategy
  std::vector<Tally> tallies;           // by strategy, then term
  std::vector<TermEstimate> estimates;  // by replication, strategy and term; only if they are kept
  std::vector<TestTally> tests;         // by strategy, then test
};

class Replicator {
 public:
  // The experiment must outlive it.
  Replicator(const Experiment& experiment, bool keeps_estimates);

  // False if `stop`, which may be null, was set before the end.
  bool run(const Experiment::Chunk& chunk, ChunkResult& result, const std::atomic<bool>* stop);
  // Fits one replication again, for the words that explain its status.
  std::string explain(std::size_t cell, std::size_t replication, std::size_t strategy);

 private:
  const Sample& draw(std::size_t cell, std::size_t replication);
  Status estimate(Fitter& fitter, const Sample& sample);
  void tally_tests(std::span<TestTally> tallies) const;

  const Experiment& experiment_;
  bool keeps_estimates_;
  bool needs_whole_fit_;
  Drawer drawer_;
  std::optional<std::size_t> aimed_at_;
  std::uint64_t resampling_stream_ = 0;  // for a bootstrap of the last sample
  std::deque<Fitter> fitters_;
  std::vector<TermEstimate> terms_;
  std::vector<TestResult> tests_;  // of the last fit
};

}  // namespace nestim
