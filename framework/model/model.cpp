#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/model/model.hpp>
#include <nestim/model/problem/refusal.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/model/random/centring.hpp>
#include <nestim/model/random/marginal.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// Where priors stand in for rows.
struct PriorInformation {
  bool any = false;
  bool on_location = false;  // something holds the described argument, though no value is known
  bool on_spread = true;     // it cannot shrink to nothing, though every row is fitted exactly
};

PriorInformation prior_information(const Problem& problem) {
  const auto is_held = [&](std::size_t i) {
    return problem.parameters[i].has_prior() || problem.parameters[i].fixed;
  };
  PriorInformation priors{.any = std::ranges::any_of(problem.parameters, &Parameter::has_prior)};
  for (std::size_t k = 0; k < problem.arguments.size(); ++k) {
    const Argument& argument = problem.arguments[k];
    if (argument.is_known_sigma) continue;
    const std::span parameters = argument.parameters();
    const std::uint32_t role = problem.distribution.parameters()[k].role;
    if (k == problem.described_argument())
      priors.on_location = std::ranges::any_of(parameters, is_held);
    else if (role != NESTIM_SHIFT && role != NESTIM_LOCATION)
      priors.on_spread &= std::ranges::all_of(parameters, is_held);
  }
  return priors;
}

}  // namespace

Model::Model(const Problem& problem, Layout layout, bool counts_priors)
    : problem_(problem),
      layout_(std::move(layout)),
      counts_priors_(counts_priors),
      observations_(problem, layout_),
      boundary_(problem, observations_),
      constraints_(problem, observations_) {
  if (problem.objective) {
    likelihood_ = &objective_.emplace(problem, observations_);
  } else if (problem.random) {
    marginal_ = marginal_likelihood(problem, observations_);
    likelihood_ = marginal_.get();
  } else if (problem.is_least_squares) {
    likelihood_ = &least_squares_.emplace(problem, observations_);
  } else {
    likelihood_ = &density_.emplace(problem, observations_);
  }
  if (std::ranges::any_of(layout_.coefficients,
                          [](const Coefficient& each) { return each.settings.has_value(); }))
    for (const Coefficient& coefficient : layout_.coefficients)
      settled_.push_back(settled_parameter(problem, coefficient));
  for (std::size_t coefficient = 0; coefficient < likelihood().size(); ++coefficient)
    if (!parameter(coefficient).fixed) free_.push_back(coefficient);
  std::ranges::stable_partition(free_,
                                [&](std::size_t i) { return parameter(i).factor.has_value(); });
  if (layout_.banded > 0 && (!least_squares_ || least_squares_->pattern().banded > 0))
    std::ranges::sort(free_, {}, [&](std::size_t i) { return layout_.places[i]; });
}

std::optional<std::string> Model::bind(const Sample& sample, std::size_t known) {
  sample_ = &sample;
  if (constraints_.objection()) return constraints_.objection();
  if (objective_) {
    objective_->bind();
    return std::nullopt;
  }
  const bool is_plain = sample.upper.empty() && sample.counts.empty() && sample.sigma.empty() &&
                        std::ranges::all_of(sample.predictor_sigmas, std::ranges::empty) &&
                        !problem_.is_truncated() && !problem_.distribution.is_discrete() &&
                        problem_.inputs.empty() && !problem_.distribution.has_objections();
  if (!is_plain)
    if (auto fault = fault_in_rows(problem_, sample)) return fault;

  observations_.bind(sample);
  if (!std::isfinite(observations_.summary().sd + observations_.summary().mean))
    return fault_in_rows(problem_, sample).value_or("The values are too large to compute with.");
  if (auto fault = boundary_.bind(sample)) return fault;
  if (marginal_)
    observations_.set_centring(Centring::find(problem_, observations_, sample.predictors.size()));
  if (auto fault = marginal_ ? marginal_->find_levels(sample) : std::nullopt) return fault;
  if (auto fault = too_little_information(estimated_count() - std::min(known, estimated_count())))
    return fault;
  likelihood().bind();
  is_density_bound_ = !least_squares_ && !marginal_;
  return marginal_ ? marginal_->objection() : std::nullopt;
}

Density& Model::density() {
  if (!density_) density_.emplace(problem_, observations_);
  if (!std::exchange(is_density_bound_, true)) density_->bind();
  return *density_;
}

std::optional<std::string> Model::too_little_information(std::size_t unknowns) const {
  const Units& units = observations_.units();
  const double total = units.total();
  const PriorInformation priors =
      counts_priors_ ? prior_information(problem_) : PriorInformation{.on_spread = false};
  // Only identically distributed rows that differ can never be fitted exactly.
  std::size_t needed = unknowns;
  if (priors.any && (priors.on_spread || problem_.is_iid()))
    needed -= std::min<std::size_t>(needed, std::ranges::count_if(free_, [&](std::size_t i) {
                                      return parameter(i).prior.has_value();
                                    }));
  if (total == 0 || total < static_cast<double>(needed))
    return fmt::format("Too few values: {} for {}{}.{}", total, count_of(needed, "parameter"),
                       needed < unknowns ? " without a prior" : "",
                       priors.any && !priors.on_spread ? " Give the spread a prior." : "");
  if (unknowns == 0) return std::nullopt;
  // An end of the support is searched from the nearest value that limits it.
  const auto needs_events = [&](Side end) {
    return !(priors.any && priors.on_location) ||
           std::ranges::any_of(free_, [&](std::size_t i) { return parameter(i).pivot == end; });
  };
  if (units.right_censored == total && needs_events(Side::lower))
    return "There are no events: every unit is right-censored, which gives only a lower limit on "
           "its value.";
  if (units.left_censored == total && needs_events(Side::upper))
    return "There are no events: every unit is left-censored, which gives only an upper limit on "
           "its value.";
  const bool one_kind = observations_.segments().size() == 1 || units.exact == total;
  const bool has_spread =
      !least_squares_ && !problem_.is_typed && !problem_.distribution.is_discrete();
  if (has_spread && one_kind && unknowns > 1 && !priors.on_spread &&
      observations_.summary().sd == 0)
    return "The data are constant, so they say nothing of the spread.";
  return std::nullopt;
}

Vector from_origins(const Model& model, std::span<const double> values) {
  Vector theta(values.begin(), values.end());
  for (std::size_t i = 0; i < theta.size(); ++i) theta[i] -= model.origin(i);
  return theta;
}

Vector carried(Vector theta, const Model& from, const Model& to) {
  for (std::size_t i = 0; i < theta.size(); ++i) theta[i] += from.origin(i) - to.origin(i);
  carry_spreads(from, to, theta.data());
  return theta;
}

}  // namespace nestim
