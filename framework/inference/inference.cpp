#include <algorithm>
#include <cmath>

#include <nestim/inference/bootstrap.hpp>
#include <nestim/inference/covariance.hpp>
#include <nestim/inference/inference.hpp>
#include <nestim/inference/profile_intervals.hpp>

namespace nestim {
namespace {

void write_interval(Estimate& estimate, Interval ends, Interval bounds = {}) {
  estimate.lower = std::max(ends.lower, bounds.lower);
  estimate.upper = std::min(ends.upper, bounds.upper);
}

}  // namespace

bool has_profile(const Strategy& strategy) {
  return !strategy.is_mixed() && strategy.estimators[0].is(NESTIM_HAS_PROFILE);
}

Inference::Inference(const Problem& problem, const Strategy& strategy, const Request& request,
                     std::size_t threads, Team& team)
    : problem_(problem), strategy_(strategy), request_(request) {
  if (request.intervals == Intervals::bootstrap)
    bootstrap_ = std::make_unique<Bootstrap>(problem, strategy, request, threads, team);
  if (!request.derived.empty()) conditional_.emplace(problem);
}

Inference::~Inference() = default;

const std::optional<Cutoff>& Inference::cutoff(const Model& model) {
  const double units = model.observations().units().total();
  const double degrees = degrees_of_freedom(model);
  if (!problem_.estimates_residual_sd()) {
    if (!cutoff_) cutoff_.emplace(request_.confidence);
  } else if (units != units_of_cutoff_ || degrees != degrees_of_cutoff_) {
    cutoff_ =
        degrees > 0 ? std::optional(Cutoff(request_.confidence, units, degrees)) : std::nullopt;
    units_of_cutoff_ = units;
    degrees_of_cutoff_ = degrees;
  }
  return cutoff_;
}

void Inference::complete(Solver& solver, Fit& fit, std::uint64_t stream) {
  fit.covariance.clear();
  fit.covariance_root.clear();
  const bool has_optimum = is_optimum(fit.status);
  if (has_optimum && has_profile(strategy_)) write_covariance(solver, fit);
  if (conditional_) write_derived(solver, fit);
  if (!has_optimum || request_.intervals == Intervals::none) return;
  if (!bootstrap_ && !has_profile(strategy_)) return;
  const Model& model = solver.estimation().model();
  const std::optional<Cutoff>& reach = cutoff(model);
  if (!reach) return;

  const std::string remarks = bootstrap_
                                  ? bootstrap_->write(solver, quantities_, *reach, stream, fit)
                                  : write_profiles(solver, *reach, fit);
  if (!remarks.empty()) fit.message += remarks.substr(fit.message.empty() ? 1 : 0);
  if (problem_.estimates_residual_sd() && has_profile(strategy_))
    write_interval(fit.parameters.back(), reach->sd_interval(fit.rss));
}

void Inference::write_derived(Solver& solver, Fit& fit) {
  fit.derived.clear();
  if (!solver.has_estimation() || !solver.diagnosis().has_estimates) {
    for (const Derived& derived : request_.derived) fit.derived.push_back({derived.name});
    return;
  }
  const Estimation& estimation = solver.estimation();
  if (quantities_.empty() || problem_.has_factors())
    quantities_ =
        lay_out(request_.derived, problem_, request_.setting, estimation.model().layout());
  const std::vector<double> estimates = usable_estimates(solver);
  for (Quantity& quantity : quantities_) {
    const double value = quantity.evaluate(estimates, *conditional_);
    const double variance = delta_variance(quantity.inputs(), quantity.gradient(), fit);
    const bool has_error = variance > 0 && !std::isnan(value);
    fit.derived.push_back({quantity.name(), value, has_error ? std::sqrt(variance) : not_a_number});
  }
}

void Inference::write_wald(const Model& model, const Cutoff& cutoff, Fit& fit) const {
  const auto write = [&](Estimate& estimate, const Link& link, Interval bounds) {
    write_interval(estimate, link.about(estimate.estimate, cutoff.critical() * estimate.std_error),
                   bounds);
  };
  for (const std::size_t coefficient : model.free()) {
    const Parameter& parameter = model.parameter(coefficient);
    write(fit.parameters[coefficient], {parameter.domain}, parameter.bounds);
  }
  for (std::size_t i = 0; i < quantities_.size(); ++i)
    write(fit.derived[i], quantities_[i].derived().link, {});
}

// Wald intervals stand in where they are asked for, or where the data leave no noise for a profile
// to rise above, and so they are exact.
std::string Inference::write_profiles(Solver& solver, const Cutoff& cutoff, Fit& fit) {
  const Model& model = solver.estimation().model();
  constexpr double most_rounding = 0.01;  // of the cutoff
  const bool is_wald = request_.intervals == Intervals::wald;
  const bool is_exact = problem_.is_least_squares &&
                        !(solver.conclusion().at.rounding < most_rounding * cutoff.rise());
  if (is_wald || is_exact) write_wald(model, cutoff, fit);
  if (solver.diagnosis().has(Finding::Kind::meets_rows))
    return is_wald ? "" : " No profile can be followed along that limit: ask for the bootstrap.";

  // A Wald interval would miss an end of the support far too often.
  Indices coefficients;
  for (const std::size_t i : model.free())
    if (!is_wald || model.parameter(i).pivot) coefficients.push_back(i);
  if (coefficients.empty() || is_exact) return "";

  ProfileIntervals profiles(solver, cutoff);
  profiles.write(coefficients, fit.parameters);
  for (std::size_t i = 0; !is_wald && i < quantities_.size(); ++i)
    if (!std::isnan(fit.derived[i].estimate))
      profiles.write(quantities_[i], *conditional_, fit, fit.derived[i]);
  return profiles.remarks();
}

}  // namespace nestim
