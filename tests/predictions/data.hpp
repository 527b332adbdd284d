// Small simulated data sets, for which R 4 gave the values that the tests expect.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "fit/fixtures.hpp"

namespace nestim::test {

inline Factor labelled(std::size_t rows, std::vector<std::string> levels, auto level_of_row) {
  Factor factor;
  factor.levels = std::move(levels);
  for (std::size_t row = 0; row < rows; ++row)
    factor.codes.push_back(static_cast<std::uint32_t>(level_of_row(row)));
  return factor;
}

// Weibull lives at three voltages, of two makes and from two lines, censored at 250.
inline Table lives() {
  const Column t{250, 153, 216, 250, 158, 234, 250, 250, 74, 101, 81, 123,
                 79,  113, 37,  64,  66,  40,  15,  75,  54, 136, 64, 103};
  return Table()
      .add("t", t)
      .add("failed", generate(24, [&](auto row) { return t[row] < 250 ? 1.0 : 0.0; }))
      .add(
          "v",
          generate(24, [](auto row) { return 20 + 10 * std::floor(static_cast<double>(row) / 8); }))
      .add("g", labelled(24, {"A", "B"}, [](auto row) { return row % 2; }))
      .add("line", labelled(24, {"x", "y"}, [](auto row) { return row / 2 % 2; }));
}

inline const std::string weibull_lives = R"toml(
data.response = 't'
data.event = { column = 'failed', observed = 1 }
model.distribution = 'weibull'
parameters.scale.formula = 'exp(a + b*v)'
parameters.a.per = 'g'
)toml";

// Hill curves of two compounds.
inline Table responses(double dose_unit = 1) {
  const Column doses{0, 0.1, 0.3, 1, 3, 10, 30};
  return Table()
      .add("x", generate(14, [&](auto row) { return dose_unit * doses[row % 7]; }))
      .add("y",
           Column{-0.9, 3.1, 17.1, 53.7, 79.5, 92.3, 95.5, -0.6, -3.3, 4.5, 18.9, 53.5, 84.0, 93.8})
      .add("g", labelled(14, {"A", "B"}, [](auto row) { return row / 7; }));
}

inline const std::string hill_curves = R"toml(
model.formula = 'y ~ top/(1 + (ec50/x)^h)'
parameters.ec50.per = 'g'
)toml";

inline std::vector<std::string> names_of(const std::vector<Estimate>& terms) {
  std::vector<std::string> names(terms.size());
  std::ranges::transform(terms, names.begin(), &Estimate::name);
  return names;
}

inline void check_profile(const Estimate& term, double lower, double upper) {
  CAPTURE(term.name);
  CHECK(std::abs(term.lower - lower) < 3e-5 * (upper - lower));
  CHECK(std::abs(term.upper - upper) < 3e-5 * (upper - lower));
}

}  // namespace nestim::test
