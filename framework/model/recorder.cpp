#include <algorithm>
#include <cmath>
#include <functional>

#include <nestim/model/recorder.hpp>
#include <nestim/support/kaplan_meier.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

bool is_measured(Interval ends) { return std::isfinite(ends.lower) && std::isfinite(ends.upper); }

}  // namespace

void CensoringLimits::estimate(std::span<const Unit> units) {
  limits_.clear();
  for (const Unit& unit : units)
    if (unit.censored) limits_.push_back(unit.value);
  sort_distinct(limits_);

  // A unit that is observed at a limit is no longer at risk of it.
  std::vector<double> censored(limits_.size());
  std::vector<double> observed(limits_.size() + 1);
  double total = 0;
  units_.clear();
  for (const Unit& unit : units) {
    const auto first =
        static_cast<std::size_t>(std::ranges::lower_bound(limits_, unit.value) - limits_.begin());
    units_.push_back({first, unit.censored});
    (unit.censored ? censored : observed)[first] += unit.weight;
    total += unit.weight;
  }
  // The roles are reversed: the event is that a unit meets its limit.
  KaplanMeier estimate(total);
  reaching_.assign(1, 1);
  for (std::size_t i = 0; i < limits_.size(); ++i) {
    estimate.censor(observed[i]);
    estimate.fail(censored[i]);
    reaching_.push_back(estimate.survival());
  }
}

double CensoringLimits::draw(std::size_t unit, RandomStream& random) const {
  auto [index, is_certain] = units_[unit];
  if (!is_certain && index < limits_.size()) {
    const auto beyond = std::span(reaching_).subspan(index + 1);
    const double level = random.uniform() * reaching_[index];
    index += std::ranges::lower_bound(beyond, level, std::greater()) - beyond.begin();
  }
  if (index >= limits_.size()) return infinity;
  return limits_[index];
}

void Recorder::bind(const Sample& design) {
  design_ = &design;
  if (design.upper.empty()) return;
  measured_.clear();
  for (std::size_t unit = 0; unit < design.size(); ++unit)
    if (is_measured(ends_of(unit))) measured_.push_back(unit);
  estimate_limits();
  find_schedule();
}

void Recorder::estimate_limits() {
  std::vector<CensoringLimits::Unit> right;
  std::vector<CensoringLimits::Unit> left;
  for (std::size_t unit = 0; unit < design_->size(); ++unit) {
    Interval ends = ends_of(unit);
    if (resolution_ > 0 && is_measured(ends))
      ends.lower = ends.upper = (ends.lower + ends.upper) / 2;
    const bool above = ends.upper == infinity;
    const bool below = ends.lower == -infinity;
    // A count that was seen lies above its left limit.
    if (is_discrete_ && ends.lower == ends.upper) --ends.lower;
    right.push_back(
        {(above ? ends.lower : ends.upper) - entry_of(unit), above, design_->count(unit)});
    left.push_back({below ? -ends.upper : -ends.lower, below, design_->count(unit)});
  }
  right_.estimate(right);
  left_.estimate(left);
}

// Units share their inspections if no unit's interval spans the end of another's.
void Recorder::find_schedule() {
  schedule_.clear();
  for (std::size_t unit = 0; unit < design_->size(); ++unit) {
    const Interval ends = ends_of(unit);
    for (const double end : {ends.lower, ends.upper})
      if (ends.lower < ends.upper && std::isfinite(end)) schedule_.push_back(end);
  }
  sort_distinct(schedule_);
  const auto spans_an_end = [&](std::size_t unit) {
    const auto next = std::ranges::upper_bound(schedule_, ends_of(unit).lower);
    return next != schedule_.end() && *next < ends_of(unit).upper;
  };
  if (std::ranges::any_of(measured_, spans_an_end)) schedule_.clear();
}

Interval Recorder::rounded(double value) const {
  const double nearest = std::nearbyint(value / resolution_) * resolution_;
  return {nearest - resolution_ / 2, nearest + resolution_ / 2};
}

Interval Recorder::measured_like(std::size_t unit, double value) const {
  if (resolution_ > 0) return rounded(value);
  const Interval own = ends_of(unit);
  if (own.lower == own.upper) return {value, value};
  if (!schedule_.empty()) {
    const auto next = std::ranges::lower_bound(schedule_, value);
    return {next == schedule_.begin() ? -infinity : next[-1],
            next == schedule_.end() ? +infinity : *next};
  }
  // The unit's two inspections, continued at the same spacing.
  const double spacing = own.upper - own.lower;
  const double shift = (std::ceil((value - own.lower) / spacing) - 1) * spacing;
  return {own.lower + shift, own.upper + shift};
}

Interval Recorder::record(std::size_t unit, double value, RandomStream& random) const {
  if (design_->upper.empty()) return rounded(value);
  const Interval own = ends_of(unit);
  if (measured_.empty()) {
    // Each unit was inspected just once.
    const double time = own.upper == infinity ? own.lower : own.upper;
    return value > time ? Interval{time, infinity} : Interval{-infinity, time};
  }
  const Interval limits{-left_.draw(unit, random), entry_of(unit) + right_.draw(unit, random)};
  if (value > limits.upper) return {limits.upper, infinity};
  if (value <= limits.lower) return {-infinity, limits.lower};
  const std::size_t like = is_measured(own) ? unit : measured_[random.below(measured_.size())];
  const Interval ends = measured_like(like, value);
  return {std::max(ends.lower, limits.lower), std::min(ends.upper, limits.upper)};
}

}  // namespace nestim
