// A solver at the estimates of a fit that was made earlier.
#pragma once

#include <nestim/result/fit.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/rivals.hpp>

namespace nestim {

class Resolved {
 public:
  // Throws an Error if the rows no longer give that fit.
  Resolved(const Rivals& rivals, const Fits& fits, std::size_t index, std::size_t threads);

  Solver& solver() { return solver_; }

 private:
  bool is_at(const Fit& fit);

  const Job& job_;
  SampleStorage storage_;
  Solver solver_;
};

[[noreturn]] void throw_other_data(const Fits& fits);

}  // namespace nestim
