// The ends of the support that a random effect moves. A group's integrand stops where such an end
// meets the nearest of its rows, and may have a pole, a jump or a corner there.
#pragma once

#include <nestim/model/problem/random.hpp>
#include <nestim/plan/plan.hpp>

namespace nestim {

// An argument that must stay on one side of each row's value, or else of a constant.
struct RandomEnd {
  std::size_t argument;
  std::size_t effect;  // of the only term: it alone moves the argument, and only its own z moves it
  bool stays_below;
  std::optional<double> constant{};
};

// Of a problem with one term. They are the family's declared ends, and for counts the edges of a
// linear argument's domain, where a count of 0 is still possible.
std::vector<RandomEnd> random_ends(const Problem& problem);

// Whether the parameter moves an argument that is an end of the support.
bool moves_declared_end(const Problem& problem, std::size_t parameter);

// An end that deviates is no limit to any coefficient. Throws an Error where the integral cannot
// be taken up to it.
void release_random_ends(Problem& problem, const std::vector<RandomTerm>& terms, const Plan& plan);

}  // namespace nestim
