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
      boundary_(problem, observations_) {
  if (problem.is_least_squares) {
    least_squares_.emplace(problem, observations_);
  } else {
    density_.emplace(problem, observations_);
  }
  for (std::size_t coefficient = 0; coefficient < likelihood().size(); ++coefficient)
    if (!parameter(coefficient).fixed) free_.push_back(coefficient);
  std::ranges::stable_partition(free_,
                                [&](std::size_t i) { return parameter(i).factor.has_value(); });
  if (layout_.banded > 0 && !least_squares_)
    std::ranges::sort(free_, {}, [&](std::size_t i) { return layout_.places[i]; });
}

std::optional<std::string> Model::bind(const Sample& sample, std::size_t known) {
  sample_ = &sample;
  const bool is_plain = sample.upper.empty() && sample.counts.empty() && sample.sigma.empty() &&
                        std::ranges::all_of(sample.predictor_sigmas, std::ranges::empty) &&
                        problem_.window.is_everything();
  if (!is_plain)
    if (auto fault = fault_in_rows(problem_, sample)) return fault;

  observations_.bind(sample);
  if (!std::isfinite(observations_.summary().sd + observations_.summary().mean))
    return fault_in_rows(problem_, sample).value_or("The values are too large to compute with.");
  if (auto fault = boundary_.bind(sample)) return fault;
  if (auto fault = too_little_information(estimated_count() - known)) return fault;
  likelihood().bind();
  is_density_bound_ = !least_squares_;
  return std::nullopt;
}

Density& Model::density() {
  if (!density_) density_.emplace(problem_, observations_);
  if (!std::exchange(is_density_bound_, true)) density_->bind();
  return *density_;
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
  if (!least_squares_ && one_kind && unknowns > 1 && observations_.summary().sd == 0)
    return "The data are constant, so they say nothing of the spread.";
  return std::nullopt;
}

}  // namespace nestim
