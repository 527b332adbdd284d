// The test between two fits that were made apart, of which one model is a case of the other.
#pragma once

#include <nestim/result/fit.hpp>
#include <nestim/study/rivals.hpp>

namespace nestim {

// Fit number `index` of `fits`, which `rivals` gave.
struct FitAmong {
  const Rivals& rivals;
  const Fits& fits;
  std::size_t index;
};

// As Analysis::test_against.
TestResult test_nested(const FitAmong& one, const FitAmong& other);

}  // namespace nestim
