#include <utility>

#include <fmt/format.h>

#include <nestim/study/simulate/collation.hpp>
#include <nestim/support/checkpoint.hpp>

namespace nestim {
namespace {

// Roughly proportional to the time taken: a fit has the fixed cost of a few hundred rows.
double work_of(std::size_t replications, std::size_t n) {
  return static_cast<double>(replications) * static_cast<double>(n + 256);
}

}  // namespace

Collation::Collation(const Experiment& experiment, const SimulationWatcher& watcher)
    : experiment_(experiment),
      watcher_(watcher),
      jobs_(experiment.prepared().jobs()),
      simulation_(experiment.outline()),
      statuses_(jobs_.size()),
      tallies_(jobs_.size() * simulation_.terms.size()),
      tests_(jobs_.size() * simulation_.tests.size()),
      first_failures_(jobs_.size()) {
  for (const Experiment::Cell& cell : experiment.cells())
    work_in_all_ += work_of(simulation_.replications, cell.n);
}

void Collation::take(const Experiment::Chunk& chunk, const ChunkResult& result) {
  const Experiment::Cell& cell = experiment_.cells()[chunk.cell];
  const std::size_t terms = simulation_.terms.size();
  std::size_t fit = 0;
  for (std::size_t number = chunk.first; number < chunk.first + chunk.count; ++number) {
    for (std::size_t job = 0; job < jobs_.size(); ++job, ++fit) {
      const Status status = result.statuses[fit];
      ++statuses_[job][static_cast<std::size_t>(status)];
      if (!is_optimum(status) && status != Status::unbounded && !first_failures_[job])
        first_failures_[job] = {chunk.cell, number, status};
      if (watcher_.replication)
        watcher_.replication(
            simulation_,
            {cell.truth, cell.n, number + 1, jobs_[job].strategy.name, status, cell.true_terms,
             std::span(result.estimates).subspan(fit * terms, terms)});
    }
  }
  for (std::size_t i = 0; i < tallies_.size(); ++i) tallies_[i].merge(result.tallies[i]);
  for (std::size_t i = 0; i < tests_.size(); ++i) tests_[i].merge(result.tests[i]);
  if (chunk.first + chunk.count == simulation_.replications) finish_cell(cell);
  work_done_ += work_of(chunk.count, cell.n);
  note_progress(work_done_ / work_in_all_);
}

void Collation::finish_cell(const Experiment::Cell& cell) {
  auto tally = tallies_.begin();
  auto test = tests_.begin();
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    SimulatedCell finished{cell.truth, cell.n, jobs_[job].strategy.name,
                           std::exchange(statuses_[job], {})};
    for (const double truth : cell.true_terms)
      finished.terms.push_back(std::exchange(*tally++, {}).accuracy(truth));
    while (finished.tests.size() < simulation_.tests.size())
      finished.tests.push_back(std::exchange(*test++, {}).power());
    simulation_.cells.push_back(std::move(finished));
  }
  ++simulation_.finished_cells;
}

// A count of failures does not say why, so one is fitted again for its message.
void Collation::note_failures() {
  Replicator replicator(experiment_, false);
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    if (!first_failures_[job]) continue;
    const auto [cell, replication, status] = *first_failures_[job];
    simulation_.notes.push_back(fmt::format(
        "strategy '{}' first failed in replication {} of {}, n = {}, as {}. {}",
        jobs_[job].strategy.name, replication + 1,
        simulation_.in_words(experiment_.cells()[cell].truth), experiment_.cells()[cell].n,
        name_of(status), replicator.explain(cell, replication, job)));
  }
}

Simulation Collation::finish() && {
  simulation_.summary = summarise(simulation_.cells, jobs_.size());
  if (simulation_.is_complete()) note_failures();
  return std::move(simulation_);
}

}  // namespace nestim
