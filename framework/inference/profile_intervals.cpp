#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/inference/profile_intervals.hpp>
#include <nestim/inference/quantity_profile.hpp>
#include <nestim/support/names.hpp>

namespace nestim {

namespace {

using Kind = Crossing::Kind;

constexpr std::size_t many_coefficients = 40;

}  // namespace

ProfileIntervals::ProfileIntervals(Solver& solver, const Rule& rule)
    : region_(solver), rule_(rule) {
  if (region_.has_corner() && corner_is_inside())
    region_.landscape().point().save(corner_.emplace());
  region_.go_to_optimum();
  if (!corner_ && solver.verdict().status == Status::converged &&
      region_.landscape().model().free().size() >= many_coefficients)
    wide_.emplace(region_);
}

bool ProfileIntervals::corner_is_inside() {
  region_.go_to_corner();
  Chain& chain = region_.landscape().best();
  const Local* local = chain.minimize(1e-3) ? chain.evaluate(0) : nullptr;
  return local && region_.rise(local->value) < rule_.rise();
}

template <class Walker>
void ProfileIntervals::write_ends(Walker& profile, Estimate& estimate) {
  for (const double side : {-1.0, 1.0}) {
    region_.go_to_optimum();
    End end = profile.end(side, rule_).value_or(End{Kind::broken, estimate.estimate});
    if (corner_ && end.kind == Kind::found) {
      region_.landscape().point().restore(*corner_);
      const std::optional<End> other = profile.end(side, rule_);
      if (other && side * other->value > side * end.value) end = *other;
    }
    const char* const which = side < 0 ? "lower" : "upper";
    if (end.kind == Kind::pole) {
      // A shift that meets the least value has simply come to the edge of its domain.
      if (std::abs(end.value - profile.edge(side)) > 1e-9 * std::abs(end.value - estimate.estimate))
        into_pole_.push_back(fmt::format("the {} end of {}", which, estimate.name));
      end.value = profile.edge(side);
    } else if (end.kind == Kind::broken) {
      broken_.push_back(
          fmt::format("the {} end of {} (beyond {:.6g})", which, estimate.name, end.value));
      end.value = not_a_number;
    }
    (side < 0 ? estimate.lower : estimate.upper) = end.value;
  }
}

void ProfileIntervals::write(std::size_t coefficient, Estimate& estimate) {
  if (const auto ends = wide_ ? wide_->interval(coefficient, rule_) : std::nullopt) {
    estimate.lower = ends->lower;
    estimate.upper = ends->upper;
    return;
  }
  CoefficientProfile profile(region_, coefficient);
  write_ends(profile, estimate);
}

void ProfileIntervals::write(Quantity& quantity, Marginal& marginal,
                             std::span<const double> estimates, Estimate& estimate) {
  QuantityProfile profile(region_, quantity, marginal, estimates, estimate);
  write_ends(profile, estimate);
}

std::string ProfileIntervals::remarks() {
  std::string text;
  if (!into_pole_.empty())
    text += fmt::format(" The profile meets the pole at the least value before {}, left open.",
                        list_in_words(into_pole_));
  if (!broken_.empty())
    text += fmt::format(" The profile could not be followed to {}.", list_in_words(broken_));
  if (const auto& better = region_.better()) {
    const Model& model = region_.landscape().model();
    std::vector<std::string> values;
    for (const std::size_t i : model.free())
      values.push_back(fmt::format("{} = {:.6g}", model.name(i), better->coefficients[i]));
    text += fmt::format(
        " This optimum is only local, and so are the intervals: a profile found the criterion "
        "better by {:.3g} at {}. Try those values as `start`.",
        -better->rise, list_in_words(values));
  }
  return text;
}

}  // namespace nestim
