// A derived quantity as a function of one fit's estimates. It belongs to one thread.
#pragma once

#include <string>
#include <vector>

#include <nestim/inference/derived.hpp>
#include <nestim/inference/marginal.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/strategy/landscape.hpp>

namespace nestim {

// Where each of Marginal's parameters stands among Fit::parameters, in one cell. A known sigma is
// not among them.
std::vector<std::size_t> places_in(const Problem& problem, const Layout& layout, std::size_t cell);

// An estimate on an open edge of its domain describes a limit, which plugins cannot evaluate. This
// replaces each such by where the search stands, next to it.
void step_off_edges(const Landscape& landscape, std::span<double> estimates);
// The estimates of Fit::parameters, after that.
std::vector<double> usable_estimates(const Landscape& landscape, const Fit& fit);

class Quantity {
 public:
  // The first three must outlive it. Without a cell it has no value.
  Quantity(const Derived& derived, const Problem& problem, const Setting& setting,
           const Layout& layout, std::optional<std::size_t> cell);

  const Derived& derived() const { return *derived_; }
  // With the levels that the setting leaves open: "b10[speed]".
  const std::string& name() const { return name_; }
  // The indices into Fit::parameters of what it depends on.
  const std::vector<std::size_t>& inputs() const { return inputs_; }

  // `estimates` are in the order of Fit::parameters. NaN where it has no value.
  double evaluate(std::span<const double> estimates, Marginal& marginal);
  // At the last evaluation, in each input.
  const std::vector<double>& gradient() const { return gradient_; }

 private:
  std::size_t input_for(std::size_t place);
  double operand(std::size_t symbol, std::span<const double> estimates, Marginal& marginal);

  const Derived* derived_;
  const Setting* setting_;
  std::string name_;
  bool exists_;
  std::vector<std::size_t> places_, inputs_;
  // For each of Marginal's parameters, and for each symbol that names a level: its input, if any.
  std::vector<std::optional<std::size_t>> input_of_parameter_, input_of_symbol_;
  std::vector<double> parameters_, values_, gradient_;
  std::vector<double> jacobian_;  // a row for each symbol
};

// Each derived quantity, once for every combination of the levels that it depends on.
std::vector<Quantity> lay_out(std::span<const Derived> derived, const Problem& problem,
                              const Setting& setting, const Layout& layout);

// The variance of a function of the estimates. One without a variance, as on a bound, is constant.
double delta_variance(std::span<const std::size_t> places, std::span<const double> gradient,
                      const Fit& fit);

}  // namespace nestim
