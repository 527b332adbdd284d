// The random effects of a problem. Their sds and correlations are the last of its parameters.
#pragma once

#include <string>
#include <vector>

#include <nestim/model/problem/problem.hpp>

namespace nestim {

// The parameters that deviate from level to level of one column.
struct RandomTerm {
  std::string column;
  std::size_t factor = 0;               // an index into Columns::factors
  std::vector<std::size_t> parameters;  // its effects, as indices into Problem::parameters
  std::size_t correlated = 0;           // so many of them, which come first; never 1
  std::size_t first = 0;                // of its sds, which its correlations follow

  std::size_t size() const { return parameters.size(); }
  // Whether one of Problem::constraints keeps its correlations possible.
  bool needs_constraint() const { return correlated > 2; }
  // These give indices into Problem::parameters. A correlation is of two correlated effects.
  std::size_t sd(std::size_t i) const { return first + i; }
  std::size_t cor(std::size_t i, std::size_t j) const {
    if (i < j) std::swap(i, j);
    return first + size() + i * (i - 1) / 2 + j;
  }
  std::size_t spread(std::size_t i, std::size_t j) const { return i == j ? sd(i) : cor(i, j); }
};

struct RandomEffects {
  std::vector<RandomTerm> terms;
  std::vector<std::size_t> parameters;  // those that any term has, each once, ascending
  // The same model without deviations. Its parameters are the leading ones of the whole.
  Problem pooled;
};

inline bool is_random(const Problem& problem, std::size_t parameter) {
  return problem.random && std::ranges::binary_search(problem.random->parameters, parameter);
}

// Whether a parameter is the sd or a correlation of a random term.
inline bool is_spread(const Problem& problem, std::size_t parameter) {
  return problem.random && parameter >= problem.random->pooled.parameters.size();
}

// The scale on which a parameter's deviations are normal: the logarithm of its distance from one
// finite edge of its domain, the logit between two, and otherwise its own.
struct WorkingScale {
  Interval domain;

  struct Value {
    double value, slope, curvature;
  };

  bool is_identity() const { return domain.is_everything(); }
  Value to_working(double value) const;
  Value from_working(double working) const;
};

}  // namespace nestim
