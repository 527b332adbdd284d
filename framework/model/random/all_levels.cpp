#include <algorithm>
#include <iterator>
#include <limits>
#include <memory>

#include <fmt/format.h>

#include <nestim/model/random/all_levels.hpp>

namespace nestim {
namespace {

// The covariances of one term's deviations with those of an earlier term.
struct CrossCovariances {
  std::size_t effects, other_effects;
  JointPrecision::LevelPairs meetings;
  std::vector<double> values;  // by effect, other effect and meeting

  double at(std::size_t index, std::size_t other) const {
    const std::pair levels{static_cast<std::uint32_t>(index / effects),
                           static_cast<std::uint32_t>(other / other_effects)};
    const auto found = std::ranges::lower_bound(meetings, levels);
    if (found == meetings.end() || *found != levels)
      return std::numeric_limits<double>::quiet_NaN();
    const std::size_t run = index % effects * other_effects + other % other_effects;
    return values[run * meetings.size() + (found - meetings.begin())];
  }
};

auto between_terms(const JointPrecision& precision, const std::vector<double>& covariances,
                   const JointPrecision::Effect& own) {
  auto earlier = std::make_shared<std::vector<CrossCovariances>>();
  for (std::size_t begin = 0; begin < own.begin; begin = precision.effects()[begin].end) {
    const std::size_t end = precision.effects()[begin].end;
    CrossCovariances cross{own.end - own.begin, end - begin, precision.meetings(own.begin, begin)};
    for (std::size_t k = own.begin; k < own.end; ++k)
      for (std::size_t l = begin; l < end; ++l)
        std::copy_n(&covariances[precision.run_of(k, l)], cross.meetings.size(),
                    std::back_inserter(cross.values));
    earlier->push_back(std::move(cross));
  }
  return [earlier](std::size_t index, std::size_t term, std::size_t other) {
    return (*earlier)[term].at(index, other);
  };
}

}  // namespace

AllLevelsMarginal::AllLevelsMarginal(const Problem& problem, const Observations& observations)
    : MarginalLikelihood(problem, observations), precision_(terms(), *problem.kernels) {
  std::size_t begin = 0;
  for (const RandomTerm& term : terms()) {
    for (std::size_t i = 0; i < term.size(); ++i)
      for (std::size_t j = i < term.correlated ? 0 : i; j <= i; ++j)
        entries_.push_back({begin + i, begin + j, place_of(term, i, j)});
    begin += term.size();
  }
}

void AllLevelsMarginal::bind() {
  twins_.clear();
  std::vector<const TermLevels*> all(terms().size());
  for (std::size_t term = 0; term < all.size(); ++term) all[term] = &levels(term);
  is_too_large_ = !precision_.arrange(all);
  if (!is_too_large_) bind_rows();
}

std::optional<std::string> AllLevelsMarginal::objection() const {
  if (!is_too_large_) return std::nullopt;
  return fmt::format(
      "The random columns cross in too many levels: their {} deviations need a factor of more than "
      "{} million numbers. Give the smaller column fewer levels, or fewer random parameters.",
      precision_.size(), SparseCholesky::most_values / 1'000'000);
}

void AllLevelsMarginal::set_root(const double* phi, double unit) {
  for (const RootEntry& entry : entries_)
    precision_.root(entry.row, entry.column) = phi[entry.place] / unit;
}

std::vector<TermModes> AllLevelsMarginal::modes_from(const std::vector<double>& u, double unit) {
  std::vector<double> deviations(u.size());
  precision_.times_root(u, deviations);
  std::vector<TermModes> all(terms().size());
  for (std::size_t k = 0; k < precision_.effects().size(); ++k) {
    const JointPrecision::Effect& effect = precision_.effects()[k];
    const std::size_t count = effect.end - effect.begin;
    std::vector<double>& modes = all[effect.term].modes;
    modes.resize(effect.levels * count);
    for (std::size_t level = 0; level < effect.levels; ++level)
      modes[level * count + k - effect.begin] = deviations[effect.first + level];
  }
  if (needs_covariances()) add_covariances(unit, all);
  return all;
}

void AllLevelsMarginal::add_covariances(double unit, std::vector<TermModes>& all) {
  std::vector<double> covariances;
  precision_.invert();
  precision_.covariances(covariances);
  for (double& covariance : covariances) covariance *= unit * unit;
  for (std::size_t k = 0; k < precision_.effects().size(); ++k) {
    const JointPrecision::Effect& effect = precision_.effects()[k];
    const std::size_t count = effect.end - effect.begin;
    TermModes& own = all[effect.term];
    if (k == effect.begin) own.between = between_terms(precision_, covariances, effect);
    own.covariances.resize(effect.levels * count * count);
    for (std::size_t level = 0; level < effect.levels; ++level)
      for (std::size_t l = 0; l < count; ++l)
        own.covariances[(level * count + k - effect.begin) * count + l] =
            covariances[precision_.run_of(k, effect.begin + l) + level];
  }
}

void AllLevelsMarginal::symmetrize(std::vector<double>& hessian, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j < i; ++j)
      hessian[i * size + j] = hessian[j * size + i] =
          (hessian[i * size + j] + hessian[j * size + i]) / 2;
}

}  // namespace nestim
