#pragma once

#include <array>
#include <random>
#include <string>

namespace nestim::testing {

// A smooth formula of a, b, c, x and z, which is finite for values near 1.
inline std::string random_formula(std::mt19937& random, int depth) {
  constexpr std::array leaves{"a", "b", "c", "x", "z", "x", "2", "0.5", "1"};
  constexpr std::array shapes{"(@ + @)",
                              "(@ - @)",
                              "(@ * @)",
                              "(@ * @ + @)",
                              "(@ - @ * @)",
                              "(-@ * @)",
                              "(@ / (2 + @^2))",
                              "exp(-@^2)",
                              "log(1 + @^2)",
                              "(1 + @^2)^-1.5",
                              "(1 + @^2)^0.3",
                              "(2 + sin(@))^cos(@)",
                              "(x^b * @)",
                              "(a^z + @)",
                              "tan(tanh(@))",
                              "atan(@)",
                              "erf(@)",
                              "erfc(@)",
                              "pnorm(@)",
                              "logistic(@)",
                              "lgamma(1 + @^2)",
                              "log1p(@^2)",
                              "expm1(sin(@))",
                              "abs(cos(@) - 2)",
                              "sqrt(3 + sin(@)^3)",
                              "(-@)"};
  if (depth == 0) return leaves[random() % leaves.size()];
  std::string text;
  for (const char c : std::string(shapes[random() % shapes.size()]))
    text += c == '@' ? random_formula(random, static_cast<int>(random() % depth)) : std::string{c};
  return text;
}

}  // namespace nestim::testing
