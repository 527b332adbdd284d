// The status of a fit and its grounds. Words are made from it only when someone reads them.
#pragma once

#include <string>
#include <vector>

#include <nestim/model/model.hpp>
#include <nestim/result/status.hpp>

namespace nestim {

// Rises of the criterion. The usual intervals end at about the first, so a point within it fits
// about as well. A minimum within the second may still be reached by a profile.
inline constexpr double slight_rise = 2, rival_rise = 10;

struct Finding {
  enum class Kind {
    on_bound,       // it stands on a bound of the plan
    at_edge,        // the criterion levels off as it nears a finite edge of its domain
    at_breakpoint,  // it stands where the criterion's slope jumps
    singular,       // the curve's slope in it vanishes at the optimum, as that of a^2 does at 0
    meets_rows,     // it moves an end of the support, which comes up to some of the values
    recedes,        // or which goes away from them without end
    pole,           // the criterion falls without limit as a pivot nears its limit
    runs_away,      // the criterion keeps falling as it goes to `value`
    trades_off      // it is part of a ridge
  };

  Kind kind;
  std::size_t coefficient;
  double value = 0;  // of the bound, edge or limit, as users see it
};

struct Diagnosis {
  Status status = Status::not_converged;
  std::vector<Finding> findings;
  bool has_estimates = true;
  double value = infinity;     // of the outermost criterion; NaN where it falls without limit
  double gain = not_a_number;  // still predicted; NaN where the Hessian is not positive definite
  std::string cause;           // a refusal, or why a named minimizer stopped
  bool has_limit = false;      // unbounded, but it falls ever more slowly
  bool is_separated = false;   // unbounded, as some rows come to be fitted with certainty

  // Of the model's constraints: the inequalities that hold an optimum, or else those that the last
  // point misses.
  std::vector<std::size_t> constraints;

  // Keeps its memory.
  void clear() {
    status = Status::not_converged;
    findings.clear();
    constraints.clear();
    has_estimates = true;
    has_limit = is_separated = false;
    value = infinity;
    gain = not_a_number;
    cause.clear();
  }
  bool has(Finding::Kind kind) const;
  bool concerns(std::size_t coefficient) const;
};

// Of a criterion that falls without limit, and so leaves no estimates.
inline Diagnosis endless_fall(std::vector<Finding> findings = {}) {
  return {.status = Status::unbounded,
          .findings = std::move(findings),
          .has_estimates = false,
          .value = not_a_number};
}

Indices coefficients_in(std::span<const Finding> findings);
// The names of those with a finding of this kind.
std::vector<std::string> names_with(Finding::Kind kind, std::span<const Finding> findings,
                                    const Model& model);

// Whole sentences; empty for a plain converged fit.
std::string explain(const Diagnosis& diagnosis, Model& model);

}  // namespace nestim
