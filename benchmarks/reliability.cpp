// How often default fits, or their profile intervals, are wrong. For each family and condition it
// draws samples over wide ranges of size, shape, units and offset, and checks them against a slow
// search that shares no code with nestim.
//
// usage: benchmark-reliability [fits|intervals [SAMPLES [FIRST-SEED [FILTER]]]] [--record
// [--derived]]
//        benchmark-reliability fits|intervals --check NAME...
//        benchmark-reliability --save FOLDER NAME...
//
// SAMPLES are drawn for each pair "family condition" that matches the regular expression FILTER.
// --record checks nothing and prints each result, to compare two builds; --derived adds a quantile
// and a survival. A NAME is FAMILY-CONDITION-SEED.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>

#include <fmt/format.h>
#include <regex.h>

#include "reliability/cases.hpp"
#include "reliability/report.hpp"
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

bool matches(const std::string& filter, const std::string& text) {
  regex_t pattern;
  if (regcomp(&pattern, filter.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw std::runtime_error("The filter is no regular expression.");
  const bool found = regexec(&pattern, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&pattern);
  return found;
}

struct Draw {
  const Family& family;
  std::string condition;
  int seed;

  std::string name() const { return fmt::format("{}-{}-{}", family.name, condition, seed); }
  Case sample() const { return draw_case(family, condition, seed); }
};

std::vector<Draw> draws(int samples, int first_seed, const std::string& filter) {
  std::vector<Draw> all;
  for (const std::string& condition : conditions())
    for (const Family& family : families())
      if (suits(condition, family) && matches(filter, family.name + ' ' + condition))
        for (int seed = first_seed; seed < first_seed + samples; ++seed)
          all.push_back({family, condition, seed});
  return all;
}

Case case_named(const std::string& name) {
  for (const Draw& draw : draws(1, std::atoi(&name[name.rfind('-') + 1]), "."))
    if (draw.name() == name) return draw.sample();
  throw std::invalid_argument("there is no case " + name);
}

// The survival is taken at the median of the recorded values.
std::string derived_quantities(const Case& sample) {
  std::vector<double> x = sample.columns.at("x");
  std::erase_if(x, [](double value) { return std::isnan(value); });
  std::ranges::sort(x);
  return fmt::format("inference.derived = {{ q = 'quantile(0.1)', s = 'survival({})' }}\n",
                     x.empty() ? 1 : x[x.size() / 2]);
}

void sweep(const CommandLine& line) {
  const std::string kind = line.word(0, "fits");
  if (kind != "fits" && kind != "intervals") throw std::invalid_argument("say fits or intervals");
  const bool of_intervals = kind == "intervals";
  const auto check = of_intervals ? check_intervals : check_default_fit;
  if (line.has("--check")) {
    for (const std::string& name : line.words_from(1))
      fmt::print("{}\t{}\n", name, check(case_named(name)).fault);
    return;
  }
  std::map<std::string, Tally> tallies;
  for (const Draw& draw :
       draws(std::stoi(line.word(1, "100")), std::stoi(line.word(2, "0")), line.word(3, "."))) {
    const Case sample = draw.sample();
    if (of_intervals && sample.columns.contains("z")) continue;
    if (line.has("--record")) {
      const std::string derived = line.has("--derived") ? derived_quantities(sample) : "";
      const TimedFit timed =
          fit_case(sample, (of_intervals ? profile_intervals : no_intervals) + derived);
      print_record(draw.name(), timed, timed.fit.objective);
      continue;
    }
    const Checked checked = check(sample);
    tallies[draw.family.name].add(checked);
    tallies[draw.condition].add(checked);
    if (!checked.fault.empty())
      fmt::print(stderr, "{} ({}): {}\n", draw.name(), sample.description, checked.fault);
  }
  if (line.has("--record")) return;
  std::vector<std::string> names(families().size());
  std::ranges::transform(families(), names.begin(), &Family::name);
  print("Condition", conditions(), tallies);
  print("Family", names, tallies);
}

void run(const CommandLine& line) {
  if (!line.has("--save")) return sweep(line);
  for (const std::string& name : line.words_from(1)) save(case_named(name), line.word(0, ""), name);
}

}  // namespace
}  // namespace nestim::reliability

int main(int count, char** arguments) try {
  nestim::reliability::run({count, arguments, {"--record", "--derived", "--check", "--save"}});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
