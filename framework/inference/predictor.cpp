#include <algorithm>
#include <cmath>

#include <nestim/inference/covariance.hpp>
#include <nestim/inference/predictor.hpp>

namespace nestim {

Link link_of_mean_count(Link link, Conditional& conditional) {
  const double greatest = conditional.quantile(1 - epsilon);
  if (conditional.survival(greatest) == 0) link.range.upper = greatest;
  return link;
}

Predictor::Predictor(Solver& solver, const Fit& fit, const std::optional<Cutoff>& cutoff,
                     const BandSettings& settings)
    : problem_(solver.estimation().model().problem()),
      layout_(solver.estimation().model().layout()),
      fit_(fit),
      cutoff_(cutoff),
      settings_(settings),
      link_(link_of_quantiles(problem_)),
      conditional_(problem_),
      estimates_(usable_estimates(solver)) {
  if (problem_.random) groups_.emplace(solver, fit);
}

double Predictor::std_error() const {
  if (groups_) return std::sqrt(groups_->variance(places_, conditional_.gradient()));
  return std::sqrt(delta_variance(places_, conditional_.gradient(), fit_));
}

// The distance to the fitted quantile and that quantile's own margin of error add in squares.
double Predictor::prediction_end(double fitted, double side) {
  const double end = conditional_.quantile(side < 0 ? cutoff_->tail() : 1 - cutoff_->tail());
  const double margin = cutoff_->critical() * std_error() * link_.slope(end);
  return link_.inverse(link_(fitted) + side * std::hypot(link_(end) - link_(fitted), margin));
}

Band Predictor::at(const std::vector<std::size_t>& places, Covariates covariates,
                   GroupLevels levels) {
  if (!problem_.distribution.has_cdf()) return {};
  places_ = places;
  for (std::size_t k = 0; k < problem_.inputs.size(); ++k)
    if (double& input = covariates.inputs[problem_.inputs[k]]; std::isnan(input))
      input = problem_.distribution.data_default(k);
  if (groups_ && levels.empty()) levels = groups_->median_group();
  conditional_.set(groups_ ? groups_->own(places_, levels) : std::span<const double>(estimates_),
                   places_, covariates);
  Band band = usual_band(levels);
  const bool is_count = problem_.distribution.is_discrete();
  const bool is_mean = settings_.of == BandSettings::Of::mean;
  if (settings_.of == BandSettings::Of::usual ||
      (is_mean && (is_count || problem_.is_least_squares)))
    return band;
  band.fitted = is_mean ? conditional_.mean() : conditional_.quantile(settings_.probability);
  band.std_error = band.lower = band.upper = not_a_number;
  // The quantile of a count moves in steps, and so has no slope.
  if (cutoff_ && std::isfinite(band.fitted) && !is_count) {
    band.std_error = std_error();
    write_confidence(band, link_);
  }
  return band;
}

void Predictor::write_confidence(Band& band, const Link& link) const {
  const Interval confidence = link.about(band.fitted, cutoff_->critical() * band.std_error);
  band.lower = confidence.lower;
  band.upper = confidence.upper;
}

Band Predictor::usual_band(const GroupLevels& levels) {
  const bool is_count = problem_.distribution.is_discrete();
  Band band;
  if (problem_.is_least_squares)
    band.fitted = conditional_.argument(0);
  else
    band.fitted = is_count ? conditional_.mean() : conditional_.quantile(0.5);
  if (!cutoff_ || std::isnan(band.fitted)) return band;
  band.std_error = std_error();
  write_confidence(band, is_count ? link_of_mean_count(link_, conditional_) : link_);
  if (std::ranges::count(levels, std::optional<std::size_t>()) > 0) return band;
  if (problem_.is_least_squares) {
    const double sd =
        problem_.estimates_residual_sd() ? fit_.residual_sd : conditional_.argument(1);
    const double margin = cutoff_->critical() * std::hypot(band.std_error, sd);
    band.prediction_lower = band.fitted - margin;
    band.prediction_upper = band.fitted + margin;
  } else if (is_count) {
    band.prediction_lower = conditional_.quantile(cutoff_->tail());
    band.prediction_upper = conditional_.quantile(1 - cutoff_->tail());
  } else {
    band.prediction_lower = prediction_end(band.fitted, -1);
    band.prediction_upper = prediction_end(band.fitted, 1);
  }
  return band;
}

}  // namespace nestim
