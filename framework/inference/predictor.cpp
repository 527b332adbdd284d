#include <cmath>

#include <nestim/inference/predictor.hpp>

namespace nestim {

Predictor::Predictor(const Landscape& landscape, const Fit& fit, const std::optional<Rule>& rule)
    : problem_(landscape.model().problem()),
      layout_(landscape.model().layout()),
      fit_(fit),
      rule_(rule),
      link_(link_of_quantiles(problem_)),
      marginal_(problem_),
      estimates_(usable_estimates(landscape, fit)) {}

double Predictor::std_error() const {
  return std::sqrt(delta_variance(places_, marginal_.gradient(), fit_));
}

// The distance to the fitted quantile and that quantile's own margin of error add in squares.
double Predictor::prediction_end(double fitted, double side) {
  const double end = marginal_.quantile(side < 0 ? rule_->tail() : 1 - rule_->tail());
  const double margin = rule_->critical() * std_error() * link_.slope(end);
  return link_.inverse(link_(fitted) + side * std::hypot(link_(end) - link_(fitted), margin));
}

Band Predictor::at(std::size_t cell, std::span<const double> predictors, double sigma) {
  if (!problem_.distribution.has_cdf()) return {};
  places_ = places_in(problem_, layout_, cell);
  parameters_.assign(marginal_.size(), sigma);
  for (std::size_t i = 0; i < places_.size(); ++i) parameters_[i] = estimates_[places_[i]];
  marginal_.set(parameters_, predictors);

  Band band{.fitted = problem_.squares ? marginal_.argument(0) : marginal_.quantile(0.5)};
  if (!rule_ || std::isnan(band.fitted)) return band;
  band.std_error = std_error();
  const Interval confidence = link_.about(band.fitted, rule_->critical() * band.std_error);
  band.lower = confidence.lower;
  band.upper = confidence.upper;
  if (problem_.squares) {
    const double sd = problem_.squares->is_estimated() ? fit_.residual_sd : parameters_.back();
    const double margin = rule_->critical() * std::hypot(band.std_error, sd);
    band.prediction_lower = band.fitted - margin;
    band.prediction_upper = band.fitted + margin;
  } else {
    band.prediction_lower = prediction_end(band.fitted, -1);
    band.prediction_upper = prediction_end(band.fitted, 1);
  }
  return band;
}

}  // namespace nestim
