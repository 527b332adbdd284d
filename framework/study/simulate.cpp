#include <nestim/study/collation.hpp>
#include <nestim/study/in_order.hpp>
#include <nestim/study/simulate.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

void require_simulate(const Plan& plan) {
  if (!plan.simulate)
    throw Error(plan.place(""), "the plan has no [simulate] table",
                "Add one, with the true value of each parameter in `truth`, and `n`.");
}

Simulation run_on_threads(const Experiment& experiment, std::size_t threads,
                          const SimulationWatcher& watcher) {
  // Each is made by its own worker, so that no two share a cache line.
  std::vector<std::unique_ptr<Replicator>> replicators(worker_count(threads));
  Collation collation(experiment, watcher);
  parallel_in_order<ChunkResult>(
      experiment.chunk_count(), threads,
      [&](std::size_t index, std::size_t worker, ChunkResult& result) {
        if (!replicators[worker])
          replicators[worker] = std::make_unique<Replicator>(experiment, bool(watcher.replication));
        return replicators[worker]->run(experiment.chunk(index), result, watcher.stop);
      },
      [&](std::size_t index, const ChunkResult& result) {
        collation.take(experiment.chunk(index), result);
      });
  replicators.clear();
  return std::move(collation).finish();
}

}  // namespace

Simulation simulate(const Plan& plan, const Resources& resources,
                    const SimulationWatcher& watcher) {
  require_simulate(plan);
  if (needs_design(plan) && plan.data.file.empty())
    throw Error(plan.place("data"), "the model needs a design, and the plan names no data file",
                "Give `file` in [data], or --data FILE, with the columns that the plan uses.");
  const auto source = needs_design(plan)
                          ? open_file(plan.data.file, plan.data.format, plan.place("data.file"))
                          : open_table(Table());
  return run_on_threads(Experiment(plan, *source, resources.registry), resources.threads, watcher);
}

Simulation simulate(Plan plan, Table design, const Resources& resources,
                    const SimulationWatcher& watcher) {
  require_simulate(plan);
  const auto source = open_table(std::move(design));
  plan.data.file = source->name();
  return run_on_threads(Experiment(plan, *source, resources.registry), resources.threads, watcher);
}

}  // namespace nestim
