#include <algorithm>
#include <cmath>

#include <nestim/inference/bootstrap.hpp>
#include <nestim/inference/inference.hpp>
#include <nestim/inference/profile_intervals.hpp>

namespace nestim {
namespace {

bool estimates_sd(const Problem& problem) {
  return problem.squares && problem.squares->is_estimated();
}

double degrees_of_freedom(const Model& model) {
  return model.observations().units().total() - static_cast<double>(model.free().size());
}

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
  if (!request.derived.empty()) marginal_.emplace(problem);
}

Inference::~Inference() = default;

const std::optional<Rule>& Inference::rule(const Model& model) {
  const double units = model.observations().units().total();
  const double degrees = degrees_of_freedom(model);
  if (!estimates_sd(problem_)) {
    if (!rule_) rule_.emplace(request_.level);
  } else if (units != units_of_rule_ || degrees != degrees_of_rule_) {
    rule_ = degrees > 0 ? std::optional(Rule(request_.level, units, degrees)) : std::nullopt;
    units_of_rule_ = units;
    degrees_of_rule_ = degrees;
  }
  return rule_;
}

void Inference::complete(Solver& solver, Fit& fit, std::uint64_t stream) {
  fit.covariance.clear();
  fit.covariance_root.clear();
  const bool has_optimum = is_optimum(fit.status);
  if (has_optimum && has_profile(strategy_)) write_covariance(solver, fit);
  if (marginal_) write_derived(solver, fit);
  if (!has_optimum || request_.intervals == Intervals::none) return;
  if (!bootstrap_ && !has_profile(strategy_)) return;
  const Model& model = solver.landscape().model();
  const std::optional<Rule>& reach = rule(model);
  if (!reach) return;

  const std::string remarks =
      bootstrap_ ? bootstrap_->write(solver.landscape(), quantities_, *reach, stream, fit)
                 : write_profiles(solver, *reach, fit);
  if (!remarks.empty()) fit.message += remarks.substr(fit.message.empty() ? 1 : 0);
  if (estimates_sd(problem_) && has_profile(strategy_))
    write_interval(fit.parameters.back(), reach->sd_interval(fit.rss));
}

void Inference::write_covariance(Solver& solver, Fit& fit) {
  solver.covariance(covariance_);
  const Model& model = solver.landscape().model();
  const std::size_t size = model.size();
  const std::size_t width = fit.parameters.size();
  const double units = fit.units.total();
  // As NIST and R have it, an estimated variance is corrected for the coefficients fitted.
  const double factor = estimates_sd(problem_) ? units / degrees_of_freedom(model) : 1;
  fit.covariance.assign(width * width, not_a_number);
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j < size; ++j)
      fit.covariance[i * width + j] = factor * covariance_[i * size + j];
  if (estimates_sd(problem_)) {
    for (std::size_t i = 0; i < size; ++i)
      if (!std::isnan(covariance_[i * size + i]))
        fit.covariance[i * width + size] = fit.covariance[size * width + i] = 0;
    fit.covariance.back() = fit.rss / units / (2 * units);
    fit.parameters.back().std_error = std::sqrt(fit.covariance.back());
  }
  for (std::size_t i = 0; i < size; ++i)
    fit.parameters[i].std_error = std::sqrt(factor) * solver.errors()[i];

  const std::span root = solver.covariance_root();
  if (root.empty()) return;
  fit.covariance_root.assign((root.size() / size + 1) * width, 0);
  for (std::size_t i = 0; i < root.size(); ++i)
    fit.covariance_root[i / size * width + i % size] = std::sqrt(factor) * root[i];
  if (estimates_sd(problem_)) fit.covariance_root.back() = fit.parameters.back().std_error;
}

void Inference::write_derived(Solver& solver, Fit& fit) {
  fit.derived.clear();
  if (!solver.has_landscape() || !solver.verdict().has_estimates) {
    for (const Derived& derived : request_.derived) fit.derived.push_back({derived.name});
    return;
  }
  const Landscape& landscape = solver.landscape();
  if (quantities_.empty() || problem_.has_factors())
    quantities_ = lay_out(request_.derived, problem_, request_.setting, landscape.model().layout());
  estimates_ = usable_estimates(landscape, fit);
  for (Quantity& quantity : quantities_) {
    const double value = quantity.evaluate(estimates_, *marginal_);
    const double variance = delta_variance(quantity.inputs(), quantity.gradient(), fit);
    const bool has_error = variance > 0 && !std::isnan(value);
    fit.derived.push_back({quantity.name(), value, has_error ? std::sqrt(variance) : not_a_number});
  }
}

void Inference::write_wald(const Model& model, const Rule& rule, Fit& fit) const {
  const auto write = [&](Estimate& estimate, const Link& link, Interval bounds) {
    write_interval(estimate, link.about(estimate.estimate, rule.critical() * estimate.std_error),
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
std::string Inference::write_profiles(Solver& solver, const Rule& rule, Fit& fit) {
  const Model& model = solver.landscape().model();
  const bool is_wald = request_.intervals == Intervals::wald;
  if (is_wald) write_wald(model, rule, fit);
  if (model.free().empty() || (is_wald && !problem_.has_shift())) return "";
  if (solver.verdict().has(Finding::Kind::touches))
    return is_wald ? "" : " No profile can be followed along that limit: ask for the bootstrap.";
  ProfileIntervals profiles(solver, rule);
  if (problem_.squares && !profiles.is_possible()) {
    write_wald(model, rule, fit);
    return "";
  }
  std::vector<std::size_t> coefficients = model.free();
  std::erase_if(coefficients,
                [&](auto i) { return is_wald && model.parameter(i).role != NESTIM_SHIFT; });
  profiles.write(coefficients, fit.parameters);

  std::string remarks;
  for (std::size_t i = 0; !is_wald && i < quantities_.size(); ++i) {
    if (std::isnan(fit.derived[i].estimate)) continue;
    // Beside a prior, the criterion no longer tells the sum of squares.
    if (quantities_[i].derived().reads_sd && estimates_sd(problem_) &&
        !solver.landscape().is_least_squares()) {
      remarks += " Only the bootstrap gives an interval for " + fit.derived[i].name + ".";
    } else {
      profiles.write(quantities_[i], *marginal_, estimates_, fit.derived[i]);
    }
  }
  return remarks + profiles.remarks();
}

}  // namespace nestim
