#include <algorithm>

#include <fmt/core.h>

#include <nestim/strategy/landscape.hpp>

namespace nestim {

Landscape::Landscape(const Problem& problem, const Strategy& strategy, Layout layout)
    : strategy_(strategy),
      model_(problem, std::move(layout)),
      point_(model_),
      profiles_(model_.size()) {
  for (const Estimator& estimator : strategy.estimators) criteria_.emplace_back(estimator, model_);
}

void Landscape::bind_criteria() {
  for (Criterion& criterion : criteria_) criterion.bind();
  point_.note_new_data();
}

void Landscape::factor_hessians(bool wanted) {
  if (wanted == criteria_.front().has_root()) return;
  criteria_.front().factor_hessians(wanted);
  for (auto* chain : {&planned_, &stages_, &best_}) chain->reset();
  for (auto& chain : profiles_) chain.reset();
}

std::uint64_t Landscape::evaluations() const {
  std::uint64_t total = 0;
  for (const Criterion& criterion : criteria_) total += criterion.evaluations();
  return total - uncounted_;
}

std::vector<std::size_t> Landscape::coefficients_of(const Strategy::Level& level) const {
  std::vector<std::size_t> coefficients = model_.free();
  std::erase_if(coefficients, [&](std::size_t coefficient) {
    return std::ranges::count(level.parameters,
                              model_.layout().coefficients[coefficient].parameter) == 0;
  });
  return coefficients;
}

std::optional<std::string> Landscape::objection() const {
  for (const Strategy::Level& level : strategy_.levels)
    if (level.minimizer)
      if (const auto why = objection_to_dimension(*level.minimizer, coefficients_of(level).size()))
        return fmt::format("The minimizer {} {}.", level.minimizer->plugin.name, *why);
  return std::nullopt;
}

std::unique_ptr<Chain> Landscape::chain_of(std::vector<LevelSetup> levels) {
  std::erase_if(levels, [](const LevelSetup& level) { return level.coefficients.empty(); });
  return std::make_unique<Chain>(model_, point_, std::move(levels), strategy_.seed);
}

Chain& Landscape::planned() {
  if (planned_) return *planned_;
  std::vector<LevelSetup> levels;
  for (const Strategy::Level& level : strategy_.levels) {
    const Toolkit& toolkit = strategy_.toolkit;
    const Minimizer& chosen = is_least_squares() ? toolkit.levenberg_marquardt : toolkit.newton;
    levels.push_back({coefficients_of(level), &criteria_[level.estimator],
                      level.minimizer ? &*level.minimizer : &chosen, level.minimizer.has_value()});
  }
  return *(planned_ = chain_of(std::move(levels)));
}

std::vector<LevelSetup> Landscape::merged_levels() {
  std::vector<Strategy::Level> merged;
  for (const Strategy::Level& level : strategy_.levels) {
    if (merged.empty() || merged.back().estimator != level.estimator)
      merged.push_back({.estimator = level.estimator});
    std::ranges::copy(level.parameters, std::back_inserter(merged.back().parameters));
  }
  std::vector<LevelSetup> levels;
  levels.reserve(merged.size());
  for (const Strategy::Level& level : merged)
    levels.push_back(
        {coefficients_of(level), &criteria_[level.estimator], &strategy_.toolkit.newton});
  return levels;
}

Chain& Landscape::stages() {
  if (!stages_) stages_ = chain_of(merged_levels());
  return *stages_;
}

Chain& Landscape::best() {
  if (!is_least_squares()) return stages();
  if (!best_) best_ = holding({});
  return *best_;
}

std::unique_ptr<Chain> Landscape::holding(std::span<const std::size_t> held,
                                          std::span<const std::size_t> frozen) {
  std::vector<LevelSetup> levels = merged_levels();
  for (LevelSetup& level : levels)
    std::erase_if(level.coefficients, [&](std::size_t coefficient) {
      return std::ranges::count(held, coefficient) + std::ranges::count(frozen, coefficient) > 0;
    });
  if (is_least_squares()) {
    const Toolkit& toolkit = strategy_.toolkit;
    LevelSetup linear{{}, &criteria_.front(), &toolkit.closed_form};
    levels[0].minimizer = &toolkit.levenberg_marquardt;
    std::erase_if(levels[0].coefficients, [&](std::size_t coefficient) {
      const Parameter& parameter = model_.parameter(coefficient);
      if (!parameter.linear) return false;
      if (!parameter.bounds.is_everything()) linear.minimizer = &toolkit.levenberg_marquardt;
      linear.coefficients.push_back(coefficient);
      return true;
    });
    levels.push_back(std::move(linear));
  }
  levels.insert(levels.begin(), {{held.begin(), held.end()}, &criteria_.front()});
  return chain_of(std::move(levels));
}

Chain& Landscape::profile(std::size_t coefficient) {
  // A chain takes memory in the square of the number of coefficients.
  constexpr std::size_t most_kept = 16;
  if (!profiles_[coefficient]) {
    if (profiles_.size() > most_kept)
      std::ranges::for_each(profiles_, [](auto& chain) { chain.reset(); });
    profiles_[coefficient] = holding({&coefficient, 1});
  }
  return *profiles_[coefficient];
}

}  // namespace nestim
