// Simulations of the shifted Weibull, drawing included: beside a hand-written loop, on two threads,
// as the first paper's whole study, and their memory.
#include <cmath>
#include <random>

#include <fmt/format.h>
#include <sys/resource.h>

#include <nestim/plan/read.hpp>
#include <nestim/study/simulate/experiment.hpp>
#include <nestim/study/simulate/simulate.hpp>

#include "timing.hpp"
#include "weibull_baseline.hpp"

namespace nestim::benchmark {
namespace {

constexpr int rounds = 7;

Plan plan_of(std::size_t n, std::size_t replications) {
  return parse_plan(fmt::format(R"(
    model.distribution = "shifted-weibull"
    simulate.truth = {{ shift = 300, scale = 100, shape = 2 }}
    simulate.n = {}
    simulate.replications = {})",
                                n, replications));
}

std::function<void()> job_of(Plan plan, std::size_t threads) {
  return [plan = std::move(plan), resources = Resources{.threads = threads}] {
    simulate(plan, resources);
  };
}

void simulate_by_hand(std::size_t n, std::size_t replications) {
  std::mt19937_64 engine(1);
  std::weibull_distribution<double> weibull(2, 100);
  std::vector<double> sample(n);
  for (std::size_t i = 0; i < replications; ++i) {
    for (double& x : sample) x = 300 + weibull(engine);
    fit_weibull_by_hand(sample);
  }
}

// It comes first, since the peak never falls.
void memory() {
  fmt::print("| replications, n = 128 | peak memory, MB |\n|--:|--:|\n");
  for (const std::size_t replications : {10'000, 100'000, 1'000'000}) {
    simulate(plan_of(128, replications));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("| {} | {:.1f} |\n", replications, static_cast<double>(usage.ru_maxrss) / 1024);
  }
}

void against_baseline() {
  fmt::print("\n| n | nestim, us a replication | of which drawing | by hand, us | ratio |\n");
  fmt::print("|--:|--:|--:|--:|--:|\n");
  using Size = std::pair<std::size_t, std::size_t>;
  for (const Size& size : {Size{32, 2000}, {128, 1000}, {1024, 200}, {1'000'000, 3}}) {
    const Plan plan = plan_of(size.first, size.second);
    const Experiment experiment(plan, *open_table(Table()), Registry());
    Drawer drawer(experiment.true_problem());
    experiment.aim(drawer, experiment.cells().front());
    const auto draw = [&] {
      for (std::size_t i = 0; i < size.second; ++i) {
        RandomStream random(1, 0, i);
        drawer.draw(random);
      }
    };
    const auto times = best_times(
        {job_of(plan, 1), draw, [&] { simulate_by_hand(size.first, size.second); }}, rounds);
    const double scale = 1e6 / static_cast<double>(size.second);
    fmt::print("| {} | {:.1f} | {:.2f} | {:.1f} | {:.1f} |\n", size.first, scale * times[0],
               scale * times[1], scale * times[2], times[2] / times[0]);
  }
}

void on_threads() {
  const Plan paper = parse_plan(R"(
    model.distribution = "shifted-weibull"
    parameters = { shift = { lower = 0 }, shape = { upper = 5 } }
    simulate.truth = { shift = 300, scale = 100, shape = [1, 1.5, 2] }
    simulate.n = [8, 16, 32, 64, 128])");
  fmt::print("\n| study | one thread, s | two threads, s | speed-up |\n|---|--:|--:|--:|\n");
  for (const auto& [name, plan] : {std::pair{"the paper's 15 cells of 1000", paper},
                                   {"50,000 replications at n = 128", plan_of(128, 50'000)}}) {
    const auto times = best_times({job_of(plan, 1), job_of(plan, 2)}, rounds);
    fmt::print("| {} | {:.3f} | {:.3f} | {:.2f} |\n", name, times[0], times[1],
               times[0] / times[1]);
  }
}

}  // namespace
}  // namespace nestim::benchmark

int main() try {
  nestim::benchmark::memory();
  nestim::benchmark::against_baseline();
  nestim::benchmark::on_threads();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
