#include <numeric>

#include <nestim/inference/conditional.hpp>

namespace nestim {

Conditional::Conditional(const Problem& problem)
    : problem_(problem),
      arguments_(problem, problem.arguments.size()),
      identity_(problem.parameters.size()),
      parameters_(identity_.size()),
      gradient_(identity_.size()),
      columns_(column_count(problem.arguments.size(), 2) * block_rows) {
  std::iota(identity_.begin(), identity_.end(), 0);
}

void Conditional::set(std::span<const double> coefficients, const std::vector<std::size_t>& cell,
                      std::span<const double> predictors, double sigma) {
  for (std::size_t i = 0; i < cell.size(); ++i) parameters_[i] = coefficients[cell[i]];
  predictors_.clear();
  for (const double& predictor : predictors) predictors_.push_back(&predictor);
  sigma_ = sigma;
  arguments_.bind({1, predictors_.data(), &sigma_});
  has_value_ = arguments_.set(parameters_.data(), identity_) && arguments_.load(0, 1, 1);
}

// `factor` times that of the function whose slopes in the arguments are in the columns.
void Conditional::take_gradient(double factor) {
  std::ranges::fill(gradient_, 0);
  if (!has_value_ || factor == 0) return;
  nestim_evaluation total{
      .size = sizeof total, .wanted = NESTIM_GRADIENT, .gradient = gradient_.data()};
  arguments_.clear_totals();
  arguments_.accumulate(columns_.data(), 1, 1);
  arguments_.add_to(total, gradient_.size(), factor);
}

double Conditional::logarithm(std::uint32_t function, double x, unsigned order) {
  return has_value_ && problem_.distribution.rows(function, arguments_.block(&x, 1), order,
                                                  columns_.data())
             ? columns_[0]
             : not_a_number;
}

double Conditional::argument(std::size_t index) {
  for (std::size_t k = 0; k < problem_.arguments.size(); ++k)
    columns_[(1 + k) * block_rows] = k == index ? 1 : 0;
  take_gradient(1);
  return has_value_ ? arguments_.value(index, 0) : not_a_number;
}

// The cdf at a quantile stays put, so the quantile moves by minus its change over the density.
double Conditional::quantile(double probability) {
  double x = not_a_number;
  if (!has_value_ || !problem_.distribution.quantiles(arguments_.block(&probability, 1), &x) ||
      !std::isfinite(x))
    return not_a_number;
  const bool is_low = probability < 0.5;
  const double density = logarithm(NESTIM_LOG_PDF, x, 0);
  const double tail = logarithm(is_low ? NESTIM_LOG_CDF : NESTIM_LOG_SF, x, 1);
  take_gradient((is_low ? -1 : 1) * std::exp(tail - density));
  return x;
}

double Conditional::exponential(std::uint32_t function, double x) {
  const double value = std::exp(logarithm(function, x, 1));
  take_gradient(value);
  return value;
}

}  // namespace nestim
