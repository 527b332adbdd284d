// A derived quantity as a function of one fit's estimates. It belongs to one thread.
#pragma once

#include <string>
#include <vector>

#include <nestim/inference/conditional.hpp>
#include <nestim/inference/derived.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

// The solver's estimates. One on an open edge of its domain describes a limit, which plugins cannot
// evaluate, and is replaced by a value next to it.
std::vector<double> usable_estimates(Solver& solver);

class Quantity {
 public:
  enum class Steps { kept, interpolated };

  // The first three must outlive it. Without a cell it has no value.
  Quantity(const Derived& derived, const Problem& problem, const Setting& setting,
           const Layout& layout, std::optional<std::size_t> cell);

  const Derived& derived() const { return *derived_; }
  // With the levels that the setting leaves open: "b10[speed]".
  const std::string& name() const { return name_; }
  // The indices into Fit::parameters of what it depends on.
  const std::vector<std::size_t>& inputs() const { return inputs_; }

  // `estimates` are in the order of Fit::parameters. NaN where it has no value.
  double evaluate(std::span<const double> estimates, Conditional& conditional,
                  Steps steps = Steps::kept);
  // At the last evaluation, in each input.
  const std::vector<double>& gradient() const { return gradient_; }

 private:
  std::size_t input_for(std::size_t place);
  double operand(std::size_t symbol, std::span<const double> estimates, Conditional& conditional,
                 Steps steps);

  const Derived* derived_;
  const Setting* setting_;
  std::string name_;
  bool exists_;
  std::vector<std::size_t> places_, inputs_;
  // For each of the problem's parameters, and for each symbol that names a level: its input, if
  // any.
  std::vector<std::optional<std::size_t>> input_of_parameter_, input_of_symbol_;
  std::vector<double> values_, gradient_;
  std::vector<double> jacobian_;  // a row for each symbol
};

// Each derived quantity, once for every combination of the levels that it depends on.
std::vector<Quantity> lay_out(const DerivedList& derived, const Problem& problem,
                              const Setting& setting, const Layout& layout);

}  // namespace nestim
