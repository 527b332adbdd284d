#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/solve/curve_start.hpp>

namespace nestim {

CurveStart::CurveStart(Model& model, const Strategy& strategy)
    : model_(model),
      role_(model.problem().distribution.parameters()[model.problem().described_argument()].role) {
  const Problem& problem = model.problem();
  Indices order(problem.arguments.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[0], order[problem.described_argument()]);
  Indices settled;
  for (const std::size_t k : order) {
    const std::optional<Curve>& curve = problem.arguments[k].curve;
    if (!curve || curve->parameters.empty()) continue;
    curves_.emplace_back(model, strategy, k, settled);
    for (const std::size_t parameter : curve->parameters) settled.push_back(parameter);
  }
}

Vector CurveStart::first(const Vector& guess) {
  guess_ = guess;
  shift_ = model_.problem().has_shift() ? guess[0] : 0;
  Vector theta(model_.size(), 1);
  follows_ = follow_family(theta) || (suggested_.empty() && follow_response(theta));
  for (std::size_t k = follows_ ? 1 : 0; k < curves_.size(); ++k)
    fit(curves_[k], std::vector(model_.observations().rows(), guess_[curves_[k].argument()]),
        theta);
  set_arguments(guess_, theta);
  return theta;
}

Vector CurveStart::beside_leader(Vector theta, std::span<const double> fitted,
                                 std::span<const double> weights) {
  const Distribution& distribution = model_.problem().distribution;
  const nestim_sample residuals =
      suggested_.empty() ? residuals_of(fitted, weights.data()) : nestim_sample{.sd = not_a_number};
  const Vector guess =
      std::isfinite(residuals.sd) ? guess_parameters(distribution, residuals, shift_) : guess_;
  for (std::size_t k = 1; k < curves_.size(); ++k) {
    const std::size_t argument = curves_[k].argument();
    std::vector<double> targets(fitted.size(), guess[argument]);
    // Halfway from a constant to each residual's own size, which keeps the curve clear of 0.
    if (suggested_.empty() && role_ == NESTIM_LOCATION &&
        distribution.parameters()[argument].role == NESTIM_SCALE)
      for (std::size_t i = 0; i < targets.size(); ++i)
        targets[i] *= (1 + std::abs(residuals_[i]) / spread_of(residuals)) / 2;
    if (curves_[k].bind(targets, weights)) curves_[k].fit(theta);
  }
  set_arguments(guess, theta);
  return theta;
}

void CurveStart::set_arguments(const Vector& guess, Vector& theta) const {
  for (std::size_t i = 0; i < theta.size(); ++i)
    if (const auto argument = model_.parameter(i).argument) theta[i] = guess[*argument];
}

std::vector<double> CurveStart::suggestions(double offset) const {
  if (!suggested_.empty()) return suggested_;
  const nestim_sample& values = model_.observations().summary();
  std::vector<double> targets(values.rows);
  for (std::size_t i = 0; i < values.rows; ++i) {
    const double x = values.x[i] - shift_;
    targets[i] =
        role_ == NESTIM_SCALE ? x * offset : (role_ == NESTIM_LOCATION ? x : std::log(x)) + offset;
  }
  return targets;
}

nestim_sample CurveStart::residuals_of(std::span<const double> fitted, const double* weights) {
  const nestim_sample& values = model_.observations().summary();
  residuals_.resize(values.rows);
  for (std::size_t i = 0; i < values.rows; ++i) {
    const double x = values.x[i] - shift_;
    const double unit = values.mean - shift_;
    if (role_ == NESTIM_LOCATION) residuals_[i] = shift_ + (x - fitted[i]);
    if (role_ == NESTIM_SCALE) residuals_[i] = shift_ + unit * (x / fitted[i]);
    if (role_ == NESTIM_LOG_SCALE) residuals_[i] = shift_ + unit * (x * std::exp(-fitted[i]));
  }
  nestim_sample residuals{
      .rows = values.rows, .x = residuals_.data(), .weights = weights, .data = values.data};
  model_.problem().kernels->describe(&residuals);
  return residuals;
}

bool CurveStart::follow_family(Vector& theta) {
  const nestim_sample& values = model_.observations().summary();
  const Problem& problem = model_.problem();
  suggested_.resize(values.rows);
  suggested_weights_.resize(values.rows);
  if (curves_.empty() || curves_[0].argument() != problem.described_argument() ||
      !problem.distribution.suggest({.rows = values.rows, .x = values.x, .data = values.data},
                                    suggested_.data(), suggested_weights_.data())) {
    suggested_.clear();
    return false;
  }
  double total = 0;
  for (std::size_t i = 0; i < values.rows; ++i)
    total += suggested_weights_[i] *= values.weights ? values.weights[i] : 1;
  for (double& weight : suggested_weights_) weight *= values.units / total;
  // Equal weights would only cost a copy of the predictors.
  const bool are_equal =
      !values.weights && std::ranges::adjacent_find(suggested_weights_, std::not_equal_to()) ==
                             suggested_weights_.end();
  return fit(curves_[0], suggested_, theta,
             std::span(suggested_weights_).first(are_equal ? 0 : values.rows));
}

bool CurveStart::follow_response(Vector& theta) {
  const Problem& problem = model_.problem();
  const bool positive = problem.is_positive() || problem.has_shift();
  if (curves_.empty() || curves_[0].argument() != problem.described_argument() ||
      !(role_ == NESTIM_LOCATION ||
        (positive && (role_ == NESTIM_SCALE || role_ == NESTIM_LOG_SCALE))) ||
      !fit(curves_[0], suggestions(), theta))
    return false;

  const nestim_sample& values = model_.observations().summary();
  const nestim_sample residuals = residuals_of(fitted_, values.weights);
  if (!std::isfinite(residuals.sd)) return true;
  guess_ = guess_parameters(problem.distribution, residuals, shift_);
  // The argument's guess from the residuals says how far it lies from the response's own mean.
  // An offset below these, in the logarithm and in standard deviations, is left to the search.
  constexpr double slight_ratio = 0.3;
  constexpr double slight_offset = 0.5;
  const double found = guess_[curves_[0].argument()];
  if (role_ == NESTIM_SCALE) {
    const double ratio = found / (values.mean - shift_);
    return std::abs(std::log(ratio)) < slight_ratio || fit(curves_[0], suggestions(ratio), theta);
  }
  return role_ == NESTIM_LOG_SCALE || std::abs(found) < slight_offset * residuals.sd ||
         fit(curves_[0], suggestions(found), theta);
}

// False if the curve then leaves its argument's domain.
bool CurveStart::fit(CurveSquares& curve, std::span<const double> targets, Vector& theta,
                     std::span<const double> weights) {
  if (!curve.bind(targets, weights)) return false;
  curve.fit(theta);
  return curve.values_at(theta, fitted_);
}

}  // namespace nestim
