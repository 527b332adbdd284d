#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/model/model.hpp>
#include <nestim/model/problem/refusal.hpp>

namespace nestim {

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
  for (std::size_t coefficient = 0; coefficient < size(); ++coefficient)
    if (!parameter(coefficient).fixed) free_.push_back(coefficient);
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
  if (squares_ || !problem_.is_positive()) return std::nullopt;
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
    std::array<double, 3> terms{};
    if (!prior->distribution.log_pdf_in_x(x, prior->parameters.data(), terms)) return false;
    total.value -= terms[0];
    if (order_of(total) > 0) total.gradient[coefficient] -= terms[1];
    if (order_of(total) > 1) total.hessian[coefficient * (size() + 1)] -= terms[2];
  }
  return std::isfinite(total.value);
}

// The penalty counts once for each distinct set of the coefficients that it depends on.
bool Model::add_penalty(const double* theta, nestim_evaluation& total) {
  const Distribution& distribution = problem_.distribution;
  if (!distribution.has_penalty()) return true;
  const std::size_t count = problem_.arguments.size();
  for (auto cell = layout_.cells.begin(); cell != layout_.cells.end(); ++cell) {
    const auto is_same = [&](const std::vector<std::size_t>& other) {
      for (std::size_t k = 0; k < count; ++k) {
        const std::size_t parameter = problem_.arguments[k].parameter;
        if (distribution.is_penalised(k) && other[parameter] != (*cell)[parameter]) return false;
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
  if (!distribution.penalty(values.data(), terms.data())) return false;
  total.value -= terms[0];
  for (std::size_t k = 0; order_of(total) > 0 && k < count; ++k) {
    if (!distribution.is_penalised(k)) continue;
    total.gradient[at[k]] -= terms[1 + k];
    for (std::size_t l = 0; order_of(total) > 1 && l < count; ++l)
      if (distribution.is_penalised(l))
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
  return problem_.distribution.conditional(coefficient, exact, censored, theta);
}

}  // namespace nestim
