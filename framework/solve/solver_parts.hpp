// What a solver keeps for one layout. Only its own files read this.
#pragma once

#include <nestim/solve/curve_start.hpp>
#include <nestim/solve/raw.hpp>
#include <nestim/solve/search.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

struct Solver::Parts {
  Parts(const Problem& problem, const Strategy& strategy, Layout layout, const Audience& audience)
      : estimation(problem, strategy, std::move(layout), audience),
        objection(estimation.objection()),
        guesser(estimation),
        search(estimation, guesser) {}

  // The curve that describes the response, if it is not fitted by least squares and can be
  // symmetric.
  CurveSquares* leader() {
    CurveStart* const curves = search.constrained() ? nullptr : guesser.curve_start();
    CurveSquares* const curve = curves ? curves->leader() : nullptr;
    return curve && !curve->structure().is_log_linear ? curve : nullptr;
  }

  Solution run_levels(const Space& space, const Vector& start, const Effort& effort) {
    if (!estimation.strategy().is_raw) return estimation.planned().minimize(space, start, effort);
    if (!raw) raw.emplace(estimation);
    return raw->minimize(space, start, effort);
  }
  bool has_fallen_back() { return (raw ? raw->nesting() : estimation.planned()).has_fallen_back(); }

  Estimation estimation;
  std::optional<std::string> objection;
  Guesser guesser;
  Search search;
  std::optional<RawSearch> raw;
  // What the default search makes of this sample, once a named minimizer has found no optimum.
  std::optional<Conclusion> reference;
};

}  // namespace nestim
