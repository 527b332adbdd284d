#include <algorithm>
#include <cmath>

#include <nestim/inference/marginal.hpp>

namespace nestim {

Marginal::Marginal(const Problem& problem)
    : problem_(problem),
      gradient_(problem.parameters.size() + (problem.squares ? 1 : 0)),
      columns_(column_count(problem.distribution.parameters().size(), 2) * block_rows) {
  jacobian_.resize(problem.distribution.parameters().size() * size());
  for (const Argument& argument : problem.arguments) {
    curves_.emplace_back();
    if (argument.curve) curves_.back().emplace(*argument.curve);
  }
}

void Marginal::set(std::span<const double> parameters, std::span<const double> predictors) {
  predictors_.clear();
  for (const double& predictor : predictors) predictors_.push_back(&predictor);
  std::ranges::fill(jacobian_, 0);
  for (std::size_t k = 0; k < problem_.distribution.parameters().size(); ++k) {
    double* const slopes = &jacobian_[k * size()];
    pointers_[k] = &arguments_[k];
    if (k >= curves_.size() || !curves_[k]) {
      const std::size_t index = k < curves_.size() ? problem_.arguments[k].parameter : size() - 1;
      arguments_[k] = parameters[index];
      slopes[index] = 1;
      continue;
    }
    const std::vector<std::size_t>& variables = problem_.arguments[k].curve->parameters;
    curve_parameters_.assign(variables.size() + 1, 0);
    for (std::size_t i = 0; i < variables.size(); ++i)
      curve_parameters_[i] = parameters[variables[i]];
    curves_[k]->bind(predictors_.data(), 1);
    const double* const* columns =
        curves_[k]->set(curve_parameters_.data()) ? curves_[k]->rows(0, 1, 1) : nullptr;
    arguments_[k] = columns ? *columns[0] : not_a_number;
    for (std::size_t i = 0; columns && i < variables.size(); ++i)
      if (columns[1 + i]) slopes[variables[i]] = *columns[1 + i];
  }
}

void Marginal::take_gradient(const Slopes& slopes) {
  std::ranges::fill(gradient_, 0);
  for (std::size_t k = 0; k < problem_.distribution.parameters().size(); ++k)
    for (std::size_t i = 0; slopes[k] != 0 && i < size(); ++i)
      gradient_[i] += slopes[k] * jacobian_[k * size() + i];
}

void Marginal::take_gradient_of_logarithm(double factor) {
  Slopes slopes{};
  for (std::size_t k = 0; factor != 0 && k < problem_.distribution.parameters().size(); ++k)
    slopes[k] = factor * columns_[(1 + k) * block_rows];
  take_gradient(slopes);
}

double Marginal::logarithm(std::uint32_t function, double x, unsigned order) {
  return problem_.distribution.rows(function, block_at(x), order, columns_.data()) ? columns_[0]
                                                                                   : not_a_number;
}

double Marginal::argument(std::size_t index) {
  Slopes slopes{};
  slopes[index] = 1;
  take_gradient(slopes);
  return arguments_[index];
}

// The cdf at a quantile stays put, so the quantile moves by minus its change over the density.
double Marginal::quantile(double probability) {
  const Distribution& distribution = problem_.distribution;
  const nestim_block block = block_at(probability);
  double x = not_a_number;
  if (!distribution.quantiles(block, &x) || !std::isfinite(x)) return not_a_number;
  const bool is_low = probability < 0.5;
  const double density = logarithm(NESTIM_LOG_PDF, x, 0);
  const double tail = logarithm(is_low ? NESTIM_LOG_CDF : NESTIM_LOG_SF, x, 1);
  take_gradient_of_logarithm((is_low ? -1 : 1) * std::exp(tail - density));
  return x;
}

double Marginal::exponential(std::uint32_t function, double x) {
  const double value = std::exp(logarithm(function, x, 1));
  take_gradient_of_logarithm(value);
  return value;
}

}  // namespace nestim
