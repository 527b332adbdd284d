#include <algorithm>
#include <cmath>
#include <functional>

#include <nestim/model/random/integrator.hpp>

namespace nestim {

void QuadratureSum::clear(std::size_t size, unsigned order) {
  value = rounding = defect = narrowing = 0;
  others = {};
  for (auto* each : {&gradient, &squared_slopes, &curvatures})
    each->assign(order > 0 ? size : 0, 0);
  hessian.assign(order > 1 ? size * size : 0, 0);
}

void QuadratureSum::add(const QuadratureSum& other) {
  const auto add_to = [](std::vector<double>& sums, const std::vector<double>& terms) {
    std::ranges::transform(sums, terms, sums.begin(), std::plus());
  };
  value += other.value;
  rounding += other.rounding;
  defect += other.defect;
  narrowing += other.narrowing;
  others.log_mass += other.others.log_mass;
  others.gain += other.others.gain;
  others.hold_heaviest |= other.others.hold_heaviest;
  add_to(gradient, other.gradient);
  add_to(hessian, other.hessian);
  add_to(squared_slopes, other.squared_slopes);
  add_to(curvatures, other.curvatures);
}

BatchIntegrator::BatchIntegrator(const Problem& problem, const Observations& observations,
                                 const GroupedRows& grouped)
    : grouped_(grouped),
      evaluator_(problem, observations, grouped),
      survey_(problem, evaluator_, search_) {}

void BatchIntegrator::Moments::clear_sums() {
  mass = noise = 0;
  for (auto* each : {&slope, &second, &turn}) std::ranges::fill(*each, 0);
}

std::span<JointDensity> BatchIntegrator::groups_of(const GroupedRows::Batch& batch) {
  groups_.resize(std::max(groups_.size(), batch.groups));
  moments_.resize(groups_.size());
  for (std::size_t g = 0; g < batch.groups; ++g) groups_[g].is_wanted = true;
  return {groups_.data(), batch.groups};
}

std::span<JointDensity> BatchIntegrator::take(const GroupedRows::Batch& batch,
                                              const std::vector<double>& modes) {
  const std::span groups = groups_of(batch);
  for (std::size_t g = 0; g < batch.groups; ++g) {
    const double* const mode = &modes[(batch.first_group + g) * grouped_.effects];
    groups[g].z.assign(mode, mode + grouped_.effects);
  }
  return groups;
}

void BatchIntegrator::give(const GroupedRows::Batch& batch, std::vector<double>& modes) const {
  double* mode = &modes[batch.first_group * grouped_.effects];
  for (std::size_t g = 0; g < batch.groups; ++g) mode = std::ranges::copy(groups_[g].z, mode).out;
}

// No climb starts from 0 if the rows are impossible there, and a survey then looks further.
bool BatchIntegrator::find_modes(const GroupedRows::Batch& batch, std::size_t probes,
                                 std::vector<double>& modes) {
  const std::span groups = groups_of(batch);
  evaluator_.start(batch, groups);
  if ((probes > 0 || !search_.run(evaluator_, batch, groups)) &&
      !survey_.run(batch, groups, std::max(probes, GroupRule::least_probes)))
    return false;
  give(batch, modes);
  return true;
}

bool BatchIntegrator::follow_modes(const GroupedRows::Batch& batch, std::vector<double>& modes) {
  if (!search_.run(evaluator_, batch, take(batch, modes))) return false;
  give(batch, modes);
  return true;
}

bool BatchIntegrator::add_other_modes(const GroupedRows::Batch& batch, std::size_t probes,
                                      OtherModes& others) {
  if (!survey_.run(batch, groups_of(batch), probes)) return false;
  for (std::size_t g = 0; g < batch.groups; ++g) {
    const std::vector<GroupMode>& modes = survey_.modes(g);
    double share = 0;
    for (const GroupMode& mode : std::span(modes).subspan(1))
      share += std::exp(mode.log_mass - modes.front().log_mass);
    others.log_mass += modes.front().log_mass + std::log1p(share);
    others.gain += std::log1p(share);
    others.hold_heaviest |= !modes.front().is_first;
  }
  return true;
}

bool BatchIntegrator::write_spreads(const GroupedRows::Batch& batch, std::vector<double>& modes,
                                    std::vector<double>& spreads) {
  if (!centre(batch, take(batch, modes), 0)) return false;
  for (std::size_t g = 0; g < batch.groups; ++g) {
    evaluator_.to_deviates(batch, g, groups_[g].z, moments_[g].spread);
    spreads.insert(spreads.end(), moments_[g].spread.begin(), moments_[g].spread.end());
  }
  give(batch, modes);
  return true;
}

bool BatchIntegrator::centre(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                             unsigned order) {
  using enum JointEvaluator::In;
  const std::size_t effects = grouped_.effects;
  evaluator_.evaluate(batch, groups, order == 0 ? z_alone : everything, 2);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const JointDensity& group = groups[g];
    Moments& own = moments_[g];
    if (!std::isfinite(group.value) || !invert_curvature(group, 0, own.spread)) return false;
    own.peak = group.value;
    own.mass = own.noise = 0;
    if (order == 0) continue;
    own.slope_at_mode = group.gradient;
    own.slope.assign(group.size, 0);
    own.second.assign(order > 1 ? group.hessian.size() : 0, 0);
    own.turn.assign(effects * effects, 0);
    const std::size_t first_z = group.first_z();
    own.drift.assign(first_z * effects, 0);
    for (std::size_t at = 0; at < own.drift.size(); ++at) {
      const std::size_t variable = at / effects;
      const std::size_t j = at % effects;
      double along = 0;
      for (std::size_t i = 0; i <= j; ++i)
        along += own.spread[i * effects + j] * group.hessian[packed_at(first_z + i, variable)];
      for (std::size_t i = 0; i <= j; ++i)
        own.drift[variable * effects + i] += along * own.spread[i * effects + j];
    }
  }
  return true;
}

void BatchIntegrator::move_to(const double* x, std::span<JointDensity> groups,
                              const double* modes) const {
  const std::size_t effects = grouped_.effects;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (std::size_t i = 0; i < effects; ++i) {
      double z = *modes++;
      for (std::size_t j = i; j < effects; ++j) z += moments_[g].spread[i * effects + j] * x[j];
      groups[g].z[i] = z;
    }
  }
}

bool BatchIntegrator::integrate(const GroupedRows::Batch& batch, const std::vector<double>& modes,
                                const HermiteRule& rule, unsigned order, QuadratureSum& sum,
                                bool needs_gradient) {
  const std::size_t effects = grouped_.effects;
  const std::span groups = take(batch, modes);
  const double* const own_modes = &modes[batch.first_group * effects];
  if (!centre(batch, groups, order)) return false;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    add_node(groups[g], rule.centre_weight, nullptr, order, moments_[g]);
    note_curvatures(batch.first_group + g, groups[g], moments_[g], order, sum);
  }
  for (std::size_t node = 0; node < rule.log_weights.size(); ++node) {
    const double* const x = &rule.points[node * effects];
    move_to(x, groups, own_modes);
    evaluator_.evaluate(batch, groups, JointEvaluator::In::everything, order);
    // A node that counts for nothing may have derivatives that have overflowed.
    constexpr double log_of_nothing = -60;
    for (std::size_t g = 0; g < groups.size(); ++g)
      if (const double log_weight = rule.log_weights[node] + groups[g].value - moments_[g].peak;
          log_weight > log_of_nothing && log_weight < infinity)
        add_node(groups[g], std::exp(log_weight), x, order, moments_[g]);
  }

  for (Moments& own : std::span(moments_).first(groups.size())) {
    double volume = own.mass;
    for (std::size_t i = 0; i < effects; ++i) volume *= own.spread[i * effects + i];
    sum.value -= own.peak + std::log(volume);
    sum.rounding += 8 * epsilon * std::abs(own.peak);
    if (order == 0) continue;
    take_means(own, order);
    sum.defect += take_turn(own) + own.noise;
  }
  if (order == 0) return true;
  if (needs_gradient && !add_turning(batch, groups, own_modes)) return false;
  for (std::size_t g = 0; g < groups.size(); ++g)
    add_derivatives(batch.first_group + g, moments_[g], order, sum);
  return true;
}

bool BatchIntegrator::integrate_on_lattices(const GroupedRows::Batch& batch, std::size_t probes,
                                            unsigned order, QuadratureSum& sum) {
  const std::span groups = groups_of(batch);
  if (!survey_.run(batch, groups, probes) || !centre(batch, groups, order)) return false;
  lattices_.resize(groups_.size());
  for (std::size_t g = 0; g < groups.size(); ++g) {
    note_curvatures(batch.first_group + g, groups[g], moments_[g], order, sum);
    lattices_[g].lay(survey_.modes(g));
  }
  visit_lattices(batch, groups, order);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const Lattice& lattice = lattices_[g];
    Moments& own = moments_[g];
    sum.value -= lattice.peak() + std::log(own.mass * lattice.cell_volume());
    sum.rounding += 8 * epsilon * std::abs(own.peak) + lattice.error();
    if (order == 0) continue;
    take_means(own, order);
    sum.defect += lattice.defect() + own.noise;
    add_derivatives(batch.first_group + g, own, order, sum);
  }
  return true;
}

void BatchIntegrator::visit_lattices(const GroupedRows::Batch& batch,
                                     std::span<JointDensity> groups, unsigned order) {
  using enum JointEvaluator::In;
  const auto move_on = [&](std::size_t g) {
    while (!lattices_[g].next(groups[g].z)) {
      if (!lattices_[g].revise()) return false;
      moments_[g].clear_sums();
    }
    return true;
  };
  for (std::size_t g = 0; g < groups.size(); ++g) groups[g].is_wanted = move_on(g);
  while (std::ranges::any_of(groups, &JointDensity::is_wanted)) {
    evaluator_.evaluate(batch, groups, order == 0 ? z_alone : everything, 2);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (!groups[g].is_wanted) continue;
      if (const double weight = lattices_[g].take(groups[g]); weight > 0)
        add_node(groups[g], weight, nullptr, order, moments_[g]);
      groups[g].is_wanted = move_on(g);
    }
  }
}

void BatchIntegrator::add_node(const JointDensity& group, double weight, const double* x,
                               unsigned order, Moments& moments) {
  moments.mass += weight;
  if (order == 0) return;
  moments.noise += weight * group.noise;
  const double* const gradient = group.gradient.data();
  const double* const at_mode = moments.slope_at_mode.data();
  for (std::size_t a = 0, at = 0; a < group.size; ++a) {
    const double change = gradient[a] - at_mode[a];
    moments.slope[a] += weight * change;
    for (std::size_t b = 0; order > 1 && b <= a; ++b, ++at)
      moments.second[at] += weight * (group.hessian[at] + change * (gradient[b] - at_mode[b]));
  }
  const std::size_t effects = group.z.size();
  for (std::size_t i = 0; x && i < effects; ++i)
    for (std::size_t j = 0; j < effects; ++j)
      moments.turn[i * effects + j] += weight * gradient[group.first_z() + i] * x[j];
}

// `second` becomes the Hessian, by Louis's (1982) identity.
void BatchIntegrator::take_means(Moments& moments, unsigned order) {
  std::vector<double>& slope = moments.slope;
  moments.noise /= moments.mass;
  for (double& each : slope) each /= moments.mass;
  for (std::size_t a = 0, at = 0; order > 1 && a < slope.size(); ++a)
    for (std::size_t b = 0; b <= a; ++b, ++at)
      moments.second[at] = moments.second[at] / moments.mass - slope[a] * slope[b];
  std::ranges::transform(slope, moments.slope_at_mode, slope.begin(), std::plus());
}

// After the means. `turn` becomes C M, where M / 2 is the slope of the rule's value in the
// curvature at the mode, as that is in the units of x. Returns the defect: M and the mean slope in
// z would be 0 if the rule were exact.
double BatchIntegrator::take_turn(Moments& moments) {
  const std::size_t effects = grouped_.effects;
  const std::vector<double>& slope = moments.slope;
  const std::vector<double>& spread = moments.spread;
  double squares = 0;
  scratch_.resize(effects * effects);
  for (std::size_t a = 0; a < effects; ++a) {
    double mean = 0;
    for (std::size_t i = 0; i <= a; ++i)
      mean += spread[i * effects + a] * slope[slope.size() - effects + i];
    squares += mean * mean;
    for (std::size_t b = a; b < effects; ++b) {
      double entry = a == b ? 1 : 0;
      for (std::size_t i = 0; i <= a; ++i)
        entry += spread[i * effects + a] * moments.turn[i * effects + b] / moments.mass;
      scratch_[a * effects + b] = scratch_[b * effects + a] = entry;
      squares += entry * entry;
    }
  }
  std::ranges::fill(moments.turn, 0);
  for (std::size_t i = 0; i < effects; ++i)
    for (std::size_t b = i; b < effects; ++b)
      for (std::size_t a = 0; a < effects; ++a)
        moments.turn[i * effects + a] += spread[i * effects + b] * scratch_[b * effects + a];
  return std::sqrt(squares);
}

// The nodes turn and spread with the curvature at the mode. Its slopes are third derivatives, and
// come from central differences of the Hessian along each column of C.
bool BatchIntegrator::add_turning(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                                  const double* modes) {
  constexpr double step = 5e-4;  // in sds of z given the rows: its square is the error
  const std::size_t effects = grouped_.effects;
  for (std::size_t side = 0; side < 2 * effects; ++side) {
    const std::size_t a = side / 2;
    const double move = side % 2 == 0 ? step : -step;
    scratch_.assign(effects, 0);
    scratch_[a] = move;
    move_to(scratch_.data(), groups, modes);
    evaluator_.evaluate(batch, groups, JointEvaluator::In::everything, 2);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      const JointDensity& group = groups[g];
      if (!std::isfinite(group.value)) return false;
      for (std::size_t i = 0; i < effects; ++i) {
        const double weight = moments_[g].turn[i * effects + a] / (4 * move);
        for (std::size_t variable = 0; variable < group.size; ++variable)
          moments_[g].slope[variable] +=
              weight * group.hessian[packed_at(group.first_z() + i, variable)];
      }
    }
  }
  return true;
}

std::size_t BatchIntegrator::place_in(std::size_t group, std::size_t variable) const {
  const std::size_t at = grouped_.first_place[group] + variable;
  const std::size_t end = grouped_.first_place[group + 1];
  return at < end ? grouped_.places[at] : grouped_.entries[at - end].place;
}

void BatchIntegrator::note_curvatures(std::size_t group, const JointDensity& joint,
                                      const Moments& moments, unsigned order,
                                      QuadratureSum& sum) const {
  const std::size_t effects = grouped_.effects;
  double narrowing = 0;
  for (std::size_t i = 0; i < effects; ++i)
    narrowing = std::max(narrowing, 1 / moments.spread[i * (effects + 1)]);
  sum.narrowing += narrowing;
  if (order == 0) return;
  sum.defect += 32 * epsilon * narrowing * narrowing;
  const std::size_t first_entry = joint.first_z() - grouped_.entries.size();
  for (std::size_t variable = 0; variable < joint.first_z(); ++variable) {
    const std::size_t place = place_in(group, variable);
    if (place == GroupedRows::no_place) continue;
    const std::size_t like =
        variable < first_entry ? variable : grouped_.entries[variable - first_entry].row;
    double curvature = joint.hessian[packed_at(like, like)];
    for (std::size_t i = 0; i < effects; ++i)
      curvature +=
          moments.drift[like * effects + i] * joint.hessian[packed_at(joint.first_z() + i, like)];
    sum.curvatures[place] += std::abs(curvature);
  }
}

// Derivatives are taken with z following the mode. That leaves the integral as it is, and spares
// the Hessian a difference of large terms where the rows say much of z.
void BatchIntegrator::add_derivatives(std::size_t group, Moments& moments, unsigned order,
                                      QuadratureSum& sum) {
  const std::size_t effects = grouped_.effects;
  const std::size_t first_z = moments.slope.size() - effects;
  const std::size_t size = sum.gradient.size();
  const auto following = [&](std::size_t variable, auto entry) {
    double total = entry(variable);
    for (std::size_t i = 0; i < effects; ++i)
      total += moments.drift[variable * effects + i] * entry(first_z + i);
    return total;
  };
  scratch_.resize(moments.slope.size());
  for (std::size_t a = 0; a < first_z; ++a) {
    const std::size_t place = place_in(group, a);
    if (place == GroupedRows::no_place) continue;
    const double slope = following(a, [&](std::size_t k) { return moments.slope[k]; });
    sum.gradient[place] -= slope;
    sum.squared_slopes[place] += slope * slope;
    if (order < 2) continue;
    for (std::size_t b = 0; b < scratch_.size(); ++b)
      scratch_[b] = following(a, [&](std::size_t k) { return moments.second[packed_at(k, b)]; });
    for (std::size_t b = 0; b < first_z; ++b)
      if (const std::size_t other = place_in(group, b); other != GroupedRows::no_place)
        sum.hessian[place * size + other] -=
            following(b, [&](std::size_t k) { return scratch_[k]; });
  }
}

}  // namespace nestim
