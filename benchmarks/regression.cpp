// Typed formulas beside Ceres and its TinySolver, on one thread: NIST's 54 runs, the 27 problems
// without starts, and a million rows. nestim's times include its status and standard errors.
#include <cmath>

#include <fmt/format.h>
#include <glog/logging.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nestim/plan/read.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/support/random.hpp>

#include "regression_peers.hpp"
#include "timing.hpp"

namespace nestim::benchmark {
namespace {

class TypedFit {
 public:
  TypedFit(const NistModel& model, const NistProblem& problem, std::span<const double> start,
           std::string_view settings = "")
      : prepared_(plan(model, start, settings), *columns(), Registry()),
        fitter_(prepared_, prepared_.jobs().front()),
        sample_{.response = problem.y},
        size_(problem.certified.size()) {
    for (const std::string& name : prepared_.columns().predictors)
      sample_.predictors.emplace_back(name == "x" ? problem.x : problem.x2);
  }

  const Fit& operator()() { return fitter_.fit(sample_); }

  std::vector<double> estimates() {
    const Fit& fit = (*this)();
    std::vector<double> b;
    for (std::size_t i = 1; i <= size_; ++i) b.push_back(fit[fmt::format("b{}", i)].estimate);
    return b;
  }

 private:
  static Plan plan(const NistModel& model, std::span<const double> start,
                   std::string_view settings) {
    std::string text = fmt::format("{}\nmodel.formula = 'y ~ {}'\ninference.intervals = 'none'\n",
                                   settings, model.formula);
    for (std::size_t i = 0; i < start.size(); ++i)
      text += fmt::format("parameters.b{}.start = {:.17e}\n", i + 1, start[i]);
    return parse_plan(text);
  }
  static std::unique_ptr<Source> columns() {
    const std::vector<double> none;
    return open_table(Table().add("y", none).add("x", none).add("x2", none));
  }

  PreparedPlan prepared_;
  Fitter fitter_;
  Sample sample_;
  std::size_t size_;
};

NistProblem read(const std::filesystem::path& folder, const NistModel& model) {
  NistProblem problem = read_nist_file(folder / (std::string(model.name) + ".dat"));
  if (problem.name == "Nelson")
    for (double& y : problem.y) y = std::log(y);
  return problem;
}

std::vector<double> solved_by(Peer peer, const NistProblem& problem, std::vector<double> b) {
  peer(problem, b.data());
  return b;
}

// Of the worst coefficient. NIST certifies eleven.
double correct_digits(std::span<const double> b, const NistProblem& problem) {
  double digits = 11;
  for (std::size_t i = 0; i < b.size(); ++i) {
    const double error = std::abs(b[i] / problem.certified[i] - 1);
    digits = std::min(digits, error < 1 ? -std::log10(error) : 0);
  }
  return digits;
}

void from_starts(const std::filesystem::path& folder) {
  struct Total {
    const char* name;
    double log_time = 0;
    int solved = 0, nine_digits = 0;
  };
  std::array<Total, 4> totals{
      {{"nestim"}, {"nestim, levenberg-marquardt"}, {"Ceres"}, {"TinySolver"}}};
  fmt::print("| run | evaluations |");
  for (const Total& total : totals) fmt::print(" {}, us | digits |", total.name);
  fmt::print("\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const NistModel& model : nist_models()) {
    const NistProblem problem = read(folder, model);
    for (const std::vector<double>& start : problem.starts) {
      TypedFit usual(model, problem, start);
      TypedFit flat(model, problem, start, "strategy = [{ minimizer = 'levenberg-marquardt' }]");
      const auto ceres = [&] { return solved_by(model.ceres, problem, start); };
      const auto tiny = [&] { return solved_by(model.tiny_solver, problem, start); };
      const std::array results{usual.estimates(), flat.estimates(), ceres(), tiny()};
      // Each runs a few times in a row, so that none is timed on caches that another has filled.
      const std::array<std::function<void()>, 4> jobs{std::ref(usual), std::ref(flat), ceres, tiny};
      fmt::print("| {} {} | {} |", model.name, 1 + (&start - problem.starts.data()),
                 usual().evaluations);
      for (std::size_t i = 0; i < totals.size(); ++i) {
        const double time = 1e6 * best_times({jobs[i]}, 20)[0];
        const double digits = correct_digits(results[i], problem);
        totals[i].log_time += std::log(time) / static_cast<double>(2 * nist_models().size());
        totals[i].solved += digits >= 4;
        totals[i].nine_digits += digits >= 9;
        fmt::print(" {:.1f} | {:.1f} |", time, digits);
      }
      fmt::print("\n");
    }
  }
  fmt::print("\n| solver | geometric mean, us | 4 digits | 9 digits |\n|---|--:|--:|--:|\n");
  for (const Total& total : totals)
    fmt::print("| {} | {:.1f} | {} | {} |\n", total.name, std::exp(total.log_time), total.solved,
               total.nine_digits);
}

void without_starts(const std::filesystem::path& folder) {
  constexpr int seeds = 10;
  fmt::print("\n| no starts | solved, of {} seeds | mean ms | most ms |\n|---|--:|--:|--:|\n",
             seeds);
  for (const NistModel& model : nist_models()) {
    const NistProblem problem = read(folder, model);
    int solved = 0;
    double total = 0;
    double most = 0;
    for (int seed = 1; seed <= seeds; ++seed) {
      TypedFit typed(model, problem, {}, fmt::format("inference.seed = {}", seed));
      const double time =
          1e3 * best_times({[&] {
                             const Fit& fit = typed();
                             solved += fit.status == Status::converged &&
                                       fit.rss < problem.certified_rss * (1 + 1e-6) + 1e-24;
                           }},
                           1)[0];
      total += time;
      most = std::max(most, time);
    }
    fmt::print("| {} | {} | {:.2f} | {:.2f} |\n", model.name, solved, total / seeds, most);
  }
}

// Two peaks on a decay, with uniform noise.
NistProblem simulate_peaks(std::size_t rows) {
  NistProblem problem{.starts = {{{90, 0.012, 105, 70, 20, 70, 175, 21}}},
                      .certified = {100, 0.01, 100, 67, 23, 72, 179, 18}};
  const std::vector<double>& b = problem.certified;
  RandomStream random(1);
  problem.x.resize(rows);
  problem.y.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const double x = problem.x[row] = 250 * random.uniform();
    problem.y[row] = b[0] * std::exp(-b[1] * x) + b[2] * std::exp(-std::pow((x - b[3]) / b[4], 2)) +
                     b[5] * std::exp(-std::pow((x - b[6]) / b[7], 2)) +
                     9 * (random.uniform() - 0.5);
  }
  return problem;
}

// In a process of its own, so that the peak of memory is its own.
void measure_apart(const char* name, const std::function<std::vector<double>()>& solve) {
  std::fflush(stdout);
  if (const pid_t child = fork(); child != 0) return static_cast<void>(waitpid(child, nullptr, 0));
  std::vector<double> b;
  const double time = best_times({[&] { b = solve(); }}, 2)[0];
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("| {} | {:.0f} | {} | {:.9f} |\n", name, 1e3 * time, usage.ru_maxrss / 1024, b[0]);
  std::fflush(stdout);
  _exit(0);
}

void million_rows() {
  const NistProblem problem = simulate_peaks(1'000'000);
  const NistModel& model =
      *std::ranges::find(nist_models(), std::string_view("Gauss1"), &NistModel::name);
  const std::vector<double>& start = problem.starts[0];
  fmt::print("\n| a million rows | ms | peak MB | b1 |\n|---|--:|--:|--:|\n");
  measure_apart("nestim", [&] { return TypedFit(model, problem, start).estimates(); });
  measure_apart("nestim, no starts", [&] { return TypedFit(model, problem, {}).estimates(); });
  measure_apart("Ceres", [&] { return solved_by(model.ceres, problem, start); });
  measure_apart("TinySolver", [&] { return solved_by(model.tiny_solver, problem, start); });
}

}  // namespace
}  // namespace nestim::benchmark

int main(int count, char** arguments) try {
  using namespace nestim::benchmark;
  if (count < 2) {
    std::fputs("usage: benchmark-regression NIST-FOLDER [starts | no-starts | million]\n", stderr);
    return 2;
  }
  FLAGS_minloglevel = google::GLOG_ERROR;  // or Ceres would be timed writing about each overflow
  const auto wants = [&](std::string_view part) { return count == 2 || arguments[2] == part; };
  if (wants("starts")) from_starts(arguments[1]);
  if (wants("no-starts")) without_starts(arguments[1]);
  if (wants("million")) million_rows();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
