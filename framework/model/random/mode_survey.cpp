#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include <nestim/model/random/mode_survey.hpp>
#include <nestim/sdk/dense.hpp>

namespace nestim {

double GroupMode::squared_length(std::span<const double> step) const {
  double sum = 0;
  for (std::size_t i = 0; i < step.size(); ++i)
    for (std::size_t j = 0; j < step.size(); ++j)
      sum -= step[i] * step[j] * hessian[packed_at(i, j)];
  return sum;
}

ModeSurvey::ModeSurvey(const Problem& problem, GroupDensity& density, ModeSearch& search)
    : density_(density), search_(search), effects_(problem.random->terms.front().size()) {
  for (std::size_t i = 0; i < effects_; ++i)
    if (!problem.distribution.is_gaussian() ||
        !problem.parameters[problem.random->terms.front().parameters[i]].linear)
      surveyed_.push_back(i);
  if (surveyed_.empty()) surveyed_.push_back(0);
}

// Along it the other effects are at their means given this one. False if its sd is 0.
bool ModeSurvey::aim(std::size_t effect) {
  const double* const row = &density_.root()[effect * effects_];
  direction_.assign(row, row + effects_);
  const double sd = std::sqrt(dot(direction_.data(), row, effects_));
  for (double& each : direction_) each /= sd;
  return sd > 0;
}

bool ModeSurvey::looks_concave(const GroupedRows::Batch& batch, std::span<JointDensity> groups) {
  constexpr std::array stations{-3.0, -1.0, 1.0, 3.0};
  constexpr double margin = 0.9;  // of the curvature that the normal deviations bring
  std::vector<double> spread;
  for (std::size_t at = 0; at < effects_ * stations.size(); ++at) {
    if (!aim(at / stations.size())) continue;
    for (JointDensity& group : groups) {
      group.z = direction_;
      for (double& z : group.z) z *= stations[at % stations.size()];
      group.is_wanted = true;
    }
    density_.evaluate(batch, groups, JointEvaluator::In::z_alone, 2);
    for (const JointDensity& group : groups)
      if (std::isfinite(group.value) && !invert_curvature(group, -margin, spread)) return false;
  }
  return true;
}

bool ModeSurvey::run(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                     std::size_t probes) {
  // The probes reach 12 sds, and from 4 on they stand ever farther apart.
  constexpr double even = 4;
  constexpr double reach = 1.82;
  if (stations_.size() != probes + 1) {
    stations_.resize(probes + 1);
    for (std::size_t k = 0; k <= probes; ++k)
      stations_[k] =
          even * std::sinh(reach * (2 * static_cast<double>(k) / static_cast<double>(probes) - 1));
  }
  modes_.assign(groups.size(), {});
  peaks_.resize(groups.size());
  density_.start(batch, groups);
  for (JointDensity& group : groups) group.is_wanted = true;
  climb(batch, groups);
  for (std::vector<GroupMode>& own : modes_)
    if (!own.empty()) own.front().is_first = true;

  for (const std::size_t effect : surveyed_) {
    bases_.assign(groups.size() * effects_, 0);
    if (aim(effect)) follow_line(batch, groups);
  }
  for (const std::size_t effect : surveyed_)
    if (effects_ > 1 && aim(effect)) follow_further_lines(batch, groups, effect);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    if (modes_[g].empty()) return false;
    groups[g].z = modes_[g].front().z;
    groups[g].is_wanted = true;
  }
  return true;
}

// A mode may show only where another effect is far from its mean.
void ModeSurvey::follow_further_lines(const GroupedRows::Batch& batch,
                                      std::span<JointDensity> groups, std::size_t effect) {
  constexpr double aside = 2;  // in sds
  const bool is_close = stations_.size() > GroupRule::least_probes + 1;
  for (std::size_t at = 0; is_close && at < 2 * effects_; ++at) {
    if (at / 2 == effect) continue;
    bases_.assign(bases_.size(), 0);
    for (std::size_t g = 0; g < groups.size(); ++g)
      bases_[g * effects_ + at / 2] = at % 2 == 0 ? aside : -aside;
    follow_line(batch, groups);
  }
  if (!is_close && surveyed_.size() == 1) return;
  for (std::size_t g = 0; g < groups.size(); ++g)
    if (!modes_[g].empty()) std::ranges::copy(modes_[g].front().z, &bases_[g * effects_]);
  follow_line(batch, groups);
}

void ModeSurvey::place(std::size_t group, std::size_t probe, JointDensity& joint) const {
  for (std::size_t i = 0; i < effects_; ++i)
    joint.z[i] = bases_[group * effects_ + i] + stations_[probe] * direction_[i];
}

void ModeSurvey::follow_line(const GroupedRows::Batch& batch, std::span<JointDensity> groups) {
  const std::size_t count = stations_.size();
  for (std::size_t g = 0; g < groups.size(); ++g) {
    double* const base = &bases_[g * effects_];
    const double along = dot(direction_.data(), base, effects_);
    for (std::size_t i = 0; i < effects_; ++i) base[i] -= along * direction_[i];
    groups[g].is_wanted = true;
  }
  values_.resize(groups.size() * count);
  for (std::size_t probe = 0; probe < count; ++probe) {
    for (std::size_t g = 0; g < groups.size(); ++g) place(g, probe, groups[g]);
    density_.evaluate(batch, groups, JointEvaluator::In::z_alone, 0);
    for (std::size_t g = 0; g < groups.size(); ++g)
      values_[g * count + probe] = std::isfinite(groups[g].value) ? groups[g].value : -infinity;
  }
  for (std::size_t g = 0; g < groups.size(); ++g) find_peaks(g);

  // Closer probes come with more climbs, in case the highest peak was seen only from its side.
  const auto most_climbs = static_cast<std::size_t>(std::sqrt(static_cast<double>(count)));
  for (std::size_t rank = 0; rank < most_climbs; ++rank) {
    for (std::size_t g = 0; g < groups.size(); ++g) {
      groups[g].is_wanted = rank < peaks_[g].size();
      if (groups[g].is_wanted)
        place(g, peaks_[g][rank].probe, groups[g]);
      else if (!modes_[g].empty())
        groups[g].z = modes_[g].front().z;
    }
    if (std::ranges::none_of(groups, &JointDensity::is_wanted)) break;
    climb(batch, groups);
  }
}

// The highest first, and without those that are a known mode.
void ModeSurvey::find_peaks(std::size_t group) {
  constexpr double on_line = 1e-6;
  const std::size_t count = stations_.size();
  const double* const values = &values_[group * count];
  std::vector<Peak>& peaks = peaks_[group];
  peaks.clear();
  for (std::size_t probe = 0; probe < count; ++probe) {
    const std::size_t before = probe - (probe > 0 ? 1 : 0);
    const std::size_t after = std::min(probe + 1, count - 1);
    if (values[probe] == -infinity || values[probe] < std::max(values[before], values[after]))
      continue;
    const auto is_here = [&](const GroupMode& mode) {
      const double along = dot(direction_.data(), mode.z.data(), effects_);
      double apart = 0;
      for (std::size_t i = 0; i < effects_; ++i)
        apart += std::abs(bases_[group * effects_ + i] + along * direction_[i] - mode.z[i]);
      return apart < on_line && along >= stations_[before] && along <= stations_[after] &&
             mode.value >= values[probe] - on_line;
    };
    if (std::ranges::none_of(modes_[group], is_here)) peaks.push_back({values[probe], probe});
  }
  std::ranges::stable_sort(peaks, std::greater(), &Peak::value);
}

// From where the wanted groups stand. Keeps the modes that are new.
void ModeSurvey::climb(const GroupedRows::Batch& batch, std::span<JointDensity> groups) {
  constexpr double same = 1e-3;  // in squared sds
  is_climbing_.resize(groups.size());
  for (std::size_t g = 0; g < groups.size(); ++g) is_climbing_[g] = groups[g].is_wanted;
  search_.run(density_, batch, groups);
  std::vector<double> step(effects_);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const JointDensity& group = groups[g];
    const auto is_same = [&](const GroupMode& known) {
      std::ranges::transform(group.z, known.z, step.begin(), std::minus());
      return known.squared_length(step) < same;
    };
    std::vector<GroupMode>& own = modes_[g];
    if (!is_climbing_[g] || !search_.has_found(g) || std::ranges::any_of(own, is_same)) continue;
    GroupMode mode{
        .z = group.z, .hessian = group.hessian, .value = group.value, .log_mass = group.value};
    if (!invert_curvature(group, 0, mode.spread)) continue;
    for (std::size_t i = 0; i < effects_; ++i)
      mode.log_mass += std::log(mode.spread[i * (effects_ + 1)]);
    own.insert(std::ranges::upper_bound(own, mode.log_mass, std::greater(), &GroupMode::log_mass),
               std::move(mode));
  }
}

}  // namespace nestim
