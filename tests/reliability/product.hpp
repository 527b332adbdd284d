// The library under test, as any program may call it.
#pragma once

#include <nestim/nestim.hpp>

#include "case.hpp"

namespace nestim::reliability {

struct TimedFit {
  Fit fit;
  double seconds;  // of the CPU
};

// `more` is added to the case's plan.
TimedFit fit_case(const Case& sample, const std::string& more, const FitVisitor& visit = {});

inline constexpr auto no_intervals = "inference.intervals = 'none'\n";
inline constexpr auto profile_intervals = "inference.intervals = 'profile'\n";

}  // namespace nestim::reliability
