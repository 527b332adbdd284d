// Values and derivatives against the high-precision table that make_reference.py writes.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include <doctest/doctest.h>

#include <nestim/sdk/plugin.hpp>

#include "library.hpp"

namespace nestim::testing {
namespace {

struct Reference {
  std::string line, family;
  std::uint32_t function = 0;
  double x = 0;
  Values parameters, columns;
};

std::vector<Reference> read_references() {
  std::vector<Reference> references;
  std::ifstream file(NESTIM_REFERENCE_FILE);
  for (Reference entry; std::getline(file, entry.line); entry = {}) {
    std::istringstream fields(entry.line);
    fields >> entry.family >> entry.function >> entry.x;
    entry.parameters.resize(Distribution(entry.family, "")->parameter_count);
    for (double& value : entry.parameters) fields >> value;
    for (double value = 0; fields >> value;) entry.columns.push_back(value);
    REQUIRE(entry.columns.size() == column_count(entry.parameters.size(), 2));
    references.push_back(entry);
  }
  REQUIRE(references.size() > 700);
  return references;
}

// The size of a shape that passes through 0 is no measure of a large change in it.
Values units_of(const Distribution& family, const Reference& entry) {
  Values units = family.units(entry.parameters);
  if (family->parameters[units.size() - 1].lower == -infinity)
    units.back() =
        std::max(std::abs(entry.parameters.back()), entry.family == "gompertz" ? 1 / entry.x : 1);
  return units;
}

TEST_CASE("values and derivatives are accurate into the far tails") {
  for (const Reference& entry : read_references()) {
    for (const std::string& level : runnable_levels()) {
      INFO(level, " ", entry.line);
      const Distribution family(entry.family, level);
      const Values found = family.row(entry.function, entry.x, entry.parameters);
      // A value may be off by what the last few bits of each parameter are worth.
      const double floor = entry.function == NESTIM_LOG_PDF ? 1 : 1e-290;
      double allowed = 1e-12 * std::max(floor, std::abs(entry.columns[0]));
      const Values units = units_of(family, entry);
      for (std::size_t k = 0; k < units.size(); ++k) {
        allowed += 8 * epsilon * std::abs(entry.columns[1 + k]) * units[k];
      }
      CHECK(std::abs(found[0] - entry.columns[0]) / allowed < 1);
      CHECK(check::gap_between(found, entry.columns, units).size < 1e-11);
    }
  }
}

TEST_CASE("derivatives in a parameter that has almost stopped mattering are not noise") {
  int seen = 0;
  for (const Reference& entry : read_references()) {
    const double last = entry.parameters.back();
    const bool flat = (entry.family == "exgaussian" && last == 1e-6) || last == 1e7;
    if (!flat || entry.function != NESTIM_LOG_PDF) continue;
    ++seen;
    for (const std::string& level : runnable_levels()) {
      INFO(level, " ", entry.line);
      const Values found =
          Distribution(entry.family, level).row(entry.function, entry.x, entry.parameters);
      const double tolerance = entry.family == "student" ? 1e-7 : 1e-13;
      CHECK(std::abs(found[3] / entry.columns[3] - 1) < tolerance);
      CHECK(std::abs(found[9] / entry.columns[9] - 1) < tolerance);
    }
  }
  CHECK(seen == 9);
}

}  // namespace
}  // namespace nestim::testing
