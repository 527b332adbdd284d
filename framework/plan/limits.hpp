// What a plan may ask for. Anything larger is refused before any work starts.
#pragma once

#include <cstddef>

namespace nestim::plan_limits {

inline constexpr std::size_t bytes = std::size_t{256} * 1024;
inline constexpr std::size_t depth = 16;
inline constexpr std::size_t models = 64;
inline constexpr std::size_t strategies = 256;
inline constexpr std::size_t levels = 16;
inline constexpr std::size_t chain = 16;
inline constexpr std::size_t starts = 100'000;
inline constexpr std::size_t nodes = 255;       // for each random effect
inline constexpr std::size_t points = 100'000;  // of their product
inline constexpr std::size_t terms = 10'000;    // of an objective
inline constexpr std::size_t constraints = 2000;
inline constexpr std::size_t computed = 256;  // columns
inline constexpr std::size_t derived = 256;
inline constexpr std::size_t tests = 256;
inline constexpr std::size_t predictions = 1000;  // points in the grid of `at`
inline constexpr std::size_t fits = 10'000'000;   // groups times models times strategies
inline constexpr std::size_t resamples = 1'000'000;
inline constexpr std::size_t replications = 1'000'000'000;
inline constexpr std::size_t sample_size = 100'000'000;
inline constexpr std::size_t grid_cells = 10'000;
inline constexpr std::size_t simulated_rows = 2'000'000;  // cells times strategies times terms
inline constexpr double fitted_values = 1e14;             // in all the fits of a simulation
inline constexpr std::size_t skipped_lines = 1'000'000'000;

}  // namespace nestim::plan_limits
