// A derived quantity as a function of one fit's estimates. It belongs to one thread.
#pragma once

#include <map>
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

// The coefficient that each name with a level stands for, found once for all quantities.
using NamedLevels = std::map<std::string, std::size_t>;

class Quantity {
 public:
  enum class Steps { kept, interpolated };

  // The first two must outlive it. `cell` has the coefficient of each parameter; if it is null, the
  // quantity has no value.
  Quantity(const Derived& derived, const Problem& problem, const Layout& layout,
           const std::vector<std::size_t>* cell, NamedLevels& named);

  const Derived& derived() const { return *derived_; }
  // With the levels that the setting leaves open: "b10[40,speed]".
  const Prediction& place() const { return place_; }
  const std::string& name() const { return name_; }
  // The indices into Fit::parameters of what it depends on.
  const std::vector<std::size_t>& inputs() const { return inputs_; }
  // As in Derived, with what the last estimate has shown of an inverse.
  Link link() const { return is_positive() ? Link{{0, infinity}} : derived_->link; }
  Interval range() const { return is_positive() ? Interval{0, infinity} : derived_->range; }

  // `estimates` are in the order of Fit::parameters. NaN where it has no value, and infinite only
  // for a mean. The sample's predictors tell inverse() where to look, now and in evaluate().
  double estimate(std::span<const double> estimates, const Sample& sample,
                  Conditional& conditional);
  // Why the last estimate was not finite, if there is more to say: a clause.
  const std::string& objection() const { return objection_; }

  // At other values. An inverse too may be infinite here.
  double evaluate(std::span<const double> estimates, Conditional& conditional,
                  Steps steps = Steps::kept);
  // The coefficients that an evaluation reads, and the same from the values of those alone.
  const std::vector<std::size_t>& read() const { return read_; }
  double evaluate_read(std::span<const double> values, Conditional& conditional, Steps steps);
  // At the last evaluation, in each input.
  const std::vector<double>& gradient() const { return gradient_; }

 private:
  bool is_positive() const;
  void find_branch(std::size_t symbol, const Sample& sample, Conditional& conditional);
  double operand(std::size_t symbol, std::span<const double> inputs, Conditional& conditional,
                 Steps steps);

  const Derived* derived_;
  Prediction place_;
  std::string name_, objection_;
  bool exists_;
  std::vector<std::size_t> places_, inputs_;
  std::vector<std::size_t> read_;  // those two, one after the other
  // For each of the problem's parameters, and for each symbol that names a level: its input, if
  // any.
  std::vector<std::optional<std::size_t>> input_of_parameter_, input_of_symbol_;
  std::vector<CurveBranch> branches_;  // for each symbol, if any is an inverse
  std::vector<double> values_, gradient_;
  std::vector<double> jacobian_;  // a row for each symbol
};

// Each derived quantity, once for every combination of the levels that it depends on.
std::vector<Quantity> lay_out(const DerivedList& derived, const Problem& problem,
                              const Layout& layout);

}  // namespace nestim
