#include <algorithm>

#include <nestim/inference/tests/tester.hpp>
#include <nestim/study/simulate/replicator.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

void contaminate(std::span<double> values, const OutliersPlan& outliers, RandomStream& random) {
  for (const std::size_t row : outliers.rows) values[row - 1] += outliers.add;
  if (!outliers.share) return;
  for (double& value : values)
    if (random.uniform() < *outliers.share) value += outliers.add;
}

// 1 - 0.9 is a little less than the 0.1 that a bootstrap's p can be.
double size_of_tests(const Simulation& simulation) { return simulation.size() + epsilon; }

}  // namespace

Replicator::Replicator(const Experiment& experiment, bool keeps_estimates)
    : experiment_(experiment),
      keeps_estimates_(keeps_estimates),
      needs_whole_fit_(experiment.outline().has_intervals() ||
                       !experiment.plan().inference.derived.empty()),
      drawer_(experiment.true_problem()),
      terms_(experiment.outline().terms.size()) {
  for (const Job& job : experiment.prepared().jobs())
    if (Tester* const tester = fitters_.emplace_back(experiment.prepared(), job).tester())
      tester->decide_at(size_of_tests(experiment.outline()));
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
  tests_.clear();
  if (!needs_whole_fit_) {
    fitter.solver().solve(sample);
    if (fitter.tester()) tests_ = fitter.tester()->run(fitter.solver(), resampling_stream_);
    for (const std::size_t i : experiment_.free_parameters())
      *term++ = {fitter.solver().estimates()[i]};
    return fitter.solver().diagnosis().status;
  }
  const Fit& fit = fitter.fit(sample, resampling_stream_);
  const auto take = [&](const Estimate& from) {
    *term++ = {from.estimate, from.lower, from.upper};
  };
  for (const std::size_t i : experiment_.free_parameters()) take(fit.parameters[i]);
  for (const Estimate& derived : fit.derived) take(derived);
  std::fill(term, terms_.end(), TermEstimate());
  tests_ = fit.tests;
  return fit.status;
}

void Replicator::tally_tests(std::span<TestTally> tallies) const {
  const std::vector<std::string>& names = experiment_.outline().tests;
  for (const TestResult& test : tests_)
    tallies[index_in(names, test.name)].add(test, size_of_tests(experiment_.outline()));
}

bool Replicator::run(const Experiment::Chunk& chunk, ChunkResult& result,
                     const std::atomic<bool>* stop) {
  const std::vector<double>& truth = experiment_.cells()[chunk.cell].true_terms;
  result.statuses.clear();
  result.estimates.clear();
  result.tallies.assign(fitters_.size() * terms_.size(), {});
  const std::size_t tests = experiment_.outline().tests.size();
  result.tests.assign(fitters_.size() * tests, {});
  for (std::size_t i = 0; i < chunk.count; ++i) {
    const Sample& sample = draw(chunk.cell, chunk.first + i);
    auto tally = result.tallies.begin();
    for (std::size_t job = 0; job < fitters_.size(); ++job) {
      if (stop && *stop) return false;
      result.statuses.push_back(estimate(fitters_[job], sample));
      tally_tests(std::span(result.tests).subspan(job * tests, tests));
      for (std::size_t term = 0; term < terms_.size(); ++term)
        (tally++)->add(terms_[term], truth[term]);
      if (keeps_estimates_)
        result.estimates.insert(result.estimates.end(), terms_.begin(), terms_.end());
    }
  }
  return true;
}

std::string Replicator::explain(std::size_t cell, std::size_t replication, std::size_t strategy) {
  fitters_[strategy].skip_tests();
  return fitters_[strategy].fit(draw(cell, replication)).message;
}

}  // namespace nestim
