#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/inference/inference.hpp>
#include <nestim/study/diagnostics/diagnostics.hpp>
#include <nestim/study/diagnostics/landscape.hpp>
#include <nestim/study/diagnostics/profile_curves.hpp>
#include <nestim/study/diagnostics/views.hpp>
#include <nestim/study/orthogonal_error.hpp>
#include <nestim/support/parallel.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_groups = 12, most_fits_on_a_page = 24, most_fits_of_a_group = 7;
constexpr std::size_t dots_on_a_page = 5000, most_dots_in_a_plot = 1500;

// Fits without an optimum come first, and then those on a bound or with something to say.
int concern_about(const Fit& fit) {
  if (!is_optimum(fit.status)) return 2;
  return fit.status == Status::at_bound || !fit.message.empty() ? 1 : 0;
}

std::vector<std::size_t> choose_groups(const Fits& fits, std::size_t per_group, std::size_t most) {
  struct Claim {
    int concern;
    std::size_t turn;  // so that a common status cannot crowd out a rare one
    double misfit;
    std::size_t group;
  };
  std::vector<Claim> claims;
  std::array<std::size_t, status_names.size()> turns{};
  for (std::size_t group = 0; group < fits.fits.size() / per_group; ++group) {
    const auto own = std::span(fits.fits).subspan(group * per_group, per_group);
    const Fit& worst = *std::ranges::max_element(own, {}, concern_about);
    double misfit = not_a_number;  // of its best model
    for (const Fit& fit : own)
      misfit = std::fmin(misfit, fit.ks_distance * std::sqrt(fit.units.total()));
    const int concern = concern_about(worst);
    claims.push_back({concern, concern == 2 ? turns[static_cast<std::size_t>(worst.status)]++ : 0,
                      std::fmax(misfit, 0), group});
  }
  if (claims.size() > most)
    std::ranges::stable_sort(claims, {}, [](const Claim& claim) {
      return std::tuple(-claim.concern, claim.turn, -claim.misfit);
    });
  std::vector<std::size_t> groups(std::min(most, claims.size()));
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = claims[i].group;
  return groups;
}

// Of evaluating a criterion at one row, against a plain density.
double weight_of(const Job& job) {
  if (job.strategy.estimators[0].plugin.name == orthogonal_estimator) return 500;
  return job.problem->censored || !job.strategy.estimators[0].is(NESTIM_IS_LIKELIHOOD) ? 4 : 1;
}

}  // namespace

Diagnostics diagnostics_of(const Fits& fits, const PreparedPlan& prepared, const Dataset& dataset,
                           std::size_t threads) {
  const std::vector<Job>& jobs = prepared.jobs();
  const std::size_t drawn = std::min(jobs.size(), most_fits_of_a_group);
  const std::vector<std::size_t> groups =
      choose_groups(fits, jobs.size(), std::min(most_groups, most_fits_on_a_page / drawn));
  Diagnostics diagnostics{dataset.groups().size(), jobs.size(), drawn,
                          std::vector<GroupDiagnostics>(groups.size()), prepared.plan().figures};

  // A group's first task is its views, and each of the others the profile curves of one fit.
  std::vector<std::optional<ProfileCurves>> fit_curves(groups.size() * drawn);
  parallel_for(groups.size() * (1 + drawn), threads, [&](std::size_t task, std::size_t /*worker*/) {
    const std::size_t place = task / (1 + drawn);
    const std::size_t first_fit = groups[place] * jobs.size();
    SampleStorage storage;
    const Sample& sample = dataset.sample(dataset.groups()[groups[place]], storage);
    const auto with_solved = [&](std::size_t number, const auto& use) {
      const Job& job = jobs[number];
      Solver solver(*job.problem, job.strategy);
      if (solver.solve(sample).status == Status::refused) return;
      use(solver, Inference(*job.problem, job.strategy, *job.request, 1)
                      .cutoff(solver.estimation().model()));
    };

    if (const std::size_t part = task % (1 + drawn); part > 0) {
      const std::size_t number = part - 1;
      return with_solved(number, [&](Solver& solver, const std::optional<Cutoff>& cutoff) {
        const double cost =
            weight_of(jobs[number]) * static_cast<double>(sample.size() * fit_curves.size());
        std::optional<ProfileCurves>& curves = fit_curves[place * drawn + number];
        curves = fits.is_objective ? landscape_of(solver) : profile_curves_of(solver, cutoff, cost);
        curves->fit = first_fit + number;
      });
    }
    GroupDiagnostics& group = diagnostics.chosen[place];
    group.first_fit = first_fit;
    if (sample.size() == 0 || jobs.front().problem->is_typed) return;
    Views views(*jobs.front().problem, prepared.columns(), sample,
                std::min(most_dots_in_a_plot, dots_on_a_page / fit_curves.size()), group);
    for (std::size_t number = 0; number < drawn; ++number)
      with_solved(number, [&](Solver& solver, const std::optional<Cutoff>& cutoff) {
        if (solver.diagnosis().has_estimates)
          views.overlay(solver, fits.fits[first_fit + number], first_fit + number, cutoff);
      });
    views.finish();
  });
  for (std::size_t i = 0; i < fit_curves.size(); ++i)
    if (fit_curves[i])
      diagnostics.chosen[i / drawn].fit_curves.push_back(std::move(*fit_curves[i]));
  return diagnostics;
}

}  // namespace nestim
