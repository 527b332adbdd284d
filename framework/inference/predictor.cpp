#include <cmath>

#include <nestim/inference/covariance.hpp>
#include <nestim/inference/predictor.hpp>

namespace nestim {

Predictor::Predictor(Solver& solver, const Fit& fit, const std::optional<Cutoff>& cutoff)
    : problem_(solver.estimation().model().problem()),
      layout_(solver.estimation().model().layout()),
      fit_(fit),
      cutoff_(cutoff),
      link_(link_of_quantiles(problem_)),
      conditional_(problem_),
      estimates_(usable_estimates(solver)) {}

double Predictor::std_error() const {
  return std::sqrt(delta_variance(places_, conditional_.gradient(), fit_));
}

// The distance to the fitted quantile and that quantile's own margin of error add in squares.
double Predictor::prediction_end(double fitted, double side) {
  const double end = conditional_.quantile(side < 0 ? cutoff_->tail() : 1 - cutoff_->tail());
  const double margin = cutoff_->critical() * std_error() * link_.slope(end);
  return link_.inverse(link_(fitted) + side * std::hypot(link_(end) - link_(fitted), margin));
}

Band Predictor::at(std::size_t cell, std::span<const double> predictors, double sigma) {
  if (!problem_.distribution.has_cdf()) return {};
  places_ = layout_.cells[cell];
  conditional_.set(estimates_, places_, predictors, sigma);
  Band band{.fitted =
                problem_.is_least_squares ? conditional_.argument(0) : conditional_.quantile(0.5)};
  if (!cutoff_ || std::isnan(band.fitted)) return band;
  band.std_error = std_error();
  const Interval confidence = link_.about(band.fitted, cutoff_->critical() * band.std_error);
  band.lower = confidence.lower;
  band.upper = confidence.upper;
  if (problem_.is_least_squares) {
    const double sd =
        problem_.estimates_residual_sd() ? fit_.residual_sd : conditional_.argument(1);
    const double margin = cutoff_->critical() * std::hypot(band.std_error, sd);
    band.prediction_lower = band.fitted - margin;
    band.prediction_upper = band.fitted + margin;
  } else {
    band.prediction_lower = prediction_end(band.fitted, -1);
    band.prediction_upper = prediction_end(band.fitted, 1);
  }
  return band;
}

}  // namespace nestim
