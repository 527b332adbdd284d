#include <nestim/study/simulate/replicator.hpp>

namespace nestim {
namespace {

void contaminate(std::span<double> values, const OutliersPlan& outliers, RandomStream& random) {
  for (const std::size_t row : outliers.rows) values[row - 1] += outliers.add;
  if (!outliers.share) return;
  for (double& value : values)
    if (random.uniform() < *outliers.share) value += outliers.add;
}

}  // namespace

Replicator::Replicator(const Experiment& experiment, bool keeps_estimates)
    : experiment_(experiment),
      keeps_estimates_(keeps_estimates),
      needs_whole_fit_(experiment.outline().has_intervals() ||
                       !experiment.plan().inference.derived.empty()),
      drawer_(experiment.true_problem()),
      terms_(experiment.outline().terms.size()) {
  for (const Job& job : experiment.prepared().jobs())
    fitters_.emplace_back(experiment.prepared(), job);
}

const Sample& Replicator::draw(std::size_t cell, std::size_t replication) {
  if (aimed_at_ != cell) experiment_.aim(drawer_, experiment_.cells()[cell]);
  aimed_at_ = cell;
  const Plan& plan = experiment_.plan();
  RandomStream random(plan.seed, experiment_.cells()[cell].stream, replication);
  const std::span<double> values = drawer_.draw_values(random);
  if (plan.simulate->outliers) contaminate(values, *plan.simulate->outliers, random);
  resampling_stream_ = random.bits();
  return drawer_.record(random);
}

Status Replicator::estimate(Fitter& fitter, const Sample& sample) {
  auto term = terms_.begin();
  if (!needs_whole_fit_) {
    const Status status = fitter.solver().solve(sample).status;
    for (const std::size_t i : experiment_.free_parameters())
      *term++ = {fitter.solver().estimates()[i]};
    return status;
  }
  const Fit& fit = fitter.fit(sample, resampling_stream_);
  const auto take = [&](const Estimate& from) {
    *term++ = {from.estimate, from.lower, from.upper};
  };
  for (const std::size_t i : experiment_.free_parameters()) take(fit.parameters[i]);
  for (const Estimate& derived : fit.derived) take(derived);
  std::fill(term, terms_.end(), TermEstimate());
  return fit.status;
}

bool Replicator::run(const Experiment::Chunk& chunk, ChunkResult& result,
                     const std::atomic<bool>* stop) {
  const std::vector<double>& truth = experiment_.cells()[chunk.cell].true_terms;
  result.statuses.clear();
  result.estimates.clear();
  result.tallies.assign(fitters_.size() * terms_.size(), {});
  for (std::size_t i = 0; i < chunk.count; ++i) {
    const Sample& sample = draw(chunk.cell, chunk.first + i);
    auto tally = result.tallies.begin();
    for (Fitter& fitter : fitters_) {
      if (stop && *stop) return false;
      result.statuses.push_back(estimate(fitter, sample));
      for (std::size_t term = 0; term < terms_.size(); ++term)
        (tally++)->add(terms_[term], truth[term]);
      if (keeps_estimates_)
        result.estimates.insert(result.estimates.end(), terms_.begin(), terms_.end());
    }
  }
  return true;
}

std::string Replicator::explain(std::size_t cell, std::size_t replication, std::size_t strategy) {
  return fitters_[strategy].fit(draw(cell, replication)).message;
}

}  // namespace nestim
