#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/model/model.hpp>
#include <nestim/model/problem/refusal.hpp>

namespace nestim {
namespace {

bool is_penalised(const Distribution& distribution, std::size_t argument) {
  return (distribution->penalty_mask >> argument & 1U) != 0;
}

}  // namespace

Model::Model(const Problem& problem, Layout layout)
    : problem_(problem),
      layout_(std::move(layout)),
      observations_(problem, layout_),
      arguments_(problem, layout_, observations_) {
  if (problem.squares) {
    squares_.emplace(problem, layout_, observations_, arguments_);
  } else {
    likelihood_.emplace(problem, observations_, arguments_);
  }
  for (std::size_t coefficient = 0; coefficient < size(); ++coefficient) {
    if (!parameter(coefficient).fixed) free_.push_back(coefficient);
    if (parameter(coefficient).prior)
      prior_columns_.resize(column_count(NESTIM_MAX_PARAMETERS, 2) * block_rows);
  }
  std::ranges::stable_partition(free_,
                                [&](std::size_t i) { return parameter(i).factor.has_value(); });
}

bool Model::is_in_shift_formula(std::size_t coefficient) const {
  const std::optional<Curve>& curve = problem_.arguments[0].curve;
  return problem_.has_shift() && curve &&
         std::ranges::count(curve->parameters, layout_.coefficients[coefficient].parameter) > 0;
}

std::optional<std::string> Model::bind(const Sample& sample) {
  sample_ = &sample;
  const bool plain = sample.upper.empty() && sample.counts.empty() && sample.sigma.empty() &&
                     std::ranges::all_of(sample.predictor_sigmas, std::ranges::empty) &&
                     problem_.window.is_everything();
  if (!plain)
    if (auto fault = fault_in_rows(problem_, sample)) return fault;
  return arrange({});
}

std::optional<std::string> Model::trim(std::span<const std::size_t> shifts) {
  return arrange(shifts);
}

std::optional<std::string> Model::arrange(std::span<const std::size_t> trimmed) {
  observations_.bind(*sample_, trimmed);
  if (!std::isfinite(observations_.summary().sd + observations_.summary().mean))
    return fault_in_rows(problem_, *sample_).value_or("The values are too large to compute with.");
  if (auto fault = outside_support()) return fault;
  if (auto fault = too_little_information(estimated_count() - trimmed.size())) return fault;
  arguments_.bind();
  if (squares_) squares_->bind();
  if (likelihood_) likelihood_->bind();
  return std::nullopt;
}

std::optional<std::string> Model::outside_support() const {
  if (squares_ || !(problem_.distribution->flags & NESTIM_POSITIVE)) return std::nullopt;
  const std::string& family = problem_.distribution.name;
  if (!problem_.has_shift()) {
    if (observations_.least() > 0) return std::nullopt;
    return fmt::format(
        "A value is zero or negative {}, outside the support of {}, which is positive. Try "
        "shifted-{}, or give `resolution` if zeros come from rounding.",
        rows_not_above(*sample_, 0), family, family);
  }
  if (problem_.arguments[0].curve) return std::nullopt;
  const Parameter& shift = problem_.parameters[problem_.arguments[0].parameter];
  const double floor = shift.fixed.value_or(shift.bounds.lower);
  if (observations_.least() > floor) return std::nullopt;
  return fmt::format("A value is not above {}, the {} of {}, {}, and so is outside the support.",
                     floor, shift.fixed ? "fixed value" : "lower bound", shift.name,
                     rows_not_above(*sample_, floor));
}

std::optional<std::string> Model::too_little_information(std::size_t unknowns) const {
  const Units& units = observations_.units();
  const double total = units.total();
  if (total == 0 || total < static_cast<double>(unknowns))
    return fmt::format("Too few values: {} for {} parameter{}.", total, unknowns,
                       unknowns == 1 ? "" : "s");
  if (unknowns == 0) return std::nullopt;
  if (units.right_censored == total)
    return "There are no events: every unit is right-censored, which gives only a lower limit on "
           "its value.";
  if (units.left_censored == total)
    return "There are no events: every unit is left-censored, which gives only an upper limit on "
           "its value.";
  const bool one_kind = observations_.segments().size() == 1 || units.exact == total;
  if (!squares_ && one_kind && unknowns > 1 && observations_.summary().sd == 0)
    return "The data are constant, so they say nothing of the spread.";
  return std::nullopt;
}

bool Model::add_priors(const double* theta, nestim_evaluation& total) {
  for (const std::size_t coefficient : free_) {
    const std::optional<Prior>& prior = parameter(coefficient).prior;
    if (!prior) continue;
    const double x = theta[coefficient] + origin(coefficient);
    std::array<const double*, NESTIM_MAX_PARAMETERS> values{};
    for (std::size_t k = 0; k < prior->parameters.size(); ++k) values[k] = &prior->parameters[k];
    const nestim_block block{.rows = 1, .x = &x, .parameters = values.data()};
    if (prior->distribution.library->checked(prior->distribution->rows(
            NESTIM_LOG_PDF, &block, 2, prior_columns_.data())) != NESTIM_OK)
      return false;
    // Moving x up is moving the location down.
    const std::size_t k = prior->location;
    total.value -= prior_columns_[0];
    if (order_of(total) > 0) total.gradient[coefficient] += prior_columns_[(1 + k) * block_rows];
    if (order_of(total) > 1)
      total.hessian[coefficient * (size() + 1)] -=
          prior_columns_[second_column(prior->parameters.size(), k, k) * block_rows];
  }
  return std::isfinite(total.value);
}

// The penalty counts once for each distinct set of the coefficients that it depends on.
bool Model::add_penalty(const double* theta, nestim_evaluation& total) {
  const Distribution& distribution = problem_.distribution;
  if (!distribution->penalty) return true;
  const std::size_t count = problem_.arguments.size();
  for (auto cell = layout_.cells.begin(); cell != layout_.cells.end(); ++cell) {
    const auto is_same = [&](const std::vector<std::size_t>& other) {
      for (std::size_t k = 0; k < count; ++k) {
        const std::size_t parameter = problem_.arguments[k].parameter;
        if (is_penalised(distribution, k) && other[parameter] != (*cell)[parameter]) return false;
      }
      return true;
    };
    if (std::none_of(layout_.cells.begin(), cell, is_same) && !add_penalty_of(*cell, theta, total))
      return false;
  }
  return std::isfinite(total.value);
}

bool Model::add_penalty_of(std::span<const std::size_t> cell, const double* theta,
                           nestim_evaluation& total) const {
  const Distribution& distribution = problem_.distribution;
  const std::size_t count = problem_.arguments.size();
  std::array<double, NESTIM_MAX_PARAMETERS> values;
  std::array<std::size_t, NESTIM_MAX_PARAMETERS> at;
  for (std::size_t k = 0; k < count; ++k) {
    at[k] = cell[problem_.arguments[k].parameter];
    values[k] = problem_.arguments[k].curve ? 1 : theta[at[k]];
  }
  std::array<double, column_count(NESTIM_MAX_PARAMETERS, 2)> terms;
  if (distribution.library->checked(distribution->penalty(values.data(), terms.data())) !=
      NESTIM_OK)
    return false;
  total.value -= terms[0];
  for (std::size_t k = 0; order_of(total) > 0 && k < count; ++k) {
    if (!is_penalised(distribution, k)) continue;
    total.gradient[at[k]] -= terms[1 + k];
    for (std::size_t l = 0; order_of(total) > 1 && l < count; ++l)
      if (is_penalised(distribution, l))
        total.hessian[at[k] * size() + at[l]] -=
            terms[second_column(count, std::max(k, l), std::min(k, l))];
  }
  return true;
}

bool Model::solve_conditional(std::size_t coefficient, double* theta) {
  nestim_block exact{};
  nestim_block censored{};
  for (const Segment& segment : observations_.segments()) {
    if (segment.known != Known::exactly && segment.known != Known::above) return false;
    (segment.known == Known::exactly ? exact : censored) = {segment.count, segment.x,
                                                            segment.weights};
  }
  // In an identical model the coefficients are the distribution's parameters.
  const Distribution& distribution = problem_.distribution;
  const auto index = static_cast<std::uint32_t>(coefficient);
  return distribution.library->checked(
             distribution->conditional(index, &exact, &censored, theta)) == NESTIM_OK;
}

}  // namespace nestim
