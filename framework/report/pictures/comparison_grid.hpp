// The coloured table of problems by contenders.
#pragma once

#include <span>

#include <nestim/report/pictures/page.hpp>
#include <nestim/result/comparison.hpp>

namespace nestim {

// A row for each of `problems`, and the contenders in the order of their ranking.
Section grid_of(const Comparison& comparison, std::span<const std::size_t> problems);

}  // namespace nestim
