// From a plan and the names of the data's columns to problems.
#pragma once

#include <vector>

#include <nestim/model/problem/columns.hpp>
#include <nestim/model/problem/problem.hpp>
#include <nestim/plan/plan.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

struct Problems {
  Columns columns;
  std::vector<Problem> models;  // one for each distribution of the plan
  std::vector<std::string> notes;
};

// A response that is to be simulated need not be in the data.
enum class Response { observed, simulated };

// Mistakes throw an Error with their place in the plan.
Problems compile_problems(const Plan& plan, const Source& file, const Registry& registry,
                          Response response = Response::observed);

// The least-squares fit of one argument's curve alone, from which other regressions start.
// Its parameters are those of the curve, in the curve's order, and then an sd without a name.
Problem least_squares_of(const Problem& problem, std::size_t argument);

}  // namespace nestim
