#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/solve/random/level_density.hpp>

namespace nestim {

LevelDensity::LevelDensity(const Model& model, const Vector& theta, const Vector& of_modes)
    : model_(model),
      random_(*model.problem().random),
      point_(model.problem(), model.observations(), theta.data()),
      modes_(model.marginal()->modes(of_modes.data(), /*needs_covariances=*/false)) {
  rows_.arrange(model.problem(), model.observations());
  density_.emplace(model.problem(), model.observations(), rows_);
  if (exists()) density_->set(point_.phi());
}

std::vector<double> LevelDensity::aim(std::size_t term, std::size_t effect) {
  term_ = term;
  const std::size_t size = random_.terms[term].size();
  const std::vector<double> root = model_.marginal()->root_of(random_.terms[term], point_.phi());
  way_.assign(size, 0);
  for (std::size_t at = 0; at < root.size(); ++at)
    way_[at / size] += root[at] * root[effect * size + at % size];
  const double sd = std::sqrt(way_[effect]);
  starts_.clear();
  if (!(sd > 0)) return starts_;
  for (double& each : way_) each /= sd;
  for (std::size_t at = effect; at < modes_[term].modes.size(); at += size)
    starts_.push_back(modes_[term].modes[at] / sd);
  return starts_;
}

double LevelDensity::at_modes() {
  term_ = 0;
  way_.assign(random_.terms[0].size(), 0);
  starts_.assign(model_.marginal()->levels(0).codes.size(), 0);
  const std::vector<double> sums = at(starts_);
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

std::vector<double> LevelDensity::at(const std::vector<double>& places) {
  std::vector<double> columns(random_.parameters.size() * block_rows);
  std::vector<const double*> deviations(random_.parameters.size());
  for (std::size_t i = 0; i < deviations.size(); ++i) deviations[i] = &columns[i * block_rows];
  const auto add_effect = [&](const ConditionalRows::Run& run, std::size_t term, std::size_t k) {
    const std::vector<std::size_t>& effects = random_.terms[term].parameters;
    const std::vector<std::uint32_t>& levels = model_.marginal()->levels(term).level_of_row;
    const auto index =
        std::ranges::find(random_.parameters, effects[k]) - random_.parameters.begin();
    double* const column = &columns[static_cast<std::size_t>(index) * block_rows];
    for (std::size_t i = 0; i < run.count; ++i) {
      const std::size_t level = levels[rows_.row[run.first + i]];
      column[i] += modes_[term].modes[level * effects.size() + k] +
                   (term == term_ ? way_[k] * (places[level] - starts_[level]) : 0);
    }
  };

  std::vector<double> sums(places.size());
  const std::vector<std::uint32_t>& levels = model_.marginal()->levels(term_).level_of_row;
  for (const ConditionalRows::Run& run : rows_.runs) {
    std::ranges::fill(columns, 0);
    for (std::size_t term = 0; term < modes_.size(); ++term)
      for (std::size_t k = 0; k < random_.terms[term].size(); ++k) add_effect(run, term, k);
    const double* const terms = density_->evaluate(run, deviations.data(), {}, 0)[0];
    for (std::size_t i = 0; i < run.count; ++i) sums[levels[rows_.row[run.first + i]]] += terms[i];
  }
  return sums;
}

}  // namespace nestim
