// NLopt's algorithms, by name: their numbers differ between its releases.
//
// Left out are LD_LBFGS_NOCEDAL, which is not implemented, and GD_STOGO and GD_STOGO_RAND, which
// ignore a request to stop and keep their state in global variables.
#pragma once

#include <array>

#include <nestim/abi/nestim.h>

namespace nestim::nlopt {

enum Trait : unsigned {
  random = 1,
  delegates = 2,       // runs a local algorithm of our choice
  ignores_bounds = 4,  // and so is never given any
  inequalities = 8,
  constraints = 16 | inequalities,  // of both kinds
  joins_constraints = 32,           // takes only a few, so it is given the greatest of all
  passes_inequalities = 64,         // to its local algorithm
  luksan = 128,                     // Luksan's code, which NLopt can be built without
};

struct Algorithm {
  nestim_method method;
  unsigned traits;
  const char* implementation = method.name;

  constexpr bool has(Trait trait) const { return (traits & trait) == trait; }
  bool is_global() const { return method.needs & NESTIM_NEEDS_BOX; }
  bool uses_gradient() const { return method.needs & NESTIM_GRADIENT; }
};

inline constexpr unsigned any_dimension = ~0U;

constexpr Algorithm local(const char* name, const char* summary, unsigned traits = 0,
                          unsigned min_dimension = 1) {
  const unsigned needs = name[1] == 'D' ? NESTIM_GRADIENT : 0;
  Algorithm algorithm{{name, summary, needs, min_dimension, any_dimension}, traits};
  if (algorithm.has(inequalities)) algorithm.method.takes |= NESTIM_TAKES_INEQUALITIES;
  if (algorithm.has(constraints)) algorithm.method.takes |= NESTIM_TAKES_EQUALITIES;
  return algorithm;
}

constexpr Algorithm global(const char* name, const char* summary, unsigned traits = 0,
                           unsigned max_dimension = any_dimension) {
  Algorithm algorithm = local(name, summary, traits);
  algorithm.method.needs |= NESTIM_NEEDS_BOX;
  algorithm.method.max_dimension = max_dimension;
  return algorithm;
}

constexpr Algorithm served_by(const char* implementation, Algorithm algorithm) {
  algorithm.implementation = implementation;
  return algorithm;
}

inline constexpr std::array algorithms{
    local("LN_NELDERMEAD", "Nelder and Mead's simplex"),
    local("LN_SBPLX", "Subplex: simplex searches in subspaces"),
    local("LN_BOBYQA", "quadratic models in a trust region, with bounds"),
    local("LN_COBYLA", "linear models in a trust region", constraints),
    local("LN_NEWUOA", "quadratic models in a trust region", ignores_bounds, 2),
    // NLopt's own can loop for ever on a finite function, without once calling it.
    served_by("LN_NEWUOA",
              local("LN_NEWUOA_BOUND", "the same as LN_NEWUOA, with bounds kept by nestim",
                    ignores_bounds, 2)),
    local("LN_PRAXIS", "Brent's principal axes", random | ignores_bounds),
    local("LD_LBFGS", "limited-memory BFGS", luksan),
    local("LD_VAR1", "shifted limited-memory variable metric, rank 1", luksan),
    local("LD_VAR2", "shifted limited-memory variable metric, rank 2", luksan),
    local("LD_TNEWTON", "truncated Newton", luksan),
    local("LD_TNEWTON_RESTART", "truncated Newton with restarts", luksan),
    local("LD_TNEWTON_PRECOND", "preconditioned truncated Newton", luksan),
    local("LD_TNEWTON_PRECOND_RESTART", "preconditioned truncated Newton with restarts", luksan),
    local("LD_MMA", "the method of moving asymptotes", inequalities),
    local("LD_CCSAQ", "conservative separable quadratic approximations", inequalities),
    local("LD_SLSQP", "sequential quadratic programming with BFGS", constraints),
    local("AUGLAG", "augmented Lagrangian around BOBYQA", delegates | constraints),
    local("AUGLAG_EQ", "augmented Lagrangian for equalities around COBYLA or BOBYQA",
          delegates | constraints | passes_inequalities),
    local("LN_AUGLAG", "augmented Lagrangian around BOBYQA", delegates | constraints),
    local("LN_AUGLAG_EQ", "augmented Lagrangian for equalities around COBYLA or BOBYQA",
          delegates | constraints | passes_inequalities),
    local("LD_AUGLAG", "augmented Lagrangian around SLSQP", delegates | constraints),
    local("LD_AUGLAG_EQ", "augmented Lagrangian for equalities around SLSQP",
          delegates | constraints | passes_inequalities),
    global("GN_DIRECT", "dividing rectangles"),
    global("GN_DIRECT_L", "dividing rectangles, locally biased"),
    global("GN_DIRECT_L_RAND", "dividing rectangles, locally biased, random ties", random),
    // NLopt runs one algorithm under these three names.
    global("GN_DIRECT_NOSCAL", "the same as GN_DIRECT_L_NOSCAL"),
    global("GN_DIRECT_L_NOSCAL", "GN_DIRECT_L without rescaling the box"),
    global("GN_DIRECT_L_RAND_NOSCAL", "the same as GN_DIRECT_L_NOSCAL", random),
    global("GN_ORIG_DIRECT", "dividing rectangles, Gablonsky's code", inequalities),
    global("GN_ORIG_DIRECT_L", "dividing rectangles, locally biased, Gablonsky's code",
           inequalities),
    global("GN_CRS2_LM", "controlled random search with local mutation", random),
    global("GN_ISRES", "evolution strategy with stochastic ranking", random | constraints),
    global("GN_ESCH", "evolutionary algorithm with Cauchy mutations", random),
    global("GN_AGS", "Lipschitz search along a space-filling curve",
           inequalities | joins_constraints, 10),
    global("G_MLSL", "BOBYQA from clustered random starts", random | delegates),
    global("G_MLSL_LDS", "BOBYQA from clustered Sobol starts", random | delegates),
    global("GN_MLSL", "BOBYQA from clustered random starts", random | delegates),
    global("GN_MLSL_LDS", "BOBYQA from clustered Sobol starts", random | delegates),
    global("GD_MLSL", "SLSQP from clustered random starts", random | delegates),
    global("GD_MLSL_LDS", "SLSQP from clustered Sobol starts", random | delegates),
};

}  // namespace nestim::nlopt
