// Simulated rows of eight groups in four pairs. glmmTMB gave the values that the tests expect.
#pragma once

#include <string>

#include "predictions/data.hpp"

namespace nestim::test {

inline Table eight_groups(double unit = 1, double offset_of_x = 0) {
  const Column y{8.1,  8.8,  10.1, 10,   12.4, 13.4, 17.3, 19.5, 7.4,  8,    10.1,
                 11.7, 12.9, 13.9, 16.2, 17.6, 17.3, 19.1, 22.1, 26.5, 15.3, 13.7,
                 15.2, 18,   5.4,  8,    8.1,  10.1, 4.8,  6.6,  9.2,  9.1};
  return Table()
      .add("y", generate(32, [&](auto row) { return unit * y[row]; }))
      .add("k", Column{3, 2,  1, 3,  3, 3, 3,  6, 3, 1, 3, 3, 3, 1, 5, 3,
                       7, 17, 9, 16, 3, 2, 10, 8, 0, 0, 2, 2, 1, 1, 1, 2})
      .add("x", generate(32, [&](auto row) { return offset_of_x + static_cast<double>(row % 4); }))
      .add("g",
           labelled(32, {"A", "B", "C", "D", "E", "F", "G", "H"}, [](auto row) { return row / 4; }))
      .add("h", labelled(32, {"p", "q", "r", "s"}, [](auto row) { return row / 8; }))
      .add("half", labelled(32, {"first", "second"}, [](auto row) { return row / 16; }))
      .add("late", labelled(32, {"no", "yes"}, [](auto row) { return row % 4 / 2; }));
}

inline const std::string random_intercept = R"toml(
model.formula = 'y ~ a + b*x'
parameters.a.random = 'g'
inference.intervals = 'wald'
)toml";

inline const std::string random_lines = random_intercept + R"toml(
parameters.b.random = 'g'
model.correlated = ['a', 'b']
)toml";

inline constexpr std::size_t group_c = 2;

}  // namespace nestim::test
