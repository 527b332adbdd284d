// Why a sample cannot be fitted at all.
#pragma once

#include <optional>
#include <string>

#include <nestim/model/problem/problem.hpp>
#include <nestim/model/problem/sample.hpp>

namespace nestim {

// Rows that no model could take: negative counts, reversed intervals and the like.
std::optional<std::string> fault_in_rows(const Problem& problem, const Sample& sample);

// In words that follow a noun, as below; empty if no row is marked.
std::string marked_rows(const Sample& sample, const std::vector<bool>& is_marked);

// As fault_in_rows, for a design, whose response is still to be drawn.
std::optional<std::string> fault_in_design(const Problem& problem, const Sample& design);

// The rows that lie wholly outside one end of the support, or on it unless it is closed, in words
// that follow a noun: "on lines 3 and 7".
std::string rows_outside(const Sample& sample, Side side, double end, bool is_closed);

}  // namespace nestim
