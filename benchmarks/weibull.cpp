// Whole fits of the shifted Weibull on one thread, with their status and standard errors: the
// default strategy beside a hand-written baseline, then the other strategies beside the default.
#include <cmath>

#include <fmt/format.h>

#include <nestim/nestim.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/support/random.hpp>

#include "timing.hpp"
#include "weibull_baseline.hpp"

namespace nestim::benchmark {
namespace {

constexpr auto plan_text = R"(
  data = { response = "x" }
  model = { distribution = "shifted-weibull" }
  inference = { intervals = "none" }
)";

constexpr auto strategies_text = R"(
  strategy = [
    { name = "default" },
    { name = "pml", estimator = "pml" },
    { name = "mps", estimator = "mps" },
    { name = "qmp", estimator = "qmp" },
    { name = "flat newton", minimizer = "newton" },
    { name = "three nested newton", minimizer = "newton", levels = [
        { parameters = ["shift"] }, { parameters = ["shape"] }, { parameters = ["scale"] } ] },
  ]
)";

using Samples = std::vector<std::vector<double>>;

// Shift 300, scale 100 and shape 2, from a new seed on every run.
Samples draw(std::size_t n, std::size_t count) {
  RandomStream random(
      static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count()));
  Samples samples(count, std::vector<double>(n));
  for (auto& sample : samples)
    for (double& x : sample) x = 300 + 100 * std::sqrt(-std::log(random.uniform()));
  return samples;
}

// Small batches are timed apart, so that few of them meet an interruption in every round.
std::vector<double> microseconds_per_fit(
    const Samples& samples, const std::vector<std::function<void(std::span<const double>)>>& fits) {
  const std::size_t batch = std::max<std::size_t>(1, 1024 / samples[0].size());
  std::vector<double> totals(fits.size());
  for (std::size_t first = 0; first < samples.size(); first += batch) {
    std::vector<std::function<void()>> jobs;
    jobs.reserve(fits.size());
    for (const auto& fit : fits)
      jobs.emplace_back([&] {
        for (std::size_t i = first; i < std::min(first + batch, samples.size()); ++i)
          fit(samples[i]);
      });
    const std::vector<double> times = best_times(jobs, 5);
    for (std::size_t job = 0; job < fits.size(); ++job)
      totals[job] += 1e6 * times[job] / static_cast<double>(samples.size());
  }
  return totals;
}

void against_baseline() {
  Refitter refitter(parse_plan(plan_text), {"x"});
  fmt::print("| n | nestim, us | by hand, us | ratio | evaluations | by hand missed |\n");
  fmt::print("|--:|--:|--:|--:|--:|--:|\n");
  for (const auto& [n, count] : {std::pair{32, 1024}, {128, 512}, {1024, 256}, {1'000'000, 3}}) {
    const Samples samples = draw(n, count);
    double evaluations = 0;
    int missed = 0;
    for (const auto& x : samples) {
      const Fit& fit = refitter.fit({x});
      evaluations += static_cast<double>(fit.evaluations) / count;
      missed += is_optimum(fit.status) && std::abs(fit_weibull_by_hand(x) - fit.loglik) > 1e-3;
    }
    const auto times = microseconds_per_fit(
        samples, {[&](auto x) { refitter.fit({x}); }, [](auto x) { fit_weibull_by_hand(x); }});
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {} of {} |\n", n, times[0], times[1],
               times[1] / times[0], evaluations, missed, count);
  }
}

void among_strategies(const PreparedPlan& prepared) {
  std::deque<Fitter> fitters;
  std::vector<std::function<void(std::span<const double>)>> fits;
  for (const Job& job : prepared.jobs())
    fits.emplace_back(
        [&fitter = fitters.emplace_back(prepared, job)](auto x) { fitter.fit({.response = x}); });
  const Samples samples = draw(128, 256);
  const auto times = microseconds_per_fit(samples, fits);
  fmt::print("\n| strategy, n = 128 | us | times the default | evaluations |\n|---|--:|--:|--:|\n");
  for (std::size_t job = 0; job < times.size(); ++job) {
    double evaluations = 0;
    for (const auto& x : samples)
      evaluations += static_cast<double>(fitters[job].fit({.response = x}).evaluations);
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} |\n", prepared.jobs()[job].strategy.name,
               times[job], times[job] / times[0],
               evaluations / static_cast<double>(samples.size()));
  }
}

}  // namespace
}  // namespace nestim::benchmark

int main() try {
  using namespace nestim;
  const auto columns = open_table(Table().add("x", std::vector<double>()));
  const PreparedPlan prepared(
      parse_plan(std::string(benchmark::plan_text) + benchmark::strategies_text), *columns,
      Registry());
  benchmark::against_baseline();
  benchmark::among_strategies(prepared);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
