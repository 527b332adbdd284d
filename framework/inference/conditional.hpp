// The distribution of a response given its covariates, with exact gradients in the parameters.
// Truncation is ignored: this is the population, recorded or not.
#pragma once

#include <nestim/model/arguments.hpp>

namespace nestim {

class Conditional {
 public:
  // The problem must outlive it.
  explicit Conditional(const Problem& problem);

  // Takes the parameters of one cell from all coefficients, as users see them. `predictors` has one
  // value for each of Columns::predictors, and `sigma` is the response's own, where that is known.
  void set(std::span<const double> coefficients, const std::vector<std::size_t>& cell,
           std::span<const double> predictors, double sigma);

  // Each gives NaN where it has no value, and leaves its gradient in gradient().
  double argument(std::size_t index);
  double quantile(double probability);
  double survival(double x) { return exponential(NESTIM_LOG_SF, x); }
  double density(double x) { return exponential(NESTIM_LOG_PDF, x); }

  // In each of the problem's parameters.
  std::span<const double> gradient() const { return gradient_; }

 private:
  double logarithm(std::uint32_t function, double x, unsigned order);
  double exponential(std::uint32_t function, double x);
  void take_gradient(double factor);

  const Problem& problem_;
  RowArguments arguments_;
  std::vector<std::size_t> identity_;  // each parameter is its own coefficient
  std::vector<double> parameters_, gradient_, columns_;
  std::vector<const double*> predictors_;
  double sigma_ = not_a_number;
  bool has_value_ = false;
};

}  // namespace nestim
