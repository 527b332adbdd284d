// Simulating a whole plan: every strategy on the same samples, in every cell of the grid.
#pragma once

#include <atomic>
#include <functional>

#include <nestim/data/data.hpp>
#include <nestim/plan/plan.hpp>
#include <nestim/result/simulation.hpp>
#include <nestim/study/resources.hpp>

namespace nestim {

// Each member may be empty. Calls come from any thread, but one at a time.
struct SimulationWatcher {
  // With the result so far and each fit: by cell, then replication, then strategy.
  std::function<void(const Simulation&, const Replication&)> replication;
  // Once it is set, the run ends soon, with the cells that are finished. Several ranks ignore it.
  const std::atomic<bool>* stop = nullptr;
};

// A mistake in the plan, the design or a plugin throws an Error, before any sample is drawn.
Simulation simulate(const Plan& plan, const Resources& resources = {},
                    const SimulationWatcher& watcher = {});
// The same with a design in memory, in place of the plan's file.
Simulation simulate(const Plan& plan, const Data& design, const Resources& resources,
                    const SimulationWatcher& watcher = {});

}  // namespace nestim
