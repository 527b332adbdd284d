// A compiled objective as a peer's callbacks read it: the same tapes, with nothing in between.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <nestim/model/problem/problem.hpp>

namespace nestim::benchmark {

struct NativeTerm {
  explicit NativeTerm(const Expression& term) : tape(term.tape), inputs(term.parameters) {}

  // Adds its slopes to a dense row, unless that is null.
  double at(const double* x, double* row = nullptr, unsigned order = 0) {
    for (std::size_t k = 0; k < inputs.size(); ++k) tape.set(k, x[inputs[k]]);
    tape.run(row ? 1 : order);
    for (std::size_t k = 0; row && k < inputs.size(); ++k) row[inputs[k]] += tape.slope(k);
    return tape.value();
  }

  Tape tape;
  std::vector<std::size_t> inputs;
};

struct NativeProblem {
  explicit NativeProblem(const Problem& problem) : is_squares(problem.objective->is_squares) {
    for (const Parameter& parameter : problem.parameters) {
      start.push_back(parameter.start.value());
      lower.push_back(parameter.bounds.lower);
      upper.push_back(parameter.bounds.upper);
    }
    for (const Expression& term : problem.objective->terms) terms.emplace_back(term);
    for (const Constraint& each : problem.constraints) {
      constraints.emplace_back(each.term);
      is_equality.push_back(each.is_equality);
    }
  }

  // Only a plain sum has its gradient here.
  double value(const double* x, double* gradient = nullptr) {
    if (gradient) std::fill_n(gradient, start.size(), 0.0);
    double sum = 0;
    for (NativeTerm& term : terms) {
      const double own = term.at(x, gradient);
      sum += is_squares ? own * own : own;
    }
    return sum;
  }

  bool is_squares;
  std::vector<double> start, lower, upper;
  std::vector<NativeTerm> terms, constraints;  // the latter are 0, or at most 0
  std::vector<bool> is_equality;
};

// Solves from the start, and gives the point. What can be set up once already is.
using Solve = std::function<std::span<const double>()>;

Solve by_ceres(NativeProblem& problem, double tolerance);
Solve by_ipopt(NativeProblem& problem, double tolerance);
Solve by_slsqp(NativeProblem& problem, double tolerance);

}  // namespace nestim::benchmark
