#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include <nestim/inference/quantity.hpp>
#include <nestim/study/diagnostics/charts/charts.hpp>
#include <nestim/study/diagnostics/charts/pool.hpp>
#include <nestim/study/diagnostics/charts/scene.hpp>
#include <nestim/study/diagnostics/charts/suits.hpp>

namespace nestim {
namespace {

// The models of a chart describe the same thing: a count or not, with a choice or without.
using Described = std::pair<bool, std::size_t>;

std::map<Described, std::vector<DrawnFit>> by_described(std::span<const DrawnFit> rivals) {
  std::map<Described, std::vector<DrawnFit>> sets;
  // Charts pool the rows of all groups, which no one group's distribution describes.
  for (const DrawnFit& drawn : rivals)
    if (const Distribution& family = drawn.job->problem->distribution;
        family.has_cdf() && !drawn.job->problem->random)
      sets[{family.is_discrete(), family.choice_count()}].push_back(drawn);
  return sets;
}

std::vector<Chart> charts_of_kind(Chart::Kind kind, const ChartChoice& choice, Scene& scene) {
  std::vector<Chart> charts;
  switch (kind) {
    case Chart::Kind::paper:
      return {paper_chart(scene)};
    case Chart::Kind::survival:
      return {survival_chart(scene)};
    case Chart::Kind::hazard:
      return {hazard_chart(scene)};
    case Chart::Kind::conditions:
      return {condition_chart(scene)};
    case Chart::Kind::quantiles:
      return {quantile_chart(scene)};
    case Chart::Kind::choices:
      return {choice_chart(scene)};
    case Chart::Kind::return_levels:
      return {return_level_chart(scene)};
    case Chart::Kind::components:
      if (choice.covariates.size() == 1)
        charts.push_back(component_curve_chart(scene, choice.covariates[0]));
      if (charts.empty() || charts[0].series.empty()) return {component_chart(scene)};
      break;
    case Chart::Kind::life_stress:
      for (const std::string& covariate : choice.covariates)
        std::ranges::move(life_stress_charts(scene, covariate), std::back_inserter(charts));
  }
  return charts;
}

// The columns of `by` after the first are conditions, where that one is the participant. Not so if
// they have too many levels to tell apart.
bool has_conditions_in_groups(const Fits& fits) {
  constexpr std::size_t most_conditions = 7;
  std::set<std::vector<std::string>> seen;
  for (const Fit& fit : fits.fits) {
    seen.emplace(fit.group.begin() + 1, fit.group.end());
    if (seen.size() > most_conditions) return false;
  }
  return true;
}

Chart quantiles_from_fits(std::vector<DrawnFit> rivals, const Fits& fits,
                          const FiguresPlan& figures) {
  Scene scene(std::move(rivals), figures);
  for (const DrawnFit& drawn : scene.rivals) {
    const Fit& fit = fits.fits[drawn.fit];
    if (!is_optimum(fit.status)) continue;
    std::vector<double> estimates(fit.parameters.size());
    std::ranges::transform(fit.parameters, estimates.begin(), &Estimate::estimate);
    scene.populations.emplace_back(drawn, fit, std::move(estimates), not_a_number);
  }
  return quantile_chart(scene);
}

}  // namespace

Charts::Charts(std::span<const DrawnFit> rivals, const FiguresPlan& figures) {
  for (auto& [described, set] : by_described(rivals))
    if (!choose_charts(set, figures).kinds.empty())
      scenes_.push_back(std::make_unique<Scene>(std::move(set), figures));
}

Charts::~Charts() = default;

void Charts::overlay(const DrawnFit& drawn, Solver& solver, const Fit& fit,
                     const std::optional<Cutoff>& cutoff) {
  for (const std::unique_ptr<Scene>& scene : scenes_)
    if (std::ranges::count(scene->rivals, drawn.fit, &DrawnFit::fit) > 0)
      scene->populations.emplace_back(drawn, fit, usable_estimates(solver),
                                      cutoff ? cutoff->critical() : not_a_number);
}

void Charts::finish(GroupDiagnostics& group) {
  for (const std::unique_ptr<Scene>& scene : scenes_) {
    const ChartChoice choice = choose_charts(scene->rivals, scene->figures);
    for (const Chart::Kind kind : choice.kinds) {
      for (Chart& chart : charts_of_kind(kind, choice, *scene)) {
        if (chart.series.empty()) continue;
        if (choice.replaces_general && !chart.lacks_observed) group.suits_general = false;
        group.charts.push_back(std::move(chart));
      }
    }
  }
}

std::vector<Chart> charts_over_groups(const Fits& fits, const Diagnostics& diagnostics,
                                      const VisitGroup& visit) {
  constexpr std::size_t most_groups_pooled = 200;
  constexpr std::size_t fewest_groups_unasked = 3;
  if (diagnostics.groups < 2 ||
      !diagnostics.figures.shows(name_of(Chart::Kind::quantiles),
                                 diagnostics.groups >= fewest_groups_unasked))
    return {};
  const std::size_t named_columns = has_conditions_in_groups(fits) ? fits.by.size() : 0;
  std::map<std::pair<std::string, Described>, QuantilePool> pools;
  for (std::size_t group = 0; group < std::min(diagnostics.groups, most_groups_pooled); ++group) {
    const std::size_t first_fit = group * diagnostics.fits_per_group;
    LevelLabels levels;
    for (std::size_t i = 1; i < named_columns; ++i)
      levels.emplace_back(fits.by[i], fits.fits[first_fit].group[i]);
    visit(group, [&](std::span<const DrawnFit> rivals) {
      for (const auto& [described, set] : by_described(rivals))
        if (choose_charts(set, diagnostics.figures).pools_quantiles)
          pools[{set[0].columns().response_text, described}].add(
              quantiles_from_fits(set, fits, diagnostics.figures), first_fit, levels);
    });
  }
  std::vector<Chart> charts;
  for (auto& [key, pool] : pools) {
    charts.push_back(pool.finish());
    charts.back().all_groups = diagnostics.groups;
  }
  std::erase_if(charts, [](const Chart& chart) { return chart.series.empty(); });
  return charts;
}

}  // namespace nestim
