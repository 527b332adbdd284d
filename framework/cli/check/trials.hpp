// The parameters and data at which a distribution is tried.
#pragma once

#include <nestim/cli/check/family.hpp>

namespace nestim::check {

// Ordinary parameters, at which the density integrates to one if any such were found. A domain
// cannot say that one parameter must exceed another, so they are tried in several orders.
Values ordinary_point(const Family& family);
// With each parameter in turn, and then all, on the other side of 0 or of 1, and further out.
std::vector<Values> points_around(const Family& family, const Values& ordinary);
// With each shape of either sign in turn at exactly 0, where a formula may take another branch.
std::vector<Values> points_at_zero(const Family& family, const Values& ordinary);
// With each shape in turn on a fine grid, for a claim that is quick to test and has a threshold.
std::vector<Values> points_on_grid(const Family& family, const Values& ordinary);

// Rows of data to which the family does not object, each with any choice. There is at least one.
std::vector<Values> data_rows(const Family& family);

}  // namespace nestim::check
