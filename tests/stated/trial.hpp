// A made-up trial. reference.R makes the same rows, and prints the values that R finds.
#pragma once

#include <nestim/data/factor_builder.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {

// An empty label is missing.
inline Factor labels_of(const std::vector<std::string>& labels) {
  FactorBuilder builder;
  for (const std::string& label : labels)
    if (label.empty())
      builder.add_missing();
    else
      builder.add(label);
  return builder.take();
}

inline Table trial(bool is_reversed = false) {
  constexpr std::size_t rows = 120;
  const std::vector<std::string> cells{"adeno", "large", "small"};
  std::vector<std::string> cell;
  std::vector<std::string> outcome;
  Column trt;
  Column xs;
  Column time;
  Column y;
  Column hit;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t i = is_reversed ? rows - 1 - row : row;
    const double u = std::fmod(static_cast<double>(i + 1) * 0.6180339887498949, 1);
    const double x = 4 * std::fmod(static_cast<double>(i + 1) * 0.7548776662466927, 1);
    const auto kind = static_cast<double>(i % 3);
    const auto arm = static_cast<double>(i / 3 % 2);
    const double life =
        std::exp(2 + 0.4 * kind - 0.3 * arm + 0.2 * x) * std::pow(-std::log(u), 1 / 1.5);
    const char* const cause = i % 7 == 0 ? "other" : "died";
    cell.push_back(cells[i % 3]);
    outcome.emplace_back(life > 30 ? "alive" : cause);
    trt.push_back(1 + arm);
    xs.push_back(x);
    time.push_back(std::fmin(life, 30));
    y.push_back((20 + 10 * kind) * x / (1 + x) * (1 + 0.1 * std::log(u / (1 - u))));
    hit.push_back(u < 1 / (1 + std::exp(1 - 0.6 * x)) ? 1 : 0);
  }
  return Table()
      .add("cell", labels_of(cell))
      .add("outcome", labels_of(outcome))
      .add("trt", trt)
      .add("x", xs)
      .add("time", time)
      .add("y", y)
      .add("hit", hit);
}

// The deaths in it, with a formula for the logarithm of the scale.
inline std::string deaths(const std::string& formula, const std::string& family = "'weibull'") {
  return "data.event = \"outcome == 'died'\"\nmodel.link = 'log'\nmodel.distribution = " + family +
         "\nmodel.formula = \"time ~ " + formula + "\"\n";
}

inline void check_refused(const std::string& plan, std::initializer_list<std::string_view> words) {
  const std::string message = mistake_in(plan, trial());
  CAPTURE(plan);
  CAPTURE(message);
  for (const std::string_view word : words) CHECK(says(message, word));
}

}  // namespace nestim::test
