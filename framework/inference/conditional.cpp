#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <nestim/inference/conditional.hpp>
#include <nestim/inference/mean.hpp>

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
  covariates_ = covariates.predictors;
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

double Conditional::take_gradient(double value, const Vector& in_arguments) {
  for (std::size_t k = 0; k < in_arguments.size(); ++k)
    columns_[(1 + k) * block_rows] = in_arguments[k];
  take_gradient(std::isfinite(value) ? 1 : 0);
  return value;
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

double Conditional::mean() {
  has_two_heavy_tails_ = false;
  if (!has_value_) return not_a_number;
  const FamilyMean mean = mean_of_family(problem_.distribution, arguments_.block(nullptr, 1));
  has_two_heavy_tails_ = mean.is_undefined;
  return take_gradient(mean.value, mean.gradient);
}

// The slopes in the arguments, and then the value.
Vector Conditional::logarithm_with_slopes(std::uint32_t function, double x) {
  const double value = logarithm(function, x, 1);
  Vector all;
  for (std::size_t k = 1; k <= problem_.arguments.size(); ++k)
    all.push_back(std::isfinite(value) ? columns_[k * block_rows] : 0);
  all.push_back(value);
  return all;
}

// Minus the derivative in x of each of those, by a central difference of the sixth order.
Vector Conditional::fall_of_log_survival(double x, double log_survival) {
  constexpr double share = 0.01;  // of the way from the body, and of that to change log S by itself
  constexpr std::array weights{3.0 / 4, -3.0 / 20, 1.0 / 60};
  double step = share * (x - quantile(0.5));
  for (int round = 0; round < 4; ++round) {
    const double change = std::log(log_survival / logarithm(NESTIM_LOG_SF, x - step, 0));
    if (!(change > 2 * share)) break;
    step *= share / change;
  }
  step = (x + step) - x;
  Vector fall(problem_.arguments.size() + 1);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const double way = step * static_cast<double>(i + 1);
    const Vector before = logarithm_with_slopes(NESTIM_LOG_SF, x - way);
    const Vector after = logarithm_with_slopes(NESTIM_LOG_SF, x + way);
    for (std::size_t k = 0; k < fall.size(); ++k)
      fall[k] += weights[i] * (before[k] - after[k]) / step;
  }
  return fall;
}

double Conditional::hazard(double x) {
  constexpr double far_tail = -1e3;  // beyond it, log f - log S would lose more than three digits
  const std::size_t count = problem_.arguments.size();
  const Vector tail = logarithm_with_slopes(NESTIM_LOG_SF, x);
  const bool is_discrete = problem_.distribution.is_discrete();
  if (tail[count] < far_tail && !is_discrete) {
    Vector fall = fall_of_log_survival(x, tail[count]);
    const double value = fall[count];
    fall.resize(count);
    if (std::isfinite(value)) return take_gradient(value, fall);
  }
  const Vector own = logarithm_with_slopes(NESTIM_LOG_PDF, x);
  const double odds = std::exp(own[count] - tail[count]);
  const double value = is_discrete ? 1 / (1 + 1 / odds) : odds;
  Vector slopes(count);
  for (std::size_t k = 0; k < count; ++k)
    slopes[k] = value * (is_discrete ? 1 - value : 1) * (own[k] - tail[k]);
  return take_gradient(value, slopes);
}

InverseCurve& Conditional::inverse_curve(std::size_t predictor, double level) {
  if (!inverse_) inverse_.emplace(*problem_.arguments[curve_argument(problem_)].curve);
  inverse_->set(parameters_, covariates_, predictor, level);
  return *inverse_;
}

std::vector<CurveBranch> Conditional::roots(std::size_t predictor, double level,
                                            std::span<const double> values) {
  return inverse_curve(predictor, level).find(values);
}

double Conditional::inverse(std::size_t predictor, double level, const CurveBranch& branch) {
  return inverse_curve(predictor, level).follow(branch, gradient_);
}

std::vector<double> Conditional::shares(double x) {
  std::vector<double> shares(problem_.distribution.components().size(), not_a_number);
  if (has_value_ && problem_.distribution.shares(arguments_.block(&x, 1), columns_.data()))
    for (std::size_t k = 0; k < shares.size(); ++k) shares[k] = columns_[2 * k * block_rows];
  return shares;
}

double Conditional::exponential(std::uint32_t function, double x) {
  const double value = std::exp(logarithm(function, x, 1));
  take_gradient(value);
  return value;
}

}  // namespace nestim
