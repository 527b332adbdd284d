#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/inference/bootstrap.hpp>
#include <nestim/inference/covariance.hpp>
#include <nestim/inference/effects.hpp>
#include <nestim/inference/inference.hpp>
#include <nestim/inference/profile_intervals.hpp>
#include <nestim/solve/size_limits.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

constexpr Interval not_found{not_a_number, not_a_number};

void write_interval(Estimate& estimate, Interval ends, Interval bounds = {}) {
  estimate.lower = std::max(ends.lower, bounds.lower);
  estimate.upper = std::min(ends.upper, bounds.upper);
  estimate.has_interval = true;
}

// Quantities with the same objection share a sentence.
std::string objections_to(std::span<const Quantity> quantities, const Fit& fit) {
  constexpr std::size_t most_sentences = 4;
  Entries<std::vector<std::string>> names;
  std::size_t others = 0;
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    const std::string& objection = quantities[i].objection();
    if (objection.empty() || std::isfinite(fit.derived[i].estimate)) continue;
    const auto known = std::ranges::find(names, objection, [](auto& entry) { return entry.first; });
    if (known != names.end())
      known->second.push_back(quantities[i].name());
    else if (names.size() < most_sentences)
      names.push_back({objection, {quantities[i].name()}});
    else
      ++others;
  }
  std::string text;
  for (const auto& [objection, own] : names)
    add_sentence(text, fmt::format("There is no finite value of {}: {}.", list_in_words(own, "or"),
                                   objection));
  if (others > 0) add_sentence(text, fmt::format("Nor is there one of {} more.", others));
  return text;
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
  if (!request.derived.empty()) conditional_ = std::make_unique<Conditional>(problem);
}

Inference::~Inference() = default;

const std::optional<Cutoff>& Inference::cutoff(const Model& model) {
  // Quantiles cost as much as a small fit, and groups come in few sizes unless they are weighted.
  constexpr std::size_t most_kept = 1000;
  const bool has_sd = regression_sd(model).has_value();
  const double units = has_sd ? model.observations().units().total() : +infinity;
  const double degrees = has_sd ? degrees_of_freedom(model) : +infinity;
  if (cutoffs_.size() > most_kept) cutoffs_.clear();
  const auto [entry, is_new] = cutoffs_.try_emplace({units, degrees});
  if (is_new && degrees > 0)
    entry->second =
        has_sd ? Cutoff(request_.confidence, units, degrees) : Cutoff(request_.confidence);
  return entry->second;
}

std::optional<Solution> Inference::complete(Solver& solver, Fit& fit, std::uint64_t stream) {
  fit.covariance.clear();
  fit.covariance_root.clear();
  if (!fit.covariance_factors.empty()) fit.covariance_factors = {};
  const bool has_optimum = is_optimum(fit.status);
  if (has_optimum && has_profile(strategy_) && !problem_.objective) write_covariance(solver, fit);
  if (problem_.random) write_group_effects(solver, request_, fit);
  if (conditional_) write_derived(solver, fit);
  if (!has_optimum || request_.intervals == Intervals::none) return std::nullopt;
  if (!bootstrap_ && !has_profile(strategy_)) return std::nullopt;
  const Model& model = solver.estimation().model();
  const std::optional<Cutoff>& reach = cutoff(model);
  if (!reach) return std::nullopt;

  if (bootstrap_ && is_past_dense_limit(problem_, model.layout())) {
    add_sentence(fit.message, past_dense_limit(problem_, model.layout(), "for the bootstrap",
                                               "Ask for profile or Wald intervals."));
    return std::nullopt;
  }
  std::optional<Solution> lower;
  if (bootstrap_) {
    add_sentence(fit.message, bootstrap_->write(solver, quantities_, *reach, stream, fit));
  } else {
    lower = write_profiles(solver, *reach, fit);
  }
  if (const auto index = regression_sd(model)) {
    Estimate& sd = fit.parameters[*index];
    if (has_profile(strategy_)) write_interval(sd, reach->sd_interval(fit.rss));
    // The estimate divides by the units and the interval by the degrees of freedom, which may be
    // far fewer.
    sd.lower = std::min(sd.lower, sd.estimate);
  }
  return lower;
}

void Inference::write_derived(Solver& solver, Fit& fit) {
  fit.derived.clear();
  fit.predictions.clear();
  const bool has_grid = !request_.setting.lists.empty();
  if (!solver.has_estimation() || !solver.diagnosis().has_estimates) {
    for (const auto& derived : request_.derived) {
      fit.derived.push_back({name_of(derived->place)});
      if (has_grid) fit.predictions.push_back(derived->place);
    }
    return;
  }
  const Model& model = solver.estimation().model();
  if (quantities_.empty() || problem_.has_factors())
    quantities_ = lay_out(request_.derived, problem_, model.layout());
  const std::vector<double> estimates = usable_estimates(solver);
  for (Quantity& quantity : quantities_) {
    if (has_grid) fit.predictions.push_back(quantity.place());
    const double value = quantity.estimate(estimates, model.sample(), *conditional_);
    const double variance = delta_variance(quantity.inputs(), quantity.gradient(), fit);
    const bool has_error = variance > 0 && variance < infinity && std::isfinite(value) &&
                           !quantity.derived().has_steps;
    fit.derived.push_back({quantity.name(), value, has_error ? std::sqrt(variance) : not_a_number});
  }
  if (problem_.random) write_group_predictions(solver, request_, quantities_, *conditional_, fit);
  add_sentence(fit.message, objections_to(quantities_, fit));
}

void Inference::write_wald(const Model& model, const Cutoff& cutoff, Fit& fit) const {
  const auto write = [&](Estimate& estimate, const Link& link, Interval bounds) {
    if (std::isnan(estimate.std_error)) return;
    write_interval(estimate, link.about(estimate.estimate, cutoff.critical() * estimate.std_error),
                   bounds);
  };
  for (const std::size_t coefficient : model.free()) {
    const Parameter& parameter = model.parameter(coefficient);
    write(fit.parameters[coefficient], {parameter.domain}, parameter.bounds);
  }
  for (std::size_t i = 0; i < quantities_.size(); ++i)
    if (!quantities_[i].derived().is_of_group) write(fit.derived[i], quantities_[i].link(), {});
}

// Wald intervals stand in where they are asked for, or where the data leave no noise for a profile
// to rise above, and so they are exact.
std::optional<Solution> Inference::write_profiles(Solver& solver, const Cutoff& cutoff, Fit& fit) {
  const Model& model = solver.estimation().model();
  constexpr double most_rounding = 0.01;  // of the cutoff
  const bool is_wald = request_.intervals == Intervals::wald;
  const bool is_exact = problem_.is_least_squares &&
                        !(solver.conclusion().at.rounding < most_rounding * cutoff.rise());
  if (is_wald || is_exact) write_wald(model, cutoff, fit);

  // A Wald interval would miss an end of the support far too often, and needs a standard error.
  const auto has_no_error = [&](std::size_t i) {
    return !fit.parameters[i].fixed && std::isnan(fit.parameters[i].std_error);
  };
  const std::optional<std::size_t> sd = regression_sd(model);
  Indices coefficients;
  for (const std::size_t i : model.free())
    if ((!is_wald || model.parameter(i).pivot || has_no_error(i)) && i != sd)
      coefficients.push_back(i);

  Indices quantities;
  for (std::size_t i = 0; i < quantities_.size(); ++i)
    if (!std::isnan(fit.derived[i].estimate) && !quantities_[i].derived().is_of_group &&
        (!is_wald || quantities_[i].derived().has_steps ||
         std::ranges::any_of(quantities_[i].inputs(), has_no_error)))
      quantities.push_back(i);
  if ((coefficients.empty() && quantities.empty()) || is_exact) return std::nullopt;

  for (const std::size_t i : coefficients) write_interval(fit.parameters[i], not_found);
  for (const std::size_t i : quantities) write_interval(fit.derived[i], not_found);
  if (solver.diagnosis().has(Finding::Kind::meets_rows)) {
    add_sentence(fit.message,
                 "No profile can be followed along that limit: ask for the bootstrap.");
    if (!solver.components()) return std::nullopt;
    // The end of a component is then held, and the rest have their profiles.
    for (const std::size_t i : Indices(std::exchange(coefficients, {})))
      if (!solver.diagnosis().concerns(i)) coefficients.push_back(i);
  }
  ProfileIntervals profiles(solver, cutoff, fit.parameters);
  profiles.write(coefficients, fit.parameters);
  for (const std::size_t i : quantities)
    profiles.write(quantities_[i], *conditional_, fit, fit.derived[i]);
  add_sentence(fit.message, profiles.remarks());
  return profiles.lower_point();
}

}  // namespace nestim
