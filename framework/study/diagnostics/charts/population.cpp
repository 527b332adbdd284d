#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/inference/covariance.hpp>
#include <nestim/inference/derived.hpp>
#include <nestim/study/diagnostics/charts/population.hpp>

namespace nestim {
namespace {

constexpr double negligible_tail = 1e-10;

}  // namespace

Population::Sloped Population::Sloped::minus(const Sloped& other) const {
  Sloped difference{value - other.value, slopes};
  for (std::size_t i = 0; i < slopes.size(); ++i) difference.slopes[i] -= other.slopes[i];
  return difference;
}

Population::Sloped Population::Sloped::over(const Sloped& other) const {
  Sloped ratio{value / other.value, slopes};
  for (std::size_t i = 0; i < slopes.size(); ++i)
    ratio.slopes[i] = (slopes[i] - ratio.value * other.slopes[i]) / other.value;
  return ratio;
}

Population::Population(const DrawnFit& drawn, const Fit& fit, std::vector<double> estimates,
                       double critical)
    : drawn_(drawn),
      problem_(*drawn.job->problem),
      fit_(fit),
      layout_(lay_out(problem_, *drawn.sample)),
      estimates_(std::move(estimates)),
      critical_(critical),
      conditional_(problem_) {}

bool Population::is_known_at(const StratumRows& setting) const {
  const Columns& columns = drawn_.columns();
  for (const std::vector<std::string>& of_factor : columns.factor_columns)
    for (const std::string& column : of_factor)
      if (const std::string* label = find_entry(setting.name.levels, column);
          !label || *label != label_in(*drawn_.sample, column, setting.cohorts.front().row))
        return false;
  return std::ranges::all_of(columns.predictors, [&](const std::string& predictor) {
    return find_entry(setting.given, predictor) != nullptr;
  });
}

// Gives the coefficient of each parameter.
const std::vector<std::size_t>& Population::take(const StratumRows& stratum, const Cohort& cohort,
                                                 Choice choice) {
  const std::vector<std::size_t>& cell = layout_.cells[layout_.cell_of(cohort.row)];
  drawn_.sample->copy_covariates(cohort.row, covariates_);
  for (std::size_t i = 0; i < covariates_.predictors.size(); ++i)
    if (const double* given = find_entry(stratum.given, drawn_.columns().predictors[i]))
      covariates_.predictors[i] = *given;
  if (choice) covariates_.inputs[problem_.inputs[0]] = static_cast<double>(*choice);
  conditional_.set(estimates_, cell, covariates_);
  if (choice) conditional_.keep_choice();
  return cell;
}

Population::Sloped Population::mean_of(const StratumRows& stratum,
                                       double (Conditional::*function)(double), double x,
                                       Choice choice) {
  Sloped mean{0, std::vector<double>(estimates_.size())};
  for (const Cohort& cohort : stratum.cohorts) {
    const std::vector<std::size_t>& cell = take(stratum, cohort, choice);
    mean.value += cohort.share * (conditional_.*function)(x);
    for (std::size_t i = 0; i < cell.size(); ++i)
      mean.slopes[cell[i]] += cohort.share * conditional_.gradient()[i];
  }
  return mean;
}

Population::Sloped Population::sloped_survival(const StratumRows& stratum, double x,
                                               Choice choice) {
  // A family takes finite values only, and here alone knows the probability of a choice.
  if (choice && x == -infinity) x = quantiles_of_cohorts(stratum, negligible_tail).lower;
  if (std::isfinite(x))
    return mean_of(stratum, &Conditional::survival,
                   problem_.distribution.is_discrete() ? std::floor(x) : x, choice);
  return {std::isnan(x) ? x : static_cast<double>(x < 0), std::vector<double>(estimates_.size())};
}

double Population::survival(const StratumRows& stratum, double x, Choice choice) {
  return sloped_survival(stratum, x, choice).value;
}

double Population::density(const StratumRows& stratum, double x, Choice choice) {
  return mean_of(stratum, &Conditional::density, x, choice).value;
}

double Population::recorded(const StratumRows& stratum) {
  return survival(stratum, stratum.window.lower) - survival(stratum, stratum.window.upper);
}

std::vector<double> Population::densities(const StratumRows& stratum, double x) {
  std::vector<double> parts(problem_.distribution.components().size());
  for (const Cohort& cohort : stratum.cohorts) {
    take(stratum, cohort);
    const double whole = cohort.share * conditional_.density(x);
    if (whole == 0) continue;
    const std::vector<double> shares = conditional_.shares(x);
    for (std::size_t k = 0; k < parts.size(); ++k) parts[k] += whole * shares[k];
  }
  return parts;
}

double Population::argument(const StratumRows& stratum, std::size_t index) {
  take(stratum, stratum.cohorts.front());
  return conditional_.argument(index);
}

Interval Population::quantiles_of_cohorts(const StratumRows& stratum, double probability) {
  Interval range{infinity, -infinity};
  for (const Cohort& cohort : stratum.cohorts) {
    take(stratum, cohort);
    const double x = conditional_.quantile(probability);
    if (std::isnan(x)) return {x, x};
    range = {std::min(range.lower, x), std::max(range.upper, x)};
  }
  return range;
}

// Newton's method, which halves the bracket where it would leave it.
double Population::where_survival_is(const StratumRows& stratum, double target, Choice choice) {
  constexpr int most_steps = 200;
  constexpr double tolerance = 1e-9;  // of the smaller tail
  if (!(target > 0 && target < 1)) return not_a_number;
  auto [lower, upper] = quantiles_of_cohorts(stratum, 1 - target);
  // One choice survives less than all together.
  if (choice) lower = quantiles_of_cohorts(stratum, negligible_tail).lower;
  double x = std::midpoint(lower, upper);
  for (int step = 0; step < most_steps && lower < x && x < upper; ++step) {
    const double excess = survival(stratum, x, choice) - target;
    if (std::isnan(excess)) return excess;
    if (std::abs(excess) <= tolerance * std::min(target, 1 - target)) break;
    (excess > 0 ? lower : upper) = x;
    x += excess / density(stratum, x, choice);
    if (!(lower < x && x < upper)) x = std::midpoint(lower, upper);
  }
  return x;
}

ChartPoint Population::point_of(double x, const Sloped& y, const Link& link) const {
  if (!std::isfinite(y.value)) return {x};
  std::vector<std::size_t> places;
  std::vector<double> slopes;
  for (std::size_t i = 0; i < y.slopes.size(); ++i) {
    if (y.slopes[i] == 0) continue;
    places.push_back(i);
    slopes.push_back(y.slopes[i]);
  }
  const double margin = critical_ * std::sqrt(delta_variance(places, slopes, fit_));
  const Interval interval = margin == 0 ? Interval{y.value, y.value} : link.about(y.value, margin);
  return {x, y.value, interval.lower, interval.upper};
}

ChartPoint Population::survival_point(const StratumRows& stratum, double x) {
  const Sloped beyond = sloped_survival(stratum, stratum.window.upper);
  const Sloped within = sloped_survival(stratum, stratum.window.lower).minus(beyond);
  return point_of(x, sloped_survival(stratum, x).minus(beyond).over(within), {{0, 1}});
}

ChartPoint Population::hazard_point(const StratumRows& stratum, double x) {
  const Sloped rate = mean_of(stratum, &Conditional::density, x);
  return point_of(x, rate.over(sloped_survival(stratum, x)), {{0, infinity}});
}

// The survival at a quantile stays put, so the quantile moves by its change over the density.
ChartPoint Population::quantile_point(const StratumRows& stratum, double probability) {
  const double x = where_survival_is(stratum, 1 - probability);
  if (std::isnan(x)) return {probability};
  Sloped quantile{x, sloped_survival(stratum, x).slopes};
  const double rate = density(stratum, x);
  for (double& slope : quantile.slopes) slope /= rate;
  return point_of(probability, quantile, link_of_quantiles(problem_));
}

}  // namespace nestim
