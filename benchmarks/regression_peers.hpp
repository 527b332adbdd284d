// NIST's models, typed for nestim and compiled for Ceres.
#pragma once

#include <span>
#include <vector>

#include "nist_file.hpp"

namespace nestim::benchmark {

// Moves `b` from the start to the estimates. The problem's y must already be transformed.
using Peer = void (*)(const NistProblem& problem, double* b);

struct NistModel {
  const char* name;
  const char* formula;  // of y, or for Nelson of its logarithm
  Peer ceres, tiny_solver;
};

std::span<const NistModel> nist_models();

}  // namespace nestim::benchmark
