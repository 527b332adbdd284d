#include <algorithm>
#include <cmath>

#include <nestim/model/random/group_modes.hpp>

namespace nestim {

// The columns of C are made orthonormal under the curvature, one after the other.
bool invert_curvature(const JointDensity& group, double damping, std::vector<double>& inverse) {
  const std::size_t size = group.z.size();
  const std::size_t first = group.first_z();
  const auto curvature = [&](std::size_t i, std::size_t j) {
    return (i == j ? damping : 0) - group.hessian[packed_at(first + i, first + j)];
  };
  inverse.assign(size * size, 0);
  for (std::size_t j = 0; j < size; ++j) {
    double pivot = curvature(j, j);
    inverse[j * size + j] = 1;
    for (std::size_t k = 0; k < j; ++k) {
      double along = 0;
      for (std::size_t i = 0; i <= k; ++i) along += inverse[i * size + k] * curvature(i, j);
      for (std::size_t i = 0; i <= k; ++i) inverse[i * size + j] -= along * inverse[i * size + k];
      pivot -= along * along;
    }
    if (!(pivot > 0 && pivot < infinity)) return false;
    const double factor = 1 / std::sqrt(pivot);
    for (std::size_t i = 0; i <= j; ++i) inverse[i * size + j] *= factor;
  }
  return true;
}

bool ModeSearch::run(GroupDensity& density, const GroupedRows::Batch& batch,
                     std::span<JointDensity> groups) {
  constexpr int most_steps = 200;  // far out on an exponential, each gains only a factor of e
  if (climbs_.size() < groups.size()) climbs_.resize(groups.size());
  auto missing = std::ranges::count(groups, true, &JointDensity::is_wanted);
  for (Climb& climb : std::span(climbs_).first(groups.size())) {
    climb.value = -infinity;
    climb.decrement = infinity;
    climb.share = 0;
    climb.reach = infinity;
    climb.failures = 0;
    climb.has_found = false;
  }
  for (int step = 0; step < most_steps && std::ranges::any_of(groups, &JointDensity::is_wanted);
       ++step) {
    density.evaluate(batch, groups, JointEvaluator::In::z_alone, 2);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (!groups[g].is_wanted) continue;
      if (!advance(groups[g], climbs_[g])) {
        groups[g].is_wanted = false;
      } else if (!groups[g].is_wanted) {
        climbs_[g].has_found = true;
        --missing;
      }
    }
  }
  return missing == 0;
}

bool ModeSearch::advance(JointDensity& group, Climb& climb) {
  constexpr double converged = 1e-13;  // one more step leaves an error of about this, in sds
  constexpr double near = 1e-6;        // where rounding may hide a gain, and steps need no check
  constexpr int most_failures = 23;    // which leave 1e-12 of a step
  constexpr double growth = 3;
  constexpr double backtrack = 0.3;

  const auto longest = [](const std::vector<double>& moves) {
    return std::abs(std::ranges::max(moves, {}, [](double move) { return std::abs(move); }));
  };
  const double before = climb.decrement;
  // Where the density is all but straight, Newton's step says nothing of the distance to go.
  const double reach =
      climb.failures > 0 ? climb.share * longest(climb.step) : growth * climb.reach;
  if (std::isfinite(group.value) && (group.value > climb.value || before < near) &&
      find_step(group, climb)) {
    climb.from = group.z;
    climb.value = group.value;
    // A step is at most a few sds of the prior long, or doubles the way so far.
    climb.reach = reach;
    climb.failures = 0;
    climb.share =
        std::fmin(1, std::min(reach, std::max(3.0, longest(group.z))) / longest(climb.step));
    group.is_wanted = climb.decrement > converged && !(before < near && climb.decrement >= before);
  } else {
    climb.share *= backtrack;
    if (climb.share == 0 || ++climb.failures > most_failures) return false;
  }
  for (std::size_t j = 0; j < group.z.size(); ++j)
    group.z[j] = climb.from[j] + climb.share * climb.step[j];
  return true;
}

// Where the density is not concave, the least damping that makes it so is doubled.
bool ModeSearch::find_step(const JointDensity& group, Climb& climb) {
  const auto is_finite = [](double x) { return std::isfinite(x); };
  if (!std::ranges::all_of(group.gradient, is_finite)) return false;
  double damping = 0;
  while (!invert_curvature(group, damping, inverse_)) {
    damping = std::max(1.0, 2 * damping);
    if (!std::isfinite(damping) || !std::ranges::all_of(group.hessian, is_finite)) return false;
  }
  if (damping > 0) invert_curvature(group, 2 * damping, inverse_);

  const std::size_t size = group.z.size();
  climb.step.assign(size, 0);
  climb.decrement = 0;
  for (std::size_t j = 0; j < size; ++j) {
    double along = 0;
    for (std::size_t i = 0; i <= j; ++i) along += inverse_[i * size + j] * group.gradient[i];
    for (std::size_t i = 0; i <= j; ++i) climb.step[i] += along * inverse_[i * size + j];
    climb.decrement += along * along;
  }
  // That is no mode, however small its slope.
  if (damping > 0) climb.decrement = infinity;
  return true;
}

}  // namespace nestim
