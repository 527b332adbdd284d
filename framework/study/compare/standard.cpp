#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/study/compare/standard.hpp>
#include <nestim/support/labels.hpp>

namespace nestim {
namespace {

// Published optima have about seven digits.
constexpr double stated_share = 1e-6;

// A large constant in the objective must not make every point good enough, so the share is of the
// fall from the start if that is less. Zero has no digits: there the tolerance is absolute, unless
// all of the objective is small.
Goal goal_at(double value, const Attempt& reference) {
  constexpr double about_zero = 1e-10;
  constexpr double last_digits = 1e-12;
  const double fall = std::abs(reference.start_value - value);
  return {value, stated_share * std::fmin(std::abs(value), fall) +
                     about_zero * std::fmin(1.0, fall) + last_digits * std::abs(value)};
}

// One that is given with more digits is trusted with all but the last.
double doubt_of_stated(double value) {
  constexpr int digits_of_double = 15;
  int digits = 1;
  while (digits < digits_of_double && number_in(fmt::format("{:.{}g}", value, digits)) != value)
    ++digits;
  return std::min(stated_share, std::pow(10.0, 2 - digits)) * std::abs(value);
}

}  // namespace

Standard::Standard(const RunSpec& spec, const Attempt& reference, const Attempt* best)
    : is_stated_(!spec.stated.empty()), may_have_poles_(!spec.model->objective) {
  const auto& objective = spec.model->objective;
  if (is_stated_) {
    for (const double value : spec.stated) goals_.push_back(goal_at(value, reference));
    std::ranges::sort(goals_, {}, &Goal::value);
  } else if (!std::isnan(reference.exact_below)) {
    goals_ = {{reference.value, reference.exact_below - reference.value}};
    is_exact_fit_ = true;
    may_have_poles_ = false;
  } else if (const Goal zero = goal_at(0, reference);
             objective && objective->is_squares && reference.value <= zero.tolerance) {
    goals_ = {zero};
  } else if (best) {
    goals_ = {objective ? goal_at(best->floor, reference) : Goal{best->floor, best->tolerance}};
    goes_by_value_ = objective != nullptr;
  }
}

// How far a certified optimum may lie from a goal, and still be the same.
double Standard::slack_of(const Goal& goal, const Attempt& attempt) const {
  if (!goes_by_value_) return goal.tolerance;
  return goal.tolerance + attempt.tolerance + (is_stated_ ? doubt_of_stated(goal.value) : 0);
}

const Goal* Standard::reached_by(const Attempt& attempt) const {
  for (const Goal& goal : goals_)
    if ((goes_by_value_ && std::abs(attempt.value - goal.value) <= goal.tolerance) ||
        std::abs(attempt.floor - goal.value) <= slack_of(goal, attempt))
      return &goal;
  const Status status = attempt.diagnosis.status;
  const bool is_sound = is_optimum(status) || is_exact_fit_ ||
                        (is_stated_ && (!may_have_poles_ || status == Status::not_identified));
  return exists() && is_sound && attempt.value < goals_[0].value ? goals_.data() : nullptr;
}

const Goal& Standard::goal_of(const Attempt& attempt) const {
  if (const Goal* reached = reached_by(attempt)) return *reached;
  const Goal* next = goals_.data();
  for (const Goal& goal : goals_)
    if (goal.value < attempt.value) next = &goal;
  return *next;
}

bool Standard::is_undercut_by(const Attempt& attempt) const {
  return is_stated_ && attempt.value < goals_[0].value - slack_of(goals_[0], attempt);
}

}  // namespace nestim
