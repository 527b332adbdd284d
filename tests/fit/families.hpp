// Fitting the families that only tests have.
#pragma once

#include "fixtures.hpp"

namespace nestim::test {

inline const Registry& test_families() {
  static const Registry registry({.directories = {NESTIM_TEST_FAMILY_DIR}});
  return registry;
}

inline std::string plan_for(const std::string& family, const std::string& more = "") {
  return "data.response = 'x'\nmodel.distribution = '" + family + "'\n" + more;
}

inline Fit fit_family(const std::string& family, Table table, const std::string& more = "") {
  return fit_all(plan_for(family, more), std::move(table), {test_families()}).fits.at(0);
}

// Even rows are at level a, and odd ones at b.
inline Factor alternating(std::size_t count) {
  Factor factor{{"a", "b"}, std::vector<std::uint32_t>(count)};
  for (std::size_t row = 1; row < count; row += 2) factor.codes[row] = 1;
  return factor;
}

inline Column waves(std::size_t count) {
  return generate(count, [](auto row) { return std::sin(static_cast<double>(row)); });
}

}  // namespace nestim::test
