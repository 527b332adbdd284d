// The columns that a family reads beside the response, such as trials or a choice.
#pragma once

#include <vector>

#include <nestim/model/problem/compile.hpp>

namespace nestim {

// Adds those of a distribution to `columns`, and returns their indices there.
std::vector<std::size_t> choose_inputs(const Distribution& distribution, const Plan& plan,
                                       const Source& source, Response response, Columns& columns);

// Throws an Error for one that the plan gives, but none of its models reads.
void check_inputs_are_read(const Plan& plan, const Problems& problems);

// 1 for the upper choice, 0 for the other and NaN for none. Where `upper_ends` shows that a row is
// right-censored, no choice has been made yet, whatever its label.
std::vector<double> choices_of(const Factor& labels, std::span<const double> upper_ends,
                               const Plan& plan);

}  // namespace nestim
