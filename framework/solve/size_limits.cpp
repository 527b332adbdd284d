#include <algorithm>

#include <fmt/format.h>

#include <nestim/model/blocks.hpp>
#include <nestim/solve/size_limits.hpp>

namespace nestim {
namespace {

constexpr std::string_view fit_apart = "Fit the levels apart with `by`.";

struct DenseNeed {
  std::string where;
  std::string_view remedy = fit_apart;
};

std::optional<DenseNeed> dense_need_of(const Problem& problem) {
  if (problem.random) return {{"beside random effects", "Make that factor `random` too."}};
  if (!problem.constraints.empty())
    return {{"under constraints", "Use `lower`, `upper` or `reference` in their place, or `by`."}};
  if (!problem.distribution.components().empty()) return {{"for a family of several components"}};
  if (std::ranges::any_of(problem.parameters, [](const Parameter& each) {
        return (each.pivot || each.moves_support) && !each.fixed;
      }))
    return {{"where an end of the support is estimated",
             "Fix that end, or fit the levels apart with `by`."}};
  return std::nullopt;
}

std::optional<DenseNeed> dense_need_of(const Strategy& strategy, const Layout& layout) {
  if (strategy.is_mixed()) return {{"for a mixed estimator", "Give all levels one estimator."}};
  if (const Estimator& estimator = strategy.estimators[0]; !estimator.is(NESTIM_ARROW_ESTIMATOR))
    return {{"for the estimator " + estimator.plugin.name,
             "Use ml, or fit the levels apart with `by`."}};
  if (strategy.is_raw) return {{"in the raw mode", "Remove `raw`."}};
  for (const Strategy::Level& level : strategy.levels) {
    if (level.minimizer)
      for (const Minimizer* link : links_of(*level.minimizer))
        if (!link->takes(NESTIM_TAKES_ARROW) && !link->needs(NESTIM_NEEDS_CLOSED_FORM) &&
            &level == &strategy.levels.back())
          return {{"for the minimizer " + link->plugin.name, "Use newton, or the default search."}};
    if (&level != &strategy.levels.back() &&
        std::ranges::any_of(level.parameters,
                            [&](std::size_t k) { return is_in_block(layout, layout.cells[0][k]); }))
      return {{"where an outer level of the strategy has a parameter per level",
               "Move that parameter into the innermost one."}};
  }
  return std::nullopt;
}

}  // namespace

std::size_t counted_coefficients(const Problem& problem, const Layout& layout) {
  return layout.coefficients.size() - (problem.residual_sd ? 1 : 0);
}

std::string past_dense_limit(const Problem& problem, const Layout& layout, std::string_view where,
                             std::string_view remedy) {
  return fmt::format("The model has {} parameters, and the limit is {} {}. {}",
                     counted_coefficients(problem, layout), most_dense_coefficients, where, remedy);
}

std::optional<std::string> objection_to_size(const Problem& problem, const Strategy& strategy,
                                             const Layout& layout) {
  // Each row costs the square of the border, and each matrix no more than the largest dense one.
  constexpr std::size_t widest_border = 500;
  constexpr std::size_t most_entries = most_dense_coefficients * most_dense_coefficients;
  if (!is_past_dense_limit(problem, layout)) return std::nullopt;
  const std::size_t count = counted_coefficients(problem, layout);
  if (count > most_coefficients)
    return fmt::format("The model has {} parameters, and the limit is {}. {}", count,
                       most_coefficients, fit_apart);
  std::optional<DenseNeed> need = dense_need_of(problem);
  const std::size_t border = count - layout.banded;
  const std::size_t room = std::min(widest_border, most_entries / count);
  if (!need && layout.width + border > room)
    return fmt::format(
        "The model has {} parameters, of which each level of its largest factor depends on {}, "
        "and at that size the limit is {}. Make a factor `random`, or fit its levels apart with "
        "`by`.",
        count, layout.width + border, room);
  if (!need) need = dense_need_of(strategy, layout);
  if (!need) return std::nullopt;
  return past_dense_limit(problem, layout, need->where, need->remedy);
}

}  // namespace nestim
