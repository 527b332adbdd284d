// Times the whole program on many small groups of simulated rows: the dose-response curves of a
// screen, beside TinySolver's bare searches, and a million samples of a Weibull.
//
// usage: benchmark-groups NESTIM [SEED [CURVES [SAMPLES]]]
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <ceres/tiny_solver.h>
#include <ceres/tiny_solver_autodiff_function.h>
#include <fmt/format.h>
#include <fmt/os.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace nestim::benchmark {
namespace {

constexpr int doses = 11;
constexpr int rounds = 3;
using Responses = std::array<double, doses>;

constexpr double log_dose(int index) { return -9 + 0.5 * index; }

template <class T>
T logistic(const T* b, double x) {
  using std::exp;
  return b[0] + (b[1] - b[0]) / (1.0 + exp(b[3] * (x - b[2])));
}

struct Residuals {
  template <class T>
  bool operator()(const T* b, T* residuals) const {
    for (int i = 0; i < doses; ++i) residuals[i] = logistic(b, log_dose(i)) - y[i];
    return true;
  }

  const Responses& y;
};

// From the usual starts: the extreme responses, the middle dose and a usual slope. Returns the sum
// of squares.
double fit_by_tiny_solver(const Responses& y, bool to_last_digit) {
  using Function = ceres::TinySolverAutoDiffFunction<Residuals, doses, 4>;
  static ceres::TinySolver<Function> solver;
  solver.options = {};
  if (to_last_digit) {  // as in regression_peers.cpp
    solver.options.gradient_tolerance = std::numeric_limits<double>::epsilon();
    solver.options.parameter_tolerance = std::numeric_limits<double>::epsilon();
    solver.options.function_tolerance = solver.options.cost_threshold = 0;
  }
  Eigen::Vector4d b(std::ranges::min(y), std::ranges::max(y), log_dose(doses / 2), 2);
  const Residuals residuals{y};
  return 2 * solver.Solve(Function(residuals), &b).final_cost;
}

struct Cost {
  double seconds = std::numeric_limits<double>::infinity();
  double megabytes = 0;
};

Cost run(std::vector<std::string> words) {
  words.insert(words.end(), {"--by", "g", "--intervals", "wald", "--threads", "1"});
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  if (posix_spawn(&child, pointers[0], nullptr, nullptr, pointers.data(), environ) != 0 ||
      wait4(child, &status, 0, &usage) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) > 1)
    throw std::runtime_error(words[0] + " failed");
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) / 1024};
}

// One column of the rows for the parameter `top`, in a CSV that quotes nothing.
std::vector<double> column_of(const std::string& path, const std::string& name) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  const auto commas = std::ranges::count(line.substr(0, line.find("," + name + ",") + 1), ',');
  std::vector<double> values;
  while (std::getline(file, line)) {
    if (line.find(",top,") == std::string::npos) continue;
    std::size_t at = 0;
    for (int i = 0; i < commas; ++i) at = line.find(',', at) + 1;
    values.push_back(line[at] == ',' ? std::nan("") : std::stod(line.substr(at)));
  }
  return values;
}

std::vector<Responses> write_curves(const std::string& path, int count, double noise,
                                    std::mt19937_64& random) {
  const auto between = [&](double least, double most) {
    return std::uniform_real_distribution(least, most)(random);
  };
  std::normal_distribution error(0.0, noise);
  std::vector<Responses> curves(count);
  auto file = fmt::output_file(path);
  file.print("g,x,y\n");
  for (int group = 0; group < count; ++group) {
    const std::array truth{between(0, 10), between(90, 110), between(-7.5, -5.5),
                           between(1.6, 3.5)};
    for (int i = 0; i < doses; ++i) {
      curves[group][i] =
          std::round(1e3 * (logistic(truth.data(), log_dose(i)) + error(random))) / 1e3;
      file.print("c{},{},{}\n", group, log_dose(i), curves[group][i]);
    }
  }
  return curves;
}

void time_curves(const std::string& program, const std::string& folder, int count,
                 std::mt19937_64& random) {
  fmt::print(
      "| Noise | nestim, µs a curve | Evaluations | TinySolver, µs | Times its time | At its "
      "defaults, µs | Times its time "
      "| nestim fits better | TinySolver does |\n|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const double noise : {2, 5}) {
    const std::vector<Responses> curves = write_curves(folder + "/in.csv", count, noise, random);
    std::vector<double> theirs(count);
    Cost own;
    std::array<Cost, 2> peer;
    for (int round = 0; round < rounds; ++round) {
      const Cost cost = run({program, "fit", folder + "/in.csv", "--formula",
                             "y ~ bottom + (top - bottom)/(1 + exp(h*(x - middle)))", "--output",
                             folder + "/out.csv"});
      own.seconds = std::min(own.seconds, cost.seconds);
      for (const int is_close : {0, 1}) {
        const std::clock_t start = std::clock();
        for (int i = 0; i < count; ++i) theirs[i] = fit_by_tiny_solver(curves[i], is_close == 1);
        const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        peer[is_close].seconds = std::min(peer[is_close].seconds, seconds);
      }
    }
    const std::vector<double> ours = column_of(folder + "/out.csv", "rss");
    double evaluations = 0;
    for (const double each : column_of(folder + "/out.csv", "evaluations")) evaluations += each;
    int better = 0;
    int worse = 0;
    for (int i = 0; i < count; ++i) {
      better += ours.at(i) < (1 - 1e-4) * theirs[i] ? 1 : 0;
      worse += theirs[i] < (1 - 1e-4) * ours.at(i) ? 1 : 0;
    }
    fmt::print("| {} | {:.1f} | {:.0f} ", noise, 1e6 * own.seconds / count, evaluations / count);
    for (const Cost& each : {peer[1], peer[0]})
      fmt::print("| {:.1f} | {:.1f} ", 1e6 * each.seconds / count, own.seconds / each.seconds);
    fmt::print("| {} | {} |\n", better, worse);
  }
}

void time_samples(const std::string& program, const std::string& folder, int count,
                  std::mt19937_64& random) {
  constexpr int rows = 10;
  std::weibull_distribution life(2.0, 100.0);
  auto file = fmt::output_file(folder + "/in.csv");
  file.print("g,t\n");
  for (int group = 0; group < count; ++group)
    for (int row = 0; row < rows; ++row) file.print("{},{:.6g}\n", group, life(random));
  file.close();
  fmt::print("\n| Format | {} samples, s | MB |\n|---|--:|--:|\n", count);
  for (const char* format : {"csv", "json", "table"}) {
    const Cost cost = run({program, "fit", folder + "/in.csv", "--distribution", "weibull",
                           "--format", format, "--output", "/dev/null"});
    fmt::print("| `{}` | {:.2f} | {:.0f} |\n", format, cost.seconds, cost.megabytes);
  }
}

}  // namespace
}  // namespace nestim::benchmark

int main(int count, char** arguments) try {
  if (count < 2)
    throw std::invalid_argument("usage: benchmark-groups NESTIM [SEED [CURVES [SAMPLES]]]");
  const auto number = [&](int index, int otherwise) {
    return index < count ? std::stoi(arguments[index]) : otherwise;
  };
  std::string folder = std::filesystem::temp_directory_path() / "nestim-XXXXXX";
  if (!mkdtemp(folder.data())) throw std::runtime_error("cannot make " + folder);
  std::mt19937_64 random(number(2, 1));
  if (const int curves = number(3, 10'000); curves > 0)
    nestim::benchmark::time_curves(arguments[1], folder, curves, random);
  if (const int samples = number(4, 1'000'000); samples > 0)
    nestim::benchmark::time_samples(arguments[1], folder, samples, random);
  std::filesystem::remove_all(folder);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
