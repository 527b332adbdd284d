// How often the default search of a regression is wrong. It draws random formulas with their data,
// and checks each fit against a slow multistart. tests/reliability/curve_check.hpp defines a fault.
//
// usage: benchmark-curve-reliability [CASES [FIRST-SEED [FOLDER-FOR-FAULTY-CASES]]]
#include <cstdio>
#include <map>

#include <fmt/core.h>
#include <fmt/os.h>

#include "reliability/curve_check.hpp"

namespace nestim::reliability {
namespace {

void save(const CurveCase& sample, const std::string& folder, int seed) {
  auto data = fmt::output_file(fmt::format("{}/{}.csv", folder, seed));
  data.print("x,z,y,sigma\n");
  for (std::size_t row = 0; row < sample.y.size(); ++row)
    data.print("{},{},{},{}\n", sample.predictors.front().x[row], sample.predictors.back().x[row],
               sample.y[row], sample.sigma[row]);
  fmt::output_file(fmt::format("{}/{}.toml", folder, seed))
      .print("data.file = '{}.csv'\n{}", seed, sample.plan);
}

struct Tally {
  int cases = 0, faults = 0, grave_faults = 0;
  std::map<Status, int> statuses;
};

void run(int cases, int first_seed, const std::string& folder) {
  std::map<std::size_t, Tally> by_size;
  for (int seed = first_seed; seed < first_seed + cases; ++seed) {
    const CurveCase sample = draw_curve_case(seed);
    const CheckedCurve checked =
        check_curve_fit(sample, CurveMultistart(sample).best_interior_optimum().value);
    Tally& tally = by_size[sample.coefficients()];
    ++tally.cases;
    ++tally.statuses[checked.status];
    if (checked.fault.empty()) continue;
    ++tally.faults;
    tally.grave_faults += checked.loss < 2 ? 0 : 1;
    fmt::print(stderr, "{} ({}, {} rows): {}\n", seed, sample.formula, sample.y.size(),
               checked.fault);
    if (!folder.empty()) save(sample, folder, seed);
  }
  fmt::print(
      "| coefficients | cases | converged | unbounded | not identified | not converged | faults | "
      "that lose 2 or more |\n|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  for (auto& [size, tally] : by_size)
    fmt::print("| {} | {} | {} | {} | {} | {} | {} | {} |\n", size, tally.cases,
               tally.statuses[Status::converged], tally.statuses[Status::unbounded],
               tally.statuses[Status::not_identified], tally.statuses[Status::not_converged],
               tally.faults, tally.grave_faults);
}

}  // namespace
}  // namespace nestim::reliability

int main(int count, char** arguments) try {
  nestim::reliability::run(count > 1 ? std::stoi(arguments[1]) : 1000,
                           count > 2 ? std::stoi(arguments[2]) : 0, count > 3 ? arguments[3] : "");
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
