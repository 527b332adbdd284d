// The coefficients of one fit: the problem's parameters, each expanded by the levels that occur.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/model/problem/problem.hpp>
#include <nestim/model/problem/sample.hpp>

namespace nestim {

struct Coefficient {
  std::size_t parameter;
  std::string name;                     // "scale", or "scale[speed]"
  std::optional<std::size_t> settings;  // an index into its parameter's `levels`

  bool operator==(const Coefficient&) const = default;
};

// A cell is the rows that have the same level of every factor.
struct Layout {
  std::vector<Coefficient> coefficients;
  std::vector<std::vector<std::size_t>> cells;  // for each cell, the coefficient of each parameter
  std::vector<std::uint32_t> cell_of_row;       // empty without factors
  // If a factor has many levels, the coefficients of each are a block of a block-arrow Hessian.
  // These are as in nestim_pattern; `places` is empty without blocks.
  std::vector<std::uint32_t> places;
  std::uint32_t banded = 0, width = 0;

  nestim_pattern pattern() const;
  // One, or one for each of its levels.
  std::vector<std::size_t> coefficients_of(std::size_t parameter) const;
  std::size_t cell_of(std::size_t row) const { return cell_of_row.empty() ? 0 : cell_of_row[row]; }
  bool operator==(const Layout&) const = default;
};

Layout lay_out(const Problem& problem, const Sample& sample);

// A coefficient's parameter, with the settings of its level.
Parameter settled_parameter(const Problem& problem, const Coefficient& coefficient);
// The level of a coefficient whose parameter has one for each.
std::string_view level_of(const Problem& problem, const Coefficient& coefficient);
// The coefficient that a plan names, or else their count. a[adeno, 2] will do for a[adeno,2].
std::size_t coefficient_named(const Layout& layout, std::string_view typed);

}  // namespace nestim
