#include <algorithm>
#include <cmath>
#include <utility>

#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/random/all_or_none.hpp>
#include <nestim/solve/random/level_density.hpp>

namespace nestim {
namespace {

bool is_certain_far_out(LevelDensity& density, std::size_t term, std::size_t effect) {
  constexpr double far = 20;  // in sds
  constexpr double certain = 1e-6;
  const std::size_t levels = density.aim(term, effect).size();
  if (levels == 0) return false;
  const std::vector<double> below = density.at(std::vector(levels, -far));
  const std::vector<double> above = density.at(std::vector(levels, far));
  return std::ranges::equal(below, above, [](double one, double other) {
    return std::abs(std::fmax(one, other)) < certain;
  });
}

}  // namespace

std::optional<std::size_t> sd_of_all_or_none(const Model& model, const RandomStart& start,
                                             const Vector& theta) {
  constexpr double large = 5;  // in its units
  if (!model.problem().distribution.is_discrete() && model.observations().units().exact > 0)
    return std::nullopt;
  const std::vector<RandomTerm>& terms = model.problem().random->terms;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    for (std::size_t k = 0; k < terms[term].size(); ++k) {
      const std::size_t at = model.layout().cells[0][terms[term].sd(k)];
      const Parameter& sd = model.parameter(at);
      if (sd.fixed || sd.prior || sd.bounds.upper < infinity ||
          !(theta[at] > large * start.unit_of(at)))
        continue;
      if (LevelDensity density(model, theta);
          density.exists() && is_certain_far_out(density, term, k))
        return at;
    }
  }
  return std::nullopt;
}

std::optional<Conclusion> follow_sd_out(Estimation& estimation, const RandomStart& start,
                                        const Space& space, std::size_t sd) {
  constexpr double first = 4;  // in standard errors that one row would give a deviation
  constexpr int doublings = 3;
  constexpr Effort rough{1e-5, 60};
  constexpr double least_gain = 1e-3;
  const Model& model = estimation.model();
  const double rows = model.observations().units().total() /
                      static_cast<double>(model.marginal()->levels(0).codes.size());
  Vector theta = start.from_pooled();
  theta[sd] = first * start.unit_of(sd) * std::sqrt(rows);
  Solution last;
  double gain = infinity;
  for (int step = 0; step <= doublings; ++step, theta[sd] *= 2) {
    const Start held = start_anew(estimation, theta, space);
    Solution next = estimation.local().minimize(held.space.holding({sd}), held.theta, rough);
    const double last_gain = std::exchange(gain, last.value - next.value);
    if (!next.exists() || !(gain > least_gain + next.rounding) || gain > last_gain)
      return std::nullopt;
    last = std::move(next);
    theta = last.theta;
  }
  Diagnosis diagnosis = endless_fall({{Finding::Kind::runs_away, sd, infinity}});
  diagnosis.has_limit = true;
  return Conclusion{{start_anew(estimation, last.theta, space).space, {last}}, diagnosis};
}

}  // namespace nestim
