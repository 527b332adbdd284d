// How many coefficients a fit may have. Past the dense limit everything must work on blocks.
#pragma once

#include <optional>
#include <string>

#include <nestim/model/layout.hpp>
#include <nestim/solve/strategy.hpp>

namespace nestim {

// Without the sd of least squares.
std::size_t counted_coefficients(const Problem& problem, const Layout& layout);

inline bool is_past_dense_limit(const Problem& problem, const Layout& layout) {
  return counted_coefficients(problem, layout) > most_dense_coefficients;
}

// The refusal of a layout that is too large for this problem and strategy, before any memory is
// taken for it.
std::optional<std::string> objection_to_size(const Problem& problem, const Strategy& strategy,
                                             const Layout& layout);

// The same for one that needs a dense matrix. `where` ends "and the limit is 2000".
std::string past_dense_limit(const Problem& problem, const Layout& layout, std::string_view where,
                             std::string_view remedy);

}  // namespace nestim
