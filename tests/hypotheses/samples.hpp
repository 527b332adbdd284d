// Simulated rows, and the tests of fits to them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/plan/read.hpp>
#include <nestim/study/fit.hpp>

namespace nestim::test {

// The draws are those of Park and Miller's generator, which R repeats for the reference values.
inline Table simulated_rows(bool is_reversed = false) {
  constexpr std::uint32_t count = 60;
  constexpr std::uint64_t modulus = 2147483647;
  std::uint64_t state = 12345;
  std::map<std::string, std::vector<double>> columns;
  Factor g{.levels = {"a", "b", "c"}};
  Factor h{.levels = {"p", "q"}};
  for (std::uint32_t row = 0; row < count; ++row) {
    state = state * 16807 % modulus;
    const double u = static_cast<double>(state) / modulus;
    const double noise = std::log(u / (1 - u));
    const double x = 5.0 * row / count;
    const double is_b = row % 3 == 1 ? 1 : 0;
    const double life = std::exp(1 + 0.1 * x + 0.4 * is_b) * std::sqrt(-std::log(1 - u));
    for (const auto& [name, value] : std::map<std::string, double>{
             {"x", x},
             {"u", u},
             {"line", 1 + 0.3 * x + 0.5 * is_b + noise / 2},
             {"life", life},
             {"seen", std::min(life, 5.0)},
             {"decay", 3 * std::exp(-0.8 * x) + noise / 20},
             {"two", 3 * std::exp(-3 * x) + 2 * std::exp(-0.3 * x) + noise / 20},
             {"apart", noise + 200 * is_b},
             {"s", 0.08 + x / 100},
             {"count", std::floor(-3 * std::log(1 - u))},
             {"ended", life < 5 ? 1 : 0}})
      columns[name].push_back(value);
    g.codes.push_back(row % 3);
    h.codes.push_back(row / 30);
  }
  Table table;
  for (auto& [name, values] : columns) {
    if (is_reversed) std::ranges::reverse(values);
    table.add(name, values);
  }
  for (Factor* factor : {&g, &h})
    if (is_reversed) std::ranges::reverse(factor->codes);
  return table.add("g", g).add("h", h);
}

inline const Registry& shared_registry() {
  static const Registry registry;
  return registry;
}

inline Fits fits_of(const std::string& plan, std::size_t threads = 1,
                    const Table& rows = simulated_rows()) {
  return fit(parse_plan(plan + "\ninference.intervals = 'none'\ninference.resamples = 19"), rows,
             {shared_registry(), threads});
}

inline std::string testing(const std::string& restrictions) {
  return "inference.tests.t = [" + restrictions + "]\n";
}

inline TestResult last_test(const std::string& plan) {
  return fits_of(plan).fits.at(0).tests.back();
}

inline const std::string of_lines = "model.formula = 'line ~ a + b*x'\nparameters.a.per = 'g'\n";
inline const std::string of_decay = "model.formula = 'decay ~ a*exp(-k*x)'\n";
inline const std::string of_lives =
    "model.formula = 'seen ~ exp(a + b*x)'\nparameters.a.per = 'g'\n"
    "model.distribution = 'weibull'\ndata.event = { column = 'ended', observed = 1 }\n";

inline std::string of_values(const std::string& column, const std::string& family) {
  return "data.response = '" + column + "'\nmodel.distribution = '" + family + "'\n";
}

}  // namespace nestim::test
