// The bundled minimizers, on the host that `nestim plugin check` uses.
#pragma once

#include <string>

#include <nestim/cli/check/host.hpp>

namespace nestim::test {

using check::bowl, check::near_sphere, check::rosenbrock, check::inf;
using check::Function, check::Number, check::Outcome, check::Point, check::Problem;

struct Solver : check::Solver {
  using check::Solver::Solver;
  Solver(const std::string& name, std::size_t dimension);
};

// Every installed method that searches in so many dimensions.
std::vector<MinimizerPlugin> searchers(std::size_t dimension);
// Those of the names that are installed: Ceres and Ipopt may not be.
std::vector<std::string> installed(std::vector<std::string> names);
bool is_global(const MinimizerPlugin& plugin);

// Minus the log-likelihood of a shifted Weibull at n of its own quantiles, in the logarithms of
// min x - shift, shape and scale. It falls without end as the first does.
Problem weibull(std::size_t n, double shape);

}  // namespace nestim::test
