// How often default fits, or their profile intervals, are wrong. For each family and condition it
// draws samples over wide ranges of size, shape, units and offset, and checks them against a slow
// search that uses values alone.
//
// usage: benchmark-reliability [fits|intervals [SAMPLES [FIRST-SEED [FILTER [FOLDER]]]]]
//
// SAMPLES are drawn for each pair "family condition" that matches the regular expression FILTER.
// Faulty ones are saved in FOLDER.
#include <cmath>
#include <cstdio>
#include <map>

#include <fmt/core.h>
#include <fmt/os.h>
#include <regex.h>

#include "reliability/slow_search.hpp"

namespace nestim::reliability {
namespace {

struct Tally {
  int samples = 0, optima = 0, unbounded = 0, faults = 0;

  void add(const Checked& checked) {
    ++samples;
    optima += is_optimum(checked.status) ? 1 : 0;
    unbounded += checked.status == Status::unbounded ? 1 : 0;
    faults += checked.fault.empty() ? 0 : 1;
  }
};

void print(const char* title, const std::vector<std::string>& names,
           std::map<std::string, Tally>& tallies) {
  fmt::print("\n| {} | Samples | With an optimum | Unbounded | Faults |\n|---|--:|--:|--:|--:|\n",
             title);
  for (const std::string& name : names)
    if (const Tally& row = tallies[name]; row.samples > 0)
      fmt::print("| `{}` | {} | {} | {} | {} |\n", name, row.samples, row.optima, row.unbounded,
                 row.faults);
}

void save(const Case& sample, const std::string& stem) {
  auto data = fmt::output_file(stem + ".csv");
  data.print("row");
  for (const auto& column : sample.columns) data.print(",{}", column.first);
  for (std::size_t row = 0; row < sample.columns.at("x").size(); ++row) {
    data.print("\n{}", row);
    for (const auto& [name, values] : sample.columns)
      data.print(",{}", std::isinf(values[row]) ? "" : fmt::format("{}", values[row]));
  }
  fmt::output_file(stem + ".toml").print("data.file = '{}.csv'\n{}", stem, sample.plan);
}

bool matches(const std::string& filter, const std::string& text) {
  regex_t pattern;
  if (regcomp(&pattern, filter.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw std::runtime_error("The filter is no regular expression.\n");
  const bool found = regexec(&pattern, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&pattern);
  return found;
}

void run(bool of_intervals, int samples, int first_seed, const std::string& filter,
         const std::string& folder) {
  std::map<std::string, Tally> tallies;
  for (const std::string& condition : conditions()) {
    for (const std::string& family : families()) {
      if (!suits(condition, family) || !matches(filter, fmt::format("{} {}", family, condition)))
        continue;
      for (int seed = first_seed; seed < first_seed + samples; ++seed) {
        const Case sample = draw_case(family, condition, seed);
        if (of_intervals && sample.columns.contains("z")) break;
        const Checked checked = of_intervals ? check_intervals(sample) : check_default_fit(sample);
        tallies[family].add(checked);
        tallies[condition].add(checked);
        if (checked.fault.empty()) continue;
        const std::string name = fmt::format("{}-{}-{}", family, condition, seed);
        fmt::print(stderr, "{} ({}): {}\n", name, sample.description, checked.fault);
        if (!folder.empty()) save(sample, fmt::format("{}/{}", folder, name));
      }
    }
  }
  print("Condition", conditions(), tallies);
  print("Family", families(), tallies);
}

}  // namespace
}  // namespace nestim::reliability

int main(int count, char** arguments) try {
  const auto argument = [&](int index, const char* otherwise) {
    return std::string(index < count ? arguments[index] : otherwise);
  };
  nestim::reliability::run(argument(1, "fits") == "intervals", std::stoi(argument(2, "100")),
                           std::stoi(argument(3, "0")), argument(4, "."), argument(5, ""));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
