// Prints the CPU seconds that the library takes to fit a plan's data, once they are in memory. With
// `by` that is one call for all groups. Otherwise the rows are cut into samples of the given size,
// and it is the mean for one sample. A compiled peer is timed in the same way.
//
// usage: benchmark-fits PLAN SAMPLE-ROWS [by-hand | NIST-MODEL]
#include <algorithm>
#include <cstdio>
#include <ctime>

#include <fmt/format.h>

#include <nestim/nestim.hpp>

#include "../regression_peers.hpp"
#include "../weibull_baseline.hpp"

namespace nestim::benchmark {
namespace {

// At its best of a few rounds.
double cpu_seconds(const std::function<void()>& job) {
  double best = infinity;
  double total = 0;
  for (int round = 0; round < 9 && total < 0.1; ++round) {
    const std::clock_t start = std::clock();
    job();
    const double taken = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    best = std::min(best, taken);
    total += taken;
  }
  return best;
}

class Samples {
 public:
  Samples(Table table, std::size_t size) : table_(std::move(table)), size_(size) {}

  Refitter::Column column(std::string_view name, std::size_t sample) const {
    return table_.numbers(name).subspan(sample * size_, size_);
  }
  std::size_t count() const { return table_.rows() / size_; }

  template <class Fit>
  double seconds_each(Fit fit) const {
    const auto fit_all = [&] {
      for (std::size_t sample = 0; sample < count(); ++sample) fit(sample);
    };
    return cpu_seconds(fit_all) / static_cast<double>(count());
  }

 private:
  Table table_;
  std::size_t size_;
};

double by_refitter(const Plan& plan, std::vector<std::string> names, const Samples& samples) {
  std::erase(names, "g");
  std::vector<Refitter::Column> columns;
  for (std::size_t sample = 0; sample < samples.count(); ++sample)
    for (const std::string& name : names) columns.push_back(samples.column(name, sample));
  Refitter refitter(plan, names);
  return samples.seconds_each([&](std::size_t sample) {
    refitter.fit(std::span(columns).subspan(sample * names.size(), names.size()));
  });
}

double by_tiny_solver(const Plan& plan, std::string_view name, const Samples& samples) {
  const Peer solve = std::ranges::find(nist_models(), name, &NistModel::name)->tiny_solver;
  std::vector<NistProblem> problems(samples.count());
  for (std::size_t sample = 0; sample < problems.size(); ++sample) {
    std::ranges::copy(samples.column("x", sample), std::back_inserter(problems[sample].x));
    std::ranges::copy(samples.column("y", sample), std::back_inserter(problems[sample].y));
  }
  std::vector<double> b(plan.parameters.size());
  return samples.seconds_each([&](std::size_t sample) {
    std::ranges::transform(plan.parameters, b.begin(),
                           [](const auto& entry) { return entry.second.start.value(); });
    solve(problems[sample], b.data());
  });
}

double seconds_of(const Plan& plan, std::size_t size, std::string_view peer) {
  const auto source = open_file(plan.data.file, plan.data.format);
  const Table table = source->read({.numbers = source->columns()}).table;
  if (!plan.data.by.empty())
    return cpu_seconds([&, resources = Resources{.threads = 1}] { fit(plan, table, resources); });
  const Samples samples(table, size);
  if (peer.empty()) return by_refitter(plan, source->columns(), samples);
  if (peer != "by-hand") return by_tiny_solver(plan, peer, samples);
  return samples.seconds_each(
      [&](std::size_t sample) { fit_weibull_by_hand(samples.column("x", sample)); });
}

}  // namespace
}  // namespace nestim::benchmark

int main(int count, char** arguments) try {
  if (count < 3) throw std::invalid_argument("usage: benchmark-fits PLAN SAMPLE-ROWS [PEER]\n");
  fmt::print("{}\n", nestim::benchmark::seconds_of(nestim::read_plan(arguments[1]),
                                                   std::stoul(arguments[2]),
                                                   count > 3 ? arguments[3] : ""));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
