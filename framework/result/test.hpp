// The outcome of a test of a hypothesis. A number that does not exist is NaN.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <nestim/sdk/plugin.hpp>

namespace nestim {

// Where a p-value comes from.
enum class TestKind { none, likelihood_ratio, f, chi_square, bootstrap };

inline constexpr std::array<std::string_view, 5> test_kind_names{"none", "likelihood-ratio", "F",
                                                                 "chi-square", "bootstrap"};

constexpr std::string_view name_of(TestKind kind) {
  return test_kind_names[static_cast<std::size_t>(kind)];
}

struct TestResult {
  std::string name;
  TestKind kind = TestKind::none;  // none if there is no p-value
  double statistic = not_a_number;
  double df = not_a_number;
  double residual_df = not_a_number;  // of an F statistic
  double p = not_a_number;
  std::size_t resamples = 0;  // those that a bootstrap p-value rests on
  std::string message{};      // whole sentences: why there is no p-value, or why a bootstrap's
};

// The sum of the groups' chi-squares, for one test of one model and strategy.
struct OverallTest {
  std::string model, strategy;
  std::size_t groups = 0;  // in the sum
  TestResult test;
};

}  // namespace nestim
