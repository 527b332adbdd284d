// Gathers the results of an experiment's chunks, wherever they were run, into a Simulation.
#pragma once

#include <optional>
#include <vector>

#include <nestim/study/simulate/replicator.hpp>
#include <nestim/study/simulate/simulate.hpp>

namespace nestim {

class Collation {
 public:
  // Both must outlive it.
  Collation(const Experiment& experiment, const SimulationWatcher& watcher);

  // Chunks must come in their order, which fixes every rounding error.
  void take(const Experiment::Chunk& chunk, const ChunkResult& result);
  // With the cells that are finished.
  Simulation finish() &&;

 private:
  struct Failure {
    std::size_t cell, replication;
    Status status;
  };

  void finish_cell(const Experiment::Cell& cell);
  void note_failures();

  const Experiment& experiment_;
  const SimulationWatcher& watcher_;
  const std::vector<Job>& jobs_;
  Simulation simulation_;
  std::vector<StatusCounts> statuses_;  // these three are of the cell in hand
  std::vector<Tally> tallies_;
  std::vector<TestTally> tests_;
  std::vector<std::optional<Failure>> first_failures_;  // of each strategy
  double work_done_ = 0, work_in_all_ = 0;
};

}  // namespace nestim
