#pragma once

#include <nestim/solve/solver.hpp>

namespace nestim {

// What the solver did on its last sample, and why it stopped: a paragraph on each line.
std::string explain_search(Solver& solver, const Account& account);

}  // namespace nestim
