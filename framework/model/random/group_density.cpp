#include <algorithm>
#include <cmath>
#include <utility>

#include <nestim/model/random/group_density.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

double soft_plus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double soft_step(double x) { return 1 / (1 + std::exp(-x)); }

// An exponential tail, from where the density was evaluated.
void continue_straight(std::size_t effect, double excess, unsigned order, JointDensity& group) {
  const std::size_t own = group.first_z() + effect;
  group.value += excess * group.gradient[own];
  for (std::size_t a = 0; order > 0 && a < group.size; ++a)
    if (a != own) group.gradient[a] += excess * group.hessian[packed_at(a, own)];
}

}  // namespace

GroupDensity::GroupDensity(const Problem& problem, const Observations& observations,
                           const GroupedRows& grouped)
    : grouped_(grouped), observations_(observations), joint_(problem, observations, grouped) {}

void GroupDensity::set(const double* phi) {
  joint_.set(phi);
  batch_of_ranges_ = nullptr;
  effects_.clear();
  for (const RandomEnd& end : grouped_.ends) add_once(effects_, end.effect);
}

void GroupDensity::find_ranges(const GroupedRows::Batch& batch) {
  if (effects_.empty() || batch_of_ranges_ == &batch) return;
  batch_of_ranges_ = &batch;
  ranges_.resize(std::max(ranges_.size(), batch.groups * effects_.size()));
  gaps_.resize(std::max(gaps_.size(), batch.groups));
  for (std::size_t index = 0; index < effects_.size(); ++index)
    for (std::size_t side = 0; side < directions.size(); ++side) find_edges(batch, index, side);
}

// By Newton's method, whose first step is exact for an effect that is linear.
void GroupDensity::find_edges(const GroupedRows::Batch& batch, std::size_t index,
                              std::size_t side) {
  constexpr int most_steps = 200;  // far out on an exponential, each gains only a factor of e
  constexpr double near = 1e-6;    // two more steps reach the edge, as its derivatives must
  constexpr double reached = 8 * epsilon;
  constexpr double nowhere = 1e12;
  const std::size_t effect = effects_[index];
  const std::span gaps(gaps_.data(), batch.groups);
  std::vector<bool> was_near(gaps.size());
  for (std::size_t g = 0; g < gaps.size(); ++g) {
    gaps[g].z.assign(grouped_.effects, 0);
    gaps[g].is_wanted = true;
    range_of(g, index).edges[side].z = not_a_number;
  }
  for (int step = 0; step < most_steps && std::ranges::any_of(gaps, &JointDensity::is_wanted);
       ++step) {
    joint_.evaluate_nearest_gaps(batch, gaps, effect, directions[side]);
    for (std::size_t g = 0; g < gaps.size(); ++g) {
      JointDensity& gap = gaps[g];
      if (!gap.is_wanted) continue;
      const double move = -gap.value / gap.gradient[gap.first_z() + effect];
      const bool is_lost = !(std::abs(move) < nowhere);
      gap.z[effect] = is_lost ? 0 : gap.z[effect] + move;
      const double share = std::abs(move) / (1 + std::abs(gap.z[effect]));
      gap.is_wanted = !is_lost && !was_near[g] && share > reached;
      was_near[g] = share < near;
      if (!is_lost && !gap.is_wanted)
        take_edge(gap, effect, directions[side], range_of(g, index).edges[side]);
    }
  }
}

// The edge is where the gap is 0, which gives its derivatives implicitly.
void GroupDensity::take_edge(const JointDensity& gap, std::size_t effect, double direction,
                             Edge& edge) const {
  // Of the gap: six digits are left of it beside z, and three beside the values.
  constexpr double least_share = 1e-10;
  constexpr double least_roundings = 1e3;
  const std::size_t own = gap.first_z() + effect;
  const double slope = gap.gradient[own];
  const nestim_sample& values = observations_.summary();
  const double origin = grouped_.rows.origin;
  const double largest = std::max(origin - values.min, values.max - origin);
  edge.z = gap.z[effect];
  edge.deepest = -std::log(least_share * (1 + std::abs(edge.z)) +
                           least_roundings * epsilon * std::abs(largest / slope));

  JointDensity& passed = edge.passed;
  passed.size = gap.size;
  passed.gradient.resize(gap.size);
  passed.hessian.assign(gap.hessian.size(), 0);
  const auto drift = [&](std::size_t a) { return -gap.gradient[a] / slope; };
  const auto bend = [&](std::size_t a, std::size_t b) { return gap.hessian[packed_at(a, b)]; };
  for (std::size_t a = 0; a < gap.size; ++a) {
    passed.gradient[a] = -direction * drift(a);
    for (std::size_t b = 0; a < gap.first_z() && b <= a; ++b)
      passed.hessian[packed_at(a, b)] =
          direction / slope *
          (bend(a, b) + bend(a, own) * drift(b) + bend(b, own) * drift(a) +
           bend(own, own) * drift(a) * drift(b));
  }
}

double GroupDensity::deviate(const Range& range, double t) {
  double z = t;
  for (std::size_t side = 0; side < directions.size(); ++side)
    if (const double edge = range.edges[side].z; !std::isnan(edge))
      z -= directions[side] * soft_plus(directions[side] * (t - edge));
  return z;
}

void GroupDensity::start(const GroupedRows::Batch& batch, std::span<JointDensity> groups) {
  find_ranges(batch);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    groups[g].z.assign(grouped_.effects, 0);
    for (std::size_t index = 0; index < effects_.size(); ++index) {
      const auto& [lower, upper] = range_of(g, index).edges;
      groups[g].z[effects_[index]] = std::fmin(std::fmax(0.0, lower.z), upper.z);
    }
  }
}

void GroupDensity::to_deviates(const GroupedRows::Batch& batch, std::size_t group,
                               std::span<double> point, std::span<double> steps) {
  find_ranges(batch);
  for (std::size_t index = 0; index < effects_.size(); ++index) {
    const Range& range = range_of(group, index);
    double& t = point[effects_[index]];
    double slope = 1;
    for (std::size_t side = 0; side < directions.size(); ++side)
      if (const double edge = range.edges[side].z; !std::isnan(edge))
        slope -= soft_step(directions[side] * (t - edge));
    for (double& step : steps.subspan(effects_[index] * point.size(), point.size())) step *= slope;
    t = deviate(range, t);
  }
}

void GroupDensity::evaluate(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                            JointEvaluator::In in, unsigned order) {
  if (effects_.empty()) return joint_.evaluate(batch, groups, in, order);
  find_ranges(batch);
  unsigned needed = order;
  for (std::size_t at = 0; at < groups.size() * effects_.size(); ++at) {
    Range& range = ranges_[at];
    JointDensity& group = groups[at / effects_.size()];
    double& z = group.z[effects_[at % effects_.size()]];
    const auto& [lower, upper] = range.edges;
    range.t = z;
    const double kept = std::fmin(std::fmax(z, lower.z - lower.deepest), upper.z + upper.deepest);
    range.excess = z - kept;
    z = deviate(range, kept);
    if (range.excess != 0 && group.is_wanted) needed = std::min(order + 1, 2U);
  }
  joint_.evaluate(batch, groups, in, needed);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    JointDensity& group = groups[g];
    group.noise = 0;
    for (std::size_t index = 0; index < effects_.size(); ++index) {
      group.z[effects_[index]] = range_of(g, index).t;
      if (group.is_wanted) change_variable(range_of(g, index), effects_[index], needed, group);
    }
    for (std::size_t index = 0; group.is_wanted && index < effects_.size(); ++index)
      if (const double excess = range_of(g, index).excess; excess != 0)
        continue_straight(effects_[index], excess, order, group);
  }
}

// From z to t. With d for how far t has passed an edge, the log of the Jacobian is minus the sum of
// softplus(d), and between two edges it has log(1 - exp(the sum of d)) as well.
void GroupDensity::change_variable(const Range& range, std::size_t effect, unsigned order,
                                   JointDensity& group) {
  const std::size_t own = group.first_z() + effect;
  const double overlap = range.edges[0].z - range.edges[1].z;  // NaN unless there are both
  const double pull = std::isnan(overlap) ? 0 : -1 / std::expm1(-overlap);
  if (!std::isnan(overlap)) group.value += std::log(-std::expm1(overlap));
  slopes_.assign(group.size, 0);  // of z
  mixed_.assign(group.size, 0);   // of the log of the Jacobian
  slopes_[own] = 1;
  for (std::size_t side = 0; side < directions.size(); ++side) {
    const Edge& edge = range.edges[side];
    if (std::isnan(edge.z)) continue;
    const double passed = directions[side] * (range.t - range.excess - edge.z);
    group.value -= soft_plus(passed);
    if (order == 0) continue;
    const double step = soft_step(passed);
    const double* const slopes = &edge.passed.gradient[edge.passed.size - group.size];
    for (std::size_t a = 0; a < group.size; ++a) {
      slopes_[a] -= directions[side] * step * slopes[a];
      mixed_[a] += (pull - step) * slopes[a];
    }
  }
  if (order == 0) return;

  const double slope_in_z = std::exchange(group.gradient[own], 0);
  for (std::size_t a = 0; a < group.size; ++a)
    group.gradient[a] += slope_in_z * slopes_[a] + mixed_[a];
  if (order < 2) return;
  for (std::size_t a = 0; a < group.size; ++a)
    mixed_[a] = std::exchange(group.hessian[packed_at(a, own)], 0);
  const double bend_in_z = std::exchange(mixed_[own], 0);
  group.noise += epsilon * std::abs(bend_in_z);
  for (std::size_t a = 0, at = 0; a < group.size; ++a)
    for (std::size_t b = 0; b <= a; ++b, ++at)
      group.hessian[at] +=
          mixed_[a] * slopes_[b] + (mixed_[b] + bend_in_z * slopes_[b]) * slopes_[a];
  add_bends(range, slope_in_z, group);
}

// The part of the Hessian that comes from the curvature of z and of the Jacobian.
void GroupDensity::add_bends(const Range& range, double slope_in_z, JointDensity& group) {
  const double overlap = range.edges[0].z - range.edges[1].z;
  const double pull = std::isnan(overlap) ? 0 : -1 / std::expm1(-overlap);
  const auto add_square = [&](double factor, const double* slopes) {
    for (std::size_t a = 0, at = 0; a < group.size; ++a)
      for (std::size_t b = 0; b <= a; ++b, ++at)
        group.hessian[at] += factor * slopes[a] * slopes[b];
  };
  mixed_.assign(group.size, 0);  // the slopes of the overlap
  for (std::size_t side = 0; side < directions.size(); ++side) {
    const Edge& edge = range.edges[side];
    if (std::isnan(edge.z)) continue;
    const double passed = directions[side] * (range.t - range.excess - edge.z);
    const double weight = -(1 + directions[side] * slope_in_z) * soft_step(passed);
    const double* const slopes = &edge.passed.gradient[edge.passed.size - group.size];
    add_square(weight * soft_step(-passed), slopes);
    for (std::size_t a = 0; a < group.size; ++a) mixed_[a] += slopes[a];
    for (std::size_t at = 0; edge.passed.size == group.size && at < group.hessian.size(); ++at)
      group.hessian[at] += (weight + pull) * edge.passed.hessian[at];
  }
  if (pull != 0) add_square(pull * (1 - pull), mixed_.data());
}

}  // namespace nestim
