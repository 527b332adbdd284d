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
                      const Covariates& covariates) {
  for (std::size_t i = 0; i < cell.size(); ++i) parameters_[i] = coefficients[cell[i]];
  predictors_.clear();
  for (const double& predictor : covariates.predictors) predictors_.push_back(&predictor);
  inputs_.clear();
  for (const double& input : covariates.inputs) inputs_.push_back(&input);
  arguments_.bind({.rows = 1,
                   .predictors = predictors_.data(),
                   .sigma = &covariates.sigma,
                   .inputs = inputs_.data()});
  has_value_ = arguments_.set(parameters_.data(), identity_) && arguments_.load(0, 1, 1);
  arguments_.leave_choice_open();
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
  if (problem_.distribution.is_discrete()) {
    take_gradient(0);
    return x;
  }
  const bool is_low = probability < 0.5;
  const double density = logarithm(NESTIM_LOG_PDF, x, 0);
  const double tail = logarithm(is_low ? NESTIM_LOG_CDF : NESTIM_LOG_SF, x, 1);
  take_gradient((is_low ? -1 : 1) * std::exp(tail - density));
  return x;
}

double Conditional::interpolated_quantile(double probability) {
  const double x = quantile(probability);
  if (std::isnan(x)) return x;
  const bool is_low = probability < 0.5;
  const double mass = density(x);
  const Vector of_mass(gradient_.begin(), gradient_.end());
  const double tail = exponential(is_low ? NESTIM_LOG_CDF : NESTIM_LOG_SF, x);
  const double excess = (is_low ? tail - probability : 1 - probability - tail) / mass;
  for (std::size_t i = 0; i < gradient_.size(); ++i)
    gradient_[i] = (excess * of_mass[i] - (is_low ? 1 : -1) * gradient_[i]) / mass;
  return x - excess;
}

// The sum of x P(x) between two far quantiles. Far from the least count the masses change slowly,
// and the middle one of a run stands for the rest.
double Conditional::mean() {
  constexpr double tail = 1e-12;
  constexpr double most_terms = 4096;
  const Interval range{quantile(tail), quantile(1 - tail)};
  const double terms = range.upper - range.lower + 1;
  if (!std::isfinite(terms)) return not_a_number;

  // The parameters and the data of the one row serve a whole block.
  std::array<double, block_rows> x;
  nestim_block block = arguments_.block(x.data(), block_rows);
  std::vector<std::array<double, block_rows>> copies;
  const auto repeated = [&](const double* const* given, std::size_t count) {
    std::vector<const double*> columns;
    for (const double* value : std::span(given, count)) {
      copies.emplace_back().fill(*value);
      columns.push_back(copies.back().data());
    }
    return columns;
  };
  const std::size_t count = problem_.arguments.size();
  copies.reserve(count + problem_.inputs.size());
  const std::vector parameters = repeated(block.parameters, count);
  const std::vector data = repeated(block.data, problem_.inputs.size());
  block.parameters = parameters.data();
  block.data = data.data();

  Vector sums(1 + count);
  for (double done = 0, stride = 1; done < terms; done += stride * block_rows) {
    stride = 1 + 2 * std::floor(std::min(done / block_rows, terms / most_terms) / 2);
    block.rows =
        static_cast<std::size_t>(std::min(std::ceil((terms - done) / stride), double{block_rows}));
    for (std::size_t i = 0; i < block.rows; ++i)
      x[i] = range.lower + done + (stride - 1) / 2 + stride * static_cast<double>(i);
    if (!problem_.distribution.rows(NESTIM_LOG_PDF, block, 1, columns_.data())) return not_a_number;
    for (std::size_t i = 0; i < block.rows; ++i) {
      const double term = stride * (x[i] - range.lower) * std::exp(columns_[i]);
      sums[0] += term;
      for (std::size_t k = 1; term != 0 && k <= count; ++k)
        sums[k] += term * columns_[k * block_rows + i];
    }
  }
  for (std::size_t k = 1; k <= count; ++k) columns_[k * block_rows] = sums[k];
  take_gradient(1);
  return range.lower + sums[0];
}

double Conditional::exponential(std::uint32_t function, double x) {
  const double value = std::exp(logarithm(function, x, 1));
  take_gradient(value);
  return value;
}

}  // namespace nestim
