// How often the default search of a regression is wrong. It draws random formulas with their data,
// and checks each fit against a slow multistart. tests/reliability/curve_check.hpp defines a fault.
//
// usage: benchmark-curve-reliability [CASES [FIRST-SEED]] [--record [--intervals]]
//        benchmark-curve-reliability --check NAME...
//        benchmark-curve-reliability --save FOLDER NAME...
//
// --record checks nothing and prints each result, to compare two builds; --intervals adds the
// profile intervals. A NAME is curve-SEED.
#include <cstdio>
#include <map>

#include <fmt/format.h>

#include "reliability/curve_check.hpp"
#include "reliability/report.hpp"

namespace nestim::reliability {
namespace {

std::string name_of_case(int seed) { return fmt::format("curve-{}", seed); }

CurveCase case_named(const std::string& name) {
  const int seed = std::atoi(&name[name.rfind('-') + 1]);
  if (name != name_of_case(seed)) throw std::invalid_argument("there is no case " + name);
  return draw_curve_case(seed);
}

CheckedCurve check(const CurveCase& sample) {
  return check_curve_fit(sample, CurveMultistart(sample).best_interior_optimum().value);
}

void record(int cases, int first_seed, bool with_intervals) {
  for (int seed = first_seed; seed < first_seed + cases; ++seed) {
    const auto [timed, value] =
        fit_curve(draw_curve_case(seed), with_intervals ? profile_intervals : no_intervals);
    print_record(name_of_case(seed), timed, value);
  }
}

struct Tally {
  int cases = 0, faults = 0, grave_faults = 0;
  std::map<Status, int> statuses;
};

void sweep(int cases, int first_seed) {
  std::map<std::size_t, Tally> by_size;
  for (int seed = first_seed; seed < first_seed + cases; ++seed) {
    const CurveCase sample = draw_curve_case(seed);
    const CheckedCurve checked = check(sample);
    Tally& tally = by_size[sample.coefficients()];
    ++tally.cases;
    ++tally.statuses[checked.status];
    if (checked.fault.empty()) continue;
    ++tally.faults;
    tally.grave_faults += checked.loss < 2 ? 0 : 1;
    fmt::print(stderr, "{} ({}, {} rows): {}\n", name_of_case(seed), sample.formula,
               sample.y.size(), checked.fault);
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

void run(const CommandLine& line) {
  if (line.has("--check")) {
    for (const std::string& name : line.words_from(0))
      fmt::print("{}\t{}\n", name, check(case_named(name)).fault);
    return;
  }
  if (line.has("--save")) {
    for (const std::string& name : line.words_from(1))
      save(case_named(name).as_case(), line.word(0, ""), name);
    return;
  }
  const int cases = std::stoi(line.word(0, "1000"));
  const int first_seed = std::stoi(line.word(1, "0"));
  if (line.has("--record")) return record(cases, first_seed, line.has("--intervals"));
  sweep(cases, first_seed);
}

}  // namespace
}  // namespace nestim::reliability

int main(int count, char** arguments) try {
  nestim::reliability::run({count, arguments, {"--record", "--intervals", "--check", "--save"}});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
