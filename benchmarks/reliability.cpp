// How often the default search is wrong. For each family it draws samples over wide ranges of size,
// shape, units, offset, rounding and censoring, and checks the fit against a slow search that uses
// values alone: a dense profile of the shift, or else many seeded starts, each by Nelder-Mead.
//
// usage: benchmark-reliability [SAMPLES-PER-FAMILY [FAMILY [FOLDER-FOR-FAULTY-SAMPLES]]]
#include <cstdio>
#include <map>

#include <fmt/core.h>
#include <fmt/os.h>

#include "reliability/cases.hpp"
#include "reliability/slow_search.hpp"

namespace nestim::reliability {
namespace {

void save(const Case& sample, const std::string& stem) {
  auto data = fmt::output_file(stem + ".csv");
  data.print("x,event\n");
  for (std::size_t row = 0; row < sample.x.size(); ++row)
    data.print("{},{}\n", sample.x[row], sample.event[row]);
  fmt::output_file(stem + ".toml").print("data.file = '{}.csv'\n{}", stem, sample.plan);
}

void run(int samples, const std::string& only, const std::string& folder) {
  fmt::print(
      "| family | samples | converged | at bound | unbounded | other | faults "
      "|\n|---|--:|--:|--:|--:|--:|--:|\n");
  for (const std::string& family : families()) {
    if (!only.empty() && only != "all" && only != family) continue;
    std::map<Status, int> statuses;
    int faults = 0;
    for (int seed = 0; seed < samples; ++seed) {
      const Case sample = draw_case(family, seed);
      const Checked checked = check_default_fit(sample);
      ++statuses[checked.status];
      if (checked.fault.empty()) continue;
      ++faults;
      fmt::print(stderr, "{} {} ({}): {}\n", family, seed, sample.description, checked.fault);
      if (!folder.empty()) save(sample, fmt::format("{}/{}-{}", folder, family, seed));
    }
    const int usual =
        statuses[Status::converged] + statuses[Status::at_bound] + statuses[Status::unbounded];
    fmt::print("| {} | {} | {} | {} | {} | {} | {} |\n", family, samples,
               statuses[Status::converged], statuses[Status::at_bound], statuses[Status::unbounded],
               samples - usual, faults);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace nestim::reliability

int main(int count, char** arguments) try {
  nestim::reliability::run(count > 1 ? std::stoi(arguments[1]) : 1000,
                           count > 2 ? arguments[2] : "", count > 3 ? arguments[3] : "");
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
