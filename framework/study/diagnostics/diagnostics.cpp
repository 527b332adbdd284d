#include <algorithm>
#include <iterator>

#include <nestim/inference/inference.hpp>
#include <nestim/study/diagnostics/charts/charts.hpp>
#include <nestim/study/diagnostics/choice.hpp>
#include <nestim/study/diagnostics/diagnostics.hpp>
#include <nestim/study/diagnostics/frequencies.hpp>
#include <nestim/study/diagnostics/landscape.hpp>
#include <nestim/study/diagnostics/profile_curves.hpp>
#include <nestim/study/diagnostics/regression_view.hpp>
#include <nestim/study/diagnostics/views.hpp>
#include <nestim/study/orthogonal_error.hpp>
#include <nestim/support/parallel.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_groups = 12, most_fits_on_a_page = 24, most_fits_of_a_group = 7;
constexpr std::size_t dots_on_a_page = 5000, fewest_dots_in_a_plot = 200,
                      most_dots_in_a_plot = 1500;

// Of evaluating a criterion at one row, against a plain density.
double weight_of(const Job& job) {
  if (minimizes_orthogonal_error(job.strategy)) return 500;
  if (job.problem->random) return 100;
  return job.problem->censored || !job.strategy.estimators[0].is(NESTIM_IS_LIKELIHOOD) ? 4 : 1;
}

// The fits of one group that are drawn.
class DrawnFits {
 public:
  DrawnFits(std::span<const ModelData> models, std::size_t group, std::size_t first_fit)
      : storage_(models.size()) {
    for (std::size_t i = 0; i < models.size() && all_.size() < most_fits_of_a_group; ++i) {
      const auto [prepared, dataset] = models[i];
      const Sample& sample = dataset->sample(dataset->groups()[group], storage_[i]);
      for (const Job& job : prepared->jobs())
        all_.push_back({prepared, &job, &sample, first_fit + all_.size()});
    }
    all_.resize(std::min(all_.size(), most_fits_of_a_group));
  }

  const DrawnFit& operator[](std::size_t index) const { return all_[index]; }

  std::vector<std::vector<DrawnFit>> by_response() const {
    std::vector<std::vector<DrawnFit>> sets;
    for (const DrawnFit& one : all_) {
      if (one.sample->size() == 0 || one.job->problem->is_typed) continue;
      const auto same = std::ranges::find(sets, one.columns().response_text, [](auto& set) {
        return set.front().columns().response_text;
      });
      (same == sets.end() ? sets.emplace_back() : *same).push_back(one);
    }
    return sets;
  }

 private:
  std::vector<SampleStorage> storage_;
  std::vector<DrawnFit> all_;
};

void with_solved(const DrawnFit& one, const auto& use) {
  const Job& job = *one.job;
  Solver solver(*job.problem, job.strategy);
  if (solver.solve(*one.sample).status == Status::refused) return;
  use(solver,
      Inference(*job.problem, job.strategy, *job.request, 1).cutoff(solver.estimation().model()));
}

// The fits share a response.
void view_data(std::span<const DrawnFit> rivals, const Fits& fits, const FiguresPlan& figures,
               std::size_t most_dots, GroupDiagnostics& group) {
  const RowDesign design = design_of(rivals);
  if (design.rows.empty()) return;
  std::optional<RegressionView> regression;
  std::optional<Views> views;
  std::optional<FrequencyView> frequencies;
  if (design.is_regression) {
    regression.emplace(rivals.front(), design, figures, most_dots);
  } else {
    views.emplace(rivals.front(), design);
  }
  // Fitted groups are nearer their own rows than new ones would be, so they expect too well.
  if (figures.shows("expected") && !design.compares_proportions() && design.random_columns == 0)
    frequencies.emplace(rivals, design);
  Charts charts(rivals, figures);
  for (const DrawnFit& one : rivals) {
    with_solved(one, [&](Solver& solver, const std::optional<Cutoff>& cutoff) {
      if (!solver.diagnosis().has_estimates) return;
      if (regression) regression->overlay(one, solver, fits.fits[one.fit], cutoff);
      if (views) views->overlay(one, solver);
      if (frequencies) frequencies->overlay(one, solver);
      charts.overlay(one, solver, fits.fits[one.fit], cutoff);
    });
  }
  charts.finish(group);
  if (regression) group.regressions.push_back(regression->finish());
  if (views) std::ranges::move(views->finish(), std::back_inserter(group.views));
  if (frequencies) std::ranges::move(frequencies->finish(), std::back_inserter(group.frequencies));
}

}  // namespace

Diagnostics diagnostics_of(const Fits& fits, std::span<const ModelData> models,
                           const FiguresPlan& figures, std::size_t threads) {
  std::size_t per_group = 0;
  for (const ModelData& model : models) per_group += model.prepared->jobs().size();
  const std::size_t drawn = std::min(per_group, most_fits_of_a_group);
  const Dataset& dataset = *models.front().dataset;
  const std::vector<std::size_t> groups =
      groups_to_draw(fits, figures, dataset, std::min(most_groups, most_fits_on_a_page / drawn));
  Diagnostics diagnostics{dataset.groups().size(), per_group, drawn,
                          std::vector<GroupDiagnostics>(groups.size()), figures};

  // A group's first task is its data, and each of the others the profile curves of one fit.
  const std::size_t tasks = figures.shows("profiles") || figures.shows("contours") ? 1 + drawn : 1;
  std::vector<std::optional<ProfileCurves>> fit_curves(groups.size() * drawn);
  parallel_for(groups.size() * tasks, threads, [&](std::size_t task, std::size_t /*worker*/) {
    const std::size_t place = task / tasks;
    const DrawnFits rivals(models, groups[place], groups[place] * per_group);
    if (const std::size_t part = task % tasks; part > 0) {
      const DrawnFit& one = rivals[part - 1];
      return with_solved(one, [&](Solver& solver, const std::optional<Cutoff>& cutoff) {
        const double cost =
            weight_of(*one.job) * static_cast<double>(one.sample->size() * fit_curves.size());
        std::optional<ProfileCurves>& curves = fit_curves[place * drawn + part - 1];
        curves = fits.is_objective ? landscape_of(solver) : profile_curves_of(solver, cutoff, cost);
        curves->fit = one.fit;
      });
    }
    GroupDiagnostics& group = diagnostics.chosen[place];
    group.first_fit = rivals[0].fit;
    const std::size_t most_dots =
        std::clamp(dots_on_a_page / fit_curves.size(), fewest_dots_in_a_plot, most_dots_in_a_plot);
    for (const std::vector<DrawnFit>& set : rivals.by_response())
      view_data(set, fits, figures, most_dots, group);
  });
  for (std::size_t i = 0; i < fit_curves.size(); ++i)
    if (fit_curves[i])
      diagnostics.chosen[i / drawn].fit_curves.push_back(std::move(*fit_curves[i]));
  diagnostics.charts = charts_over_groups(fits, diagnostics, [&](std::size_t group, auto& use) {
    const DrawnFits rivals(models, group, group * per_group);
    for (const std::vector<DrawnFit>& set : rivals.by_response()) use(set);
  });
  return diagnostics;
}

}  // namespace nestim
