// A hypothesis on the coefficients of one layout, as a smaller problem. What can be is solved for:
// a coefficient is then fixed, or loses its levels, and keeps the search that suits its model. The
// rest become constraints.
#pragma once

#include <string>
#include <vector>

#include <nestim/inference/tests/hypotheses.hpp>
#include <nestim/model/layout.hpp>

namespace nestim {

// Past the dense limit, since each that is held takes a pass over all levels.
inline constexpr std::size_t most_held_levels = 100;

struct Restriction {
  // A coefficient that the hypothesis gives a value. That may be an edge of its open domain.
  struct Pin {
    std::size_t coefficient;
    double value;
  };

  Problem problem;  // the pins are still to be held in it
  std::vector<Pin> pins;
  std::vector<bool> is_involved;  // for each coefficient
  std::string objection;          // why the hypothesis does not suit the layout, to follow a colon
};

Restriction restriction_of(const Hypothesis& hypothesis, const Problem& problem,
                           const Layout& layout);

// Fixes one coefficient.
void hold_coefficient(Problem& problem, const Coefficient& coefficient, double value);

}  // namespace nestim
