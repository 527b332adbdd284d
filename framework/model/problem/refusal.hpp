// Why a sample cannot be fitted at all.
#pragma once

#include <optional>
#include <string>

#include <nestim/model/problem/problem.hpp>
#include <nestim/model/problem/sample.hpp>

namespace nestim {

// Rows that no model could take: negative counts, reversed intervals and the like.
std::optional<std::string> fault_in_rows(const Problem& problem, const Sample& sample);

// The rows that lie wholly on or outside one end of the support, in words that follow a noun: "on
// lines 3 and 7".
std::string rows_outside(const Sample& sample, Side side, double end);

}  // namespace nestim
