// What Ceres and Ipopt, left to themselves, would do wrong in a fit.
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>

#include <doctest/doctest.h>
#include <unistd.h>

#include "host.hpp"

using namespace nestim;
using namespace nestim::test;

namespace {

std::vector<std::string> optional_minimizers() {
  return installed({"ceres", "ceres:dogleg", "ceres:lbfgs", "ceres:bfgs", "ipopt", "ipopt:lbfgs"});
}

// How many bytes `work` writes to standard output and standard error.
template <class Work>
long bytes_printed_by(Work work) {
  std::fflush(nullptr);
  std::FILE* const sink = std::tmpfile();
  const int output = dup(STDOUT_FILENO);
  const int error = dup(STDERR_FILENO);
  dup2(fileno(sink), STDOUT_FILENO);
  dup2(fileno(sink), STDERR_FILENO);
  work();
  std::fflush(nullptr);
  dup2(output, STDOUT_FILENO);
  dup2(error, STDERR_FILENO);
  close(output);
  close(error);
  const long bytes = lseek(fileno(sink), 0, SEEK_END);
  std::fclose(sink);
  return bytes;
}

}  // namespace

TEST_CASE("Ceres and Ipopt print nothing, even when they fail") {
  Problem wrong_slope = rosenbrock();
  wrong_slope.extra = [](std::span<const double> x) { return 1e3 * x[0]; };
  Problem no_slope = rosenbrock();
  no_slope.function = [smooth = no_slope.function](Point x) {
    return x[0].real() > 0 ? Number(0, NAN) : smooth(x);
  };
  for (const std::string& name : optional_minimizers()) {
    CAPTURE(name);
    CHECK(bytes_printed_by([&] {
            for (Problem problem : {rosenbrock(), wrong_slope, no_slope}) {
              problem.max_evaluations = 200;
              Solver(name, 2)(problem);
            }
          }) == 0);
  }
}

TEST_CASE("Ipopt reads no file of options") {
  namespace fs = std::filesystem;
  const fs::path home = fs::current_path();
  const fs::path folder = fs::temp_directory_path() / ("nestim-ipopt-" + std::to_string(getpid()));
  fs::create_directory(folder);
  std::ofstream(folder / "ipopt.opt") << "max_iter 1\noutput_file log\n";
  fs::current_path(folder);
  for (const std::string& name : installed({"ipopt"}))
    CHECK(Solver(name, 2)(rosenbrock()).value < 1e-9);
  fs::current_path(home);
  CHECK(fs::remove_all(folder) == 2);
}

TEST_CASE("Ceres and Ipopt give the same result on several threads at once") {
  const auto problem = near_sphere(3, NESTIM_TAKES_EQUALITIES | NESTIM_TAKES_INEQUALITIES);
  for (const std::string& name : optional_minimizers()) {
    CAPTURE(name);
    const Outcome alone = Solver(name, 3)(problem);
    std::vector<Outcome> outcomes(4);
    std::vector<std::thread> threads;
    threads.reserve(outcomes.size());
    for (Outcome& outcome : outcomes)
      threads.emplace_back([&, &own = outcome] { own = Solver(name, 3)(problem); });
    for (std::thread& thread : threads) thread.join();
    CHECK(std::ranges::count(outcomes, alone) == 4);
  }
}

TEST_CASE("Ceres takes a value that is the logarithm of a sum of squares, or far below 0") {
  Problem logarithm = bowl(2);
  logarithm.function = [plain = logarithm.function](Point x) {
    return 50.0 * std::log(plain(x) + 1e-6);
  };
  Problem lowered = rosenbrock();
  lowered.extra = [](std::span<const double>) { return -1e4; };
  for (const std::string& name : installed({"ceres", "ceres:dogleg"})) {
    CAPTURE(name);
    CHECK(Solver(name, 2)(logarithm).value < 50 * std::log(1e-6) + 1e-6);
    CHECK(Solver(name, 2)(lowered).value < -1e4 + 1e-6);
  }
}
