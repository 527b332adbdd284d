// A plan's tests with their names resolved. They never change, and are shared by all threads.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/plan/plan.hpp>
#include <nestim/solve/strategy.hpp>

namespace nestim {

// The names of the tests that no plan states.
inline constexpr std::string_view chi_square_test = "fit", goodness_test = "goodness_of_fit";

// Restrictions that hold together.
struct Hypothesis {
  std::string name, place;
  std::vector<Constraint> equalities;
  std::vector<std::size_t> equal_levels;  // indices into Problem::parameters
};

// All that is tested in the fits of one problem by one strategy.
struct Hypotheses {
  std::vector<Hypothesis> stated;
  bool has_chi_square = false, has_goodness = false;
  bool always_resamples = false;
  std::size_t resamples = 0;
  std::string place;  // of [inference]
  Toolkit toolkit;    // of restricted fits

  // In the order of a fit's results.
  std::vector<std::string> names() const;
};

// For each problem, the tests whose parameters it has. One that suits none throws Unsuited, and
// any other mistake an Error. `columns` are those of the data.
std::vector<std::vector<Hypothesis>> compile_hypotheses(const Plan& plan,
                                                        std::span<const Problem> problems,
                                                        std::span<const std::string> columns);

}  // namespace nestim
