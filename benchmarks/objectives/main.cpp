// The default search beside Ceres on the suite mgh, and beside Ipopt and SLSQP on hs, and what the
// framework adds to one evaluation.
//   benchmark-objectives [mgh | hs | bookkeeping]
#include <deque>
#include <filesystem>

#include <fmt/format.h>

#include <nestim/plan/read.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/plan_data.hpp>
#include <nestim/study/prepared.hpp>

#include "../timing.hpp"
#include "native.hpp"

namespace nestim::benchmark {
namespace {

struct Case {
  Case(std::string title, const Plan& plan)
      : name(std::move(title)),
        prepared(plan, *open_data(plan), Registry()),
        native(*job().problem),
        solver(*job().problem, job().strategy) {}

  const Job& job() const { return prepared.jobs().front(); }

  // One test for every solver, whatever it claims.
  bool is_solved_at(std::span<const double> x) {
    constexpr double feasible = 1e-6;
    constexpr double relative = 1e-7;
    constexpr double absolute = 1e-10;
    for (std::size_t j = 0; j < native.constraints.size(); ++j) {
      const double excess = native.constraints[j].at(x.data());
      if (!((native.is_equality[j] ? std::abs(excess) : excess) < feasible)) return false;
    }
    const double value = native.value(x.data());
    return std::ranges::any_of(prepared.plan().model.optimum, [&](double known) {
      return std::abs(value - known) < absolute + relative * std::abs(known);
    });
  }

  // In microseconds; infinite unless it solves the problem.
  double time_of(const Solve& solve) {
    constexpr double seconds = 0.02;
    if (!is_solved_at(solve())) return infinity;
    const int rounds = static_cast<int>(seconds / best_times({solve}, 1)[0]);
    return 1e6 * best_times({solve}, std::clamp(rounds, 5, 200))[0];
  }

  std::string name;
  PreparedPlan prepared;
  NativeProblem native;
  Solver solver;
};

struct Peer {
  const char* name;
  Solve (*make)(NativeProblem&, double tolerance);
  double tolerance = 0;
};

// The loosest at which the peer solves as many problems as at any.
double best_tolerance(const Peer& peer, std::deque<Case>& cases) {
  double best = 0;
  std::ptrdiff_t most = -1;
  for (const double tolerance : {1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-14}) {
    const std::ptrdiff_t solved = std::ranges::count_if(
        cases, [&](Case& each) { return each.is_solved_at(peer.make(each.native, tolerance)()); });
    if (solved > most) best = tolerance;
    most = std::max(most, solved);
  }
  return best;
}

// Over the problems that both solve.
void print_summary(const std::string& name, std::span<const double> times,
                   std::span<const double> ours) {
  double count = 0;
  double logarithms = 0;
  double of_ours = 0;
  int faster = 0;
  for (std::size_t k = 0; k < times.size(); ++k) {
    if (std::isinf(times[k] + ours[k])) continue;
    count += 1;
    logarithms += std::log(times[k]);
    of_ours += std::log(ours[k]);
    faster += times[k] < ours[k] ? 1 : 0;
  }
  fmt::print("| {} | {} | {:.1f} | {:.1f} | {:.2f} | {} |\n", name,
             std::ssize(times) - std::ranges::count(times, infinity), std::exp(logarithms / count),
             std::exp(of_ours / count), std::exp((logarithms - of_ours) / count), faster);
}

void run_suite(const char* suite, std::vector<Peer> peers) {
  std::vector<std::filesystem::path> paths(
      std::filesystem::directory_iterator(std::filesystem::path(NESTIM_SUITES) / suite), {});
  std::ranges::sort(paths);
  std::deque<Case> cases;
  for (const auto& path : paths) cases.emplace_back(path.stem(), read_plan(path));

  fmt::print("\n| {} | evaluations | nestim, us |", suite);
  std::string rule = "|---|--:|--:|";
  for (Peer& peer : peers) {
    peer.tolerance = best_tolerance(peer, cases);
    fmt::print(" {}, us |", peer.name);
    rule += "--:|";
  }
  fmt::print("\n{}\n", rule);
  std::vector<double> ours;
  std::vector<double> fastest;
  std::vector<std::vector<double>> theirs(peers.size());
  const Sample none;
  for (Case& each : cases) {
    ours.push_back(each.time_of([&] {
      each.solver.solve(none);
      return each.solver.estimates();
    }));
    fmt::print("| {} | {} | {:.1f} |", each.name, each.solver.evaluations(), ours.back());
    fastest.push_back(infinity);
    for (std::size_t k = 0; k < peers.size(); ++k) {
      theirs[k].push_back(each.time_of(peers[k].make(each.native, peers[k].tolerance)));
      fastest.back() = std::min(fastest.back(), theirs[k].back());
      fmt::print(" {:.1f} |", theirs[k].back());
    }
    fmt::print("\n");
  }

  fmt::print("\n| solver | solved | geometric mean, us | nestim on those | ratio | faster on |\n");
  fmt::print("|---|--:|--:|--:|--:|--:|\n");
  print_summary("nestim", ours, ours);
  for (std::size_t k = 0; k < peers.size(); ++k)
    print_summary(fmt::format("{} at {:g}", peers[k].name, peers[k].tolerance), theirs[k], ours);
  if (peers.size() > 1) print_summary("the faster on each problem", fastest, ours);
}

constexpr int calls = 10'000;

// Calls the function at one point after another.
template <class Evaluate>
void sweep(Evaluate evaluate) {
  for (int call = 0; call < calls; ++call) evaluate(std::array{1e-4 * call, 0.5}.data());
}

// A minimizer that does nothing but evaluate, beside the same calls of the bare tape.
template <unsigned wanted>
void time_bookkeeping(const char* name) {
  Case rosenbrock("", parse_plan("model.minimize = '100*(y - x^2)^2 + (1 - x)^2'\n"
                                 "parameters = { x.start = -1.2, y.start = 1 }\n"
                                 "strategy.minimizer = 'newton'"));
  std::array<double, 2> gradient{};
  Strategy strategy = rosenbrock.job().strategy;
  MinimizerPlugin& plugin = strategy.levels[0].minimizer->plugin;
  nestim_minimizer idle = *plugin.functions;
  idle.minimize = [](void* /*instance*/, const nestim_objective* host, double* /*x*/,
                     nestim_claim* /*claim*/) -> nestim_status {
    std::array<double, 2> slopes{};
    nestim_evaluation result{.size = sizeof result, .wanted = wanted, .gradient = slopes.data()};
    sweep([&](const double* x) { host->evaluate(host->context, x, &result); });
    return NESTIM_OK;
  };
  plugin.functions = &idle;
  Solver solver(*rosenbrock.job().problem, strategy);
  const Sample none;
  const auto bare = [&] {
    sweep([&](const double* x) { rosenbrock.native.value(x, wanted ? gradient.data() : nullptr); });
  };
  const std::vector<double> times = best_times({bare, [&] { solver.solve(none); }}, 100);
  fmt::print("| {} | {:.0f} | {:.0f} | {:.0f} |\n", name, 1e9 * times[0] / calls,
             1e9 * times[1] / calls, 1e9 * (times[1] - times[0]) / calls);
}

}  // namespace
}  // namespace nestim::benchmark

int main(int count, char** arguments) try {
  using namespace nestim::benchmark;
  const auto wants = [&](std::string_view part) { return count == 1 || arguments[1] == part; };
  if (!wants("mgh") && !wants("hs") && !wants("bookkeeping")) {
    std::fputs("usage: benchmark-objectives [mgh | hs | bookkeeping]\n", stderr);
    return 2;
  }
  if (wants("mgh")) run_suite("mgh", {{"Ceres", by_ceres}});
  if (wants("hs")) run_suite("hs", {{"Ipopt", by_ipopt}, {"SLSQP", by_slsqp}});
  if (wants("bookkeeping")) {
    fmt::print("\n| evaluation | bare, ns | from a minimizer | added |\n|---|--:|--:|--:|\n");
    time_bookkeeping<0>("value");
    time_bookkeeping<NESTIM_GRADIENT>("value and gradient");
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
