#include <fmt/format.h>

#include <nestim/study/plan_data.hpp>
#include <nestim/study/simulate/collation.hpp>
#include <nestim/study/simulate/in_order.hpp>
#include <nestim/study/simulate/simulate.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/error.hpp>

namespace nestim {

static void carry(Wire& wire, ChunkResult& result) {
  auto& [statuses, tallies, estimates, tests] = result;
  wire(statuses, tallies, estimates, tests);
}

namespace {

Simulation run_experiment(const Experiment& experiment, const Resources& resources,
                          const SimulationWatcher& watcher) {
  Team& team = *resources.team;
  const bool keeps_estimates = team.as_leader_has(watcher.replication ? 1 : 0) != 0;
  const std::atomic<bool>* const stop = team.size() == 1 ? watcher.stop : nullptr;
  // Each is made by its own worker, so that no two share a cache line.
  std::vector<std::unique_ptr<Replicator>> replicators(worker_count(resources.usable_threads()));
  Collation collation(experiment, watcher);
  shared_in_order<ChunkResult>(
      team, experiment.chunk_count(), resources.usable_threads(),
      [&](std::size_t index, std::size_t worker, ChunkResult& result) {
        if (!replicators[worker])
          replicators[worker] = std::make_unique<Replicator>(experiment, keeps_estimates);
        return replicators[worker]->run(experiment.chunk(index), result, stop);
      },
      [&](std::size_t index, const ChunkResult& result) {
        collation.take(experiment.chunk(index), result);
      });
  replicators.clear();
  return team.leads() ? std::move(collation).finish() : Simulation();
}

}  // namespace

Simulation simulate(const Plan& plan, const Resources& resources,
                    const SimulationWatcher& watcher) {
  return simulate(plan, Data(), resources, watcher);
}

Simulation simulate(const Plan& plan, const Data& design, const Resources& resources,
                    const SimulationWatcher& watcher) {
  if (plan.model.is_objective())
    throw Error(plan.place("model"), "an objective has no data to simulate",
                "Minimize it with 'nestim fit', or rank minimizers on it with 'nestim compare'.");
  if (!plan.rivals.empty())
    throw Error(
        plan.place("model"), "samples are drawn from one model, but the plan has several",
        fmt::format(
            "Simulate each in turn, with its own truth: --set 'model.{}=' removes that one.",
            plan.rivals.front().name));
  if (!plan.simulate)
    throw Error(plan.place(""), "the plan has no [simulate] table",
                "Add one, with the true value of each parameter in `truth`, and `n`.");
  if (needs_design(plan) && plan.data.file.empty() && !design.lend)
    throw Error(plan.place("data"), "the model needs a design, and the plan names no data file",
                "Give `file` in [data], or --data FILE, with the columns that the plan uses.");
  return watched(resources.watcher, [&] {
    const auto source = needs_design(plan) ? open_data(plan, design) : open_table(Table());
    return run_experiment(Experiment(plan, *source, resources.registry), resources, watcher);
  });
}

}  // namespace nestim
