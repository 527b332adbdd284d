#pragma once

#include <fit/fixtures.hpp>

namespace nestim::test {

inline Column grid(std::size_t rows, double first, double last) {
  return generate(rows, [=](std::size_t row) {
    return first + (last - first) * static_cast<double>(row) / static_cast<double>(rows - 1);
  });
}

template <class Curve>
Column noisy(const Column& x, double sd, Curve curve) {
  RandomStream random(7);
  return generate(x.size(),
                  [&](std::size_t row) { return curve(x[row]) + sd * standard_normal(random); });
}

inline Table points(const Column& x, const Column& y) { return Table().add("x", x).add("y", y); }

// `parameters` is the body of [parameters], and may go on to other tables.
inline std::string curve_plan(const std::string& formula, const std::string& parameters = "") {
  return "model.formula = '" + formula + "'\ninference.intervals = 'none'\n[parameters]\n" +
         parameters;
}

}  // namespace nestim::test
