#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace nestim {

enum class Status { converged, at_bound, unbounded, not_identified, not_converged, refused };

inline constexpr std::array<std::string_view, 6> status_names{
    "converged", "at_bound", "unbounded", "not_identified", "not_converged", "refused"};

constexpr std::string_view name_of(Status status) {
  return status_names[static_cast<std::size_t>(status)];
}

// Whether the estimates are a certified optimum.
constexpr bool is_optimum(Status status) {
  return status == Status::converged || status == Status::at_bound;
}

}  // namespace nestim
