// The source of starts for a support that depends on the parameters. The criterion may have a pole
// where an end meets a value, and a limit where it recedes, so "the lowest value wins" would be the
// wrong rule: only the whole way between the two can show that no estimate exists.
#pragma once

#include <nestim/solve/diagnose.hpp>
#include <nestim/solve/start.hpp>

namespace nestim {

// What the criterion does on the way of an end to the values, or away from them.
enum class Approach {
  minimum,  // there is one between, or on a bound of the plan
  plateau,  // it does not depend on the end
  edge,     // it levels off as the end meets a value
  pole,     // it falls without limit there
  recedes   // it falls all the way as the end recedes
};

// Those of the outermost stage that move an end of the support.
Indices coefficients_of_boundary(const Estimation& estimation);
bool are_pivots(const Model& model, const Indices& coefficients);

// Offers the minima at which the ends are clear of the values, and gives the conclusion at any
// other place that competes with them.
std::optional<Conclusion> search_boundary(Estimation& estimation, const Indices& coefficients,
                                          const Guess& guess, Multistart& multistart);

// The rows that are left to fit once some pivots have met their limits.
struct TrimmedSample {
  TrimmedSample(const Estimation& whole, const Indices& pivots);

  std::vector<double> counts;
  Sample sample;
  std::unique_ptr<Estimation> estimation;  // null if too little is left
};

}  // namespace nestim
