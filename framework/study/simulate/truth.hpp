// The `truth` of [simulate], matched with a model's coefficients.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <nestim/model/layout.hpp>
#include <nestim/plan/plan.hpp>

namespace nestim {

// What a fit reports on: the layout's coefficients under their own names.
std::vector<Parameter> reported_parameters(const Problem& problem, const Layout& layout);

class Truth {
 public:
  // Throws an Error for a true value that is missing, unknown or impossible.
  Truth(const Plan& plan, const Problem& problem, const Layout& layout);

  // Each combination of the plan's values, the last key varying fastest.
  std::vector<std::vector<double>> grid() const;
  // One for each of reported_parameters(), at a point of the grid.
  std::vector<double> coefficients(std::span<const double> point) const;
  // About true values that the plan keeps its fits from reaching.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void check_values(std::size_t key, const Parameter& parameter, const std::string& place);

  Entries<std::vector<double>> given_;
  std::vector<Parameter> parameters_;
  std::vector<std::size_t>
      keys_;  // of each parameter; past the end for one left at its fixed value
  std::vector<std::string> notes_;
};

}  // namespace nestim
