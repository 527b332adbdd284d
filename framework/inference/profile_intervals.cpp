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
ProfileIntervals::Ends ProfileIntervals::find_ends(Walker& profile, double estimate) {
  Ends ends;
  for (const double side : {-1.0, 1.0}) {
    region_.go_to_optimum();
    End& end = ends[side < 0 ? 0 : 1] =
        profile.end(side, rule_).value_or(End{Kind::broken, estimate});
    if (!wide_ && end.kind != Kind::broken)
      region_.landscape().point().save(reached_.emplace_back());
    if (corner_) extend(profile, *corner_, side, end);
  }
  return ends;
}

template <class Walker>
void ProfileIntervals::extend(Walker& profile, const Point::Saved& from, double side, End& end) {
  if (end.kind == Kind::open || end.kind == Kind::pole) return;
  region_.landscape().point().restore(from);
  const std::optional<End> other = profile.end(side, rule_);
  if (!other || !(side * other->value > side * end.value)) return;
  end = *other;
  if (end.kind != Kind::broken) region_.landscape().point().save(reached_.emplace_back());
}

// The search inside a profile is local. Another walk that has ended beyond this one's end shows a
// second branch, which is followed too.
template <class Walker>
void ProfileIntervals::write_ends(Walker& profile, Ends ends, Estimate& estimate) {
  for (const double side : {-1.0, 1.0}) {
    End& end = ends[side < 0 ? 0 : 1];
    const std::size_t known = reached_.size();  // extending adds more
    for (std::size_t i = 0; i < known; ++i) {
      const double value = profile.value_at(reached_[i]);
      if (!(side * (value - end.value) > 0.01 * std::abs(end.value - estimate.estimate))) continue;
      if (end.kind == Kind::found) end.value = value;
      extend(profile, reached_[i], side, end);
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

void ProfileIntervals::write(std::span<const std::size_t> coefficients,
                             std::span<Estimate> parameters) {
  std::vector<std::pair<std::size_t, Ends>> found;
  for (const std::size_t coefficient : coefficients) {
    Estimate& estimate = parameters[coefficient];
    if (const auto ends = wide_ ? wide_->interval(coefficient, rule_) : std::nullopt) {
      estimate.lower = ends->lower;
      estimate.upper = ends->upper;
      continue;
    }
    CoefficientProfile profile(region_, coefficient);
    found.emplace_back(coefficient, find_ends(profile, estimate.estimate));
  }
  for (const auto& [coefficient, ends] : found) {
    CoefficientProfile profile(region_, coefficient);
    write_ends(profile, ends, parameters[coefficient]);
  }
}

void ProfileIntervals::write(Quantity& quantity, Marginal& marginal,
                             std::span<const double> estimates, Estimate& estimate) {
  QuantityProfile profile(region_, quantity, marginal, estimates, estimate);
  // Quantities are kept apart, so that none changes another's interval.
  const std::size_t shared = reached_.size();
  write_ends(profile, find_ends(profile, estimate.estimate), estimate);
  reached_.resize(shared);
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
