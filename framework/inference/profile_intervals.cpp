#include <algorithm>
#include <cmath>
#include <utility>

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
    : region_(solver), rule_(rule), other_starts_(solver.other_starts()) {
  Landscape& landscape = region_.landscape();
  if (region_.has_corner() && corner_is_inside()) landscape.point().save(rivals_.emplace_back());
  for (const Point::Saved& start : other_starts_) {
    landscape.point().restore(start);
    const Local* local = landscape.stages().evaluate(0);
    if (local && region_.rise(local->value) < rule.rise()) rivals_.push_back(start);
  }
  region_.go_to_optimum();
  if (!rivals_.empty() || solver.verdict().status != Status::converged ||
      landscape.model().free().size() < many_coefficients)
    return;
  const Local* local = landscape.stages().evaluate(with_hessian);
  if (!local || factor_.emplace(*local).empty()) return;
  wide_.emplace(region_, *factor_);
  if (landscape.strategy().estimators[0].is(NESTIM_IS_LIKELIHOOD))
    levels_.emplace(region_, *factor_);
}

Rule ProfileIntervals::rule_for(std::size_t coefficient) {
  const Model& model = region_.landscape().model();
  const bool is_sharp = model.problem().distribution.end(Side::lower).is_mode &&
                        model.parameter(coefficient).role == NESTIM_SHIFT &&
                        region_.is_at_edge(coefficient);
  if (!is_sharp) return rule_;
  const bool has_free_scale = !model.problem().parameters.back().fixed;
  return rule_.at_sharp_edge(has_free_scale ? model.observations().units().exact : 0);
}

bool ProfileIntervals::corner_is_inside() {
  region_.go_to_corner();
  // Left free, the shifts would mostly climb back to the optimum.
  const Pin pin(region_.landscape().point(), region_.shifts());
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
    for (const Point::Saved& rival : rivals_) extend(profile, rival, side, end);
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

// The search inside a profile is local, so just past each end it is begun again from other starts.
void ProfileIntervals::probe(CoefficientProfile& profile, double estimate, Ends& ends) {
  Point& point = region_.landscape().point();
  Point::Saved beyond;
  for (const double side : {-1.0, 1.0}) {
    End& end = ends[side < 0 ? 0 : 1];
    for (const Point::Saved& start : other_starts_) {
      if (end.kind != Kind::found) break;
      point.restore(start);
      profile.move_beyond(end.value, estimate);
      point.save(beyond);
      extend(profile, beyond, side, end);
    }
  }
}

// Another walk that has ended beyond this one's end shows a
// second branch, which is followed too.
template <class Walker>
void ProfileIntervals::write_ends(Walker& profile, Ends ends, Estimate& estimate) {
  for (const double side : {-1.0, 1.0}) {
    End& end = ends[side < 0 ? 0 : 1];
    const std::size_t known = reached_.size();  // extending adds more
    for (std::size_t i = 0; i < known; ++i) {
      // A walk's last station may lie a few per cent past its end.
      const double value = profile.value_at(reached_[i]);
      if (!(side * (value - end.value) > 0.03 * std::abs(end.value - estimate.estimate))) continue;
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
  // Those that levels share come first, and show how far the levels may trust a quadratic.
  std::vector<std::size_t> order(coefficients.begin(), coefficients.end());
  const auto is_shared = [&](std::size_t coefficient) { return !levels_->serves(coefficient); };
  if (levels_) std::ranges::stable_partition(order, is_shared);
  for (const std::size_t coefficient : order) {
    Estimate& estimate = parameters[coefficient];
    std::optional<Interval> ends = levels_ ? levels_->interval(coefficient, rule_) : std::nullopt;
    if (!ends && wide_) ends = wide_->interval(coefficient, rule_);
    if (levels_ && is_shared(coefficient)) levels_->note_shared(coefficient, ends);
    if (ends) {
      estimate.lower = ends->lower;
      estimate.upper = ends->upper;
      continue;
    }
    const Rule usual = std::exchange(rule_, rule_for(coefficient));
    CoefficientProfile profile(region_, coefficient);
    found.emplace_back(coefficient, find_ends(profile, estimate.estimate));
    probe(profile, estimate.estimate, found.back().second);
    rule_ = usual;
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
