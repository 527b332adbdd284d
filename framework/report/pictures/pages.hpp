// The page of each command.
#pragma once

#include <nestim/report/pictures/page.hpp>
#include <nestim/result/comparison.hpp>
#include <nestim/result/diagnostics.hpp>
#include <nestim/result/simulation.hpp>

namespace nestim {

Page page_of(const Fits& fits, const Diagnostics& diagnostics);
Page page_of(const Simulation& simulation);
Page page_of(const Comparison& comparison);

}  // namespace nestim
