#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>

#include <nestim/inference/distance.hpp>
#include <nestim/plan/limits.hpp>
#include <nestim/study/diagnostics/choice.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/study/fit_rivals.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/study/outline.hpp>
#include <nestim/study/packing.hpp>
#include <nestim/study/plan_data.hpp>
#include <nestim/study/tests.hpp>
#include <nestim/study/trace.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/parallel.hpp>

namespace nestim {

namespace {

// A fitter keeps a copy of its last sample, so large ones would add up over models and strategies.
constexpr std::size_t most_rows_kept = 100'000;
// Few enough to stay in the cache, and enough that threads seldom wait for a part's last.
constexpr std::size_t fits_in_part = 4096;

struct Worker {
  Audience audience(const Insight& insight) {
    return {tracer ? &*tracer : nullptr, insight.explains ? &account : nullptr};
  }

  SampleStorage storage;
  std::optional<FitTracer> tracer;
  Account account;
  std::vector<std::unique_ptr<Fitter>> fitters;  // one for each job, made when first needed
};

// Which of the two kinds of work a team shares.
struct Division {
  Team& fits;
  Team& resamples;
  std::size_t threads_for_fits;
};

Division divide(const Resources& resources, std::size_t fits, bool has_resamples, bool is_visited) {
  Team& team = *resources.team;
  // A visitor, or a trace, needs each fitter in the leader's own process.
  const bool keeps_fits = team.as_leader_has(is_visited ? 1 : 0) != 0;
  if (team.size() > 1 && has_resamples && (keeps_fits || fits < team.size()))
    return {alone(), team, 1};
  return {keeps_fits ? alone() : team, alone(), resources.usable_threads()};
}

void check_count_of_fits(const Plan& plan, std::size_t count) {
  if (count > plan_limits::fits)
    throw Error(
        plan.place("data.by"),
        fmt::format("groups times models times strategies make {} fits, and the limit is {}", count,
                    plan_limits::fits),
        "Split the groups among several runs, with `where`.");
}

bool may_resample(const PreparedPlan& prepared, const InferencePlan& inference) {
  return prepared.intervals() == Intervals::bootstrap || inference.goodness_of_fit ||
         !inference.tests.empty();
}

bool has_dear_intervals(const PreparedPlan& prepared) {
  return prepared.intervals() == Intervals::profile || prepared.intervals() == Intervals::bootstrap;
}

// Whether no figure and no column of the results depends on other groups, their summary aside.
bool stand_alone(const Rivals& rivals) {
  for (std::size_t i = 0; i < rivals.jobs(); ++i)
    if (const Job& job = rivals.job(i); job.hypotheses || !job.problem->constraints.empty() ||
                                        job.problem->random || !job.request->setting.lists.empty())
      return false;
  return true;
}

std::vector<Worker> make_workers(std::size_t threads, std::size_t jobs,
                                 std::optional<TraceQueue>& trace) {
  std::vector<Worker> workers(worker_count(threads));
  for (Worker& worker : workers) {
    worker.fitters.resize(jobs);
    if (trace) worker.tracer.emplace(*trace);
  }
  return workers;
}

void rank_groups(const Ranking& ranking, std::span<Fit> fits, std::size_t jobs) {
  for (std::size_t group = 0; group * jobs < fits.size(); ++group)
    ranking.rank(group, fits.subspan(group * jobs, jobs));
}

Fits fit_source(const Plan& plan, Source& source, const Resources& resources,
                const FitVisitor& visit, Diagnostics* diagnostics, const Insight& insight) {
  const Rivals rivals(plan, source, resources.registry);
  if (!diagnostics) return fit_rivals(plan, rivals, source.name(), resources, visit, insight);
  const std::vector<ModelData> drawn = data_of_models(rivals);
  const FiguresPlan figures = resolved_figures(drawn, source.columns());
  Fits fits = fit_rivals(plan, rivals, source.name(), resources, visit, insight);
  if (resources.team->leads())
    *diagnostics = diagnostics_of(fits, drawn, figures, resources.usable_threads());
  return fits;
}

}  // namespace

std::vector<ModelData> data_of_models(const Rivals& rivals) {
  std::vector<ModelData> models;
  models.reserve(rivals.all().size());
  for (const Rival& rival : rivals.all()) models.push_back({&rival.prepared, &rival.dataset});
  return models;
}

Fits fit_rivals(const Plan& plan, const Rivals& rivals, const std::string& source,
                const Resources& resources, const FitVisitor& visit, const Insight& insight) {
  const Ranking ranking(rivals);
  // The models agree in their groups and in the kind of interval.
  const PreparedPlan& prepared = rivals.all().front().prepared;
  const Dataset& dataset = rivals.all().front().dataset;
  const Columns& columns = prepared.columns();
  const std::size_t jobs = rivals.jobs();
  const std::size_t count = rivals.groups() * jobs;
  check_count_of_fits(plan, count);

  Fits fits{.source = source,
            .response = columns.response_text,
            .by = columns.by,
            .predictors = columns.predictors,
            .filtered_out = dataset.rows().filtered_out,
            .ungrouped = dataset.ungrouped(),
            .intervals = std::string(name_of(prepared.intervals())),
            .level = plan.inference.level,
            .notes = rivals.notes(),
            .is_objective = plan.model.is_objective(),
            .outline = std::make_shared<Outline>(outline_of(plan, rivals, ranking))};
  const std::size_t models = fits.outline->models.size();
  // The Kolmogorov-Smirnov distance costs more than a bare fit, so only dearer jobs get it.
  const bool measures_distance = models > 1 || has_dear_intervals(prepared);
  std::optional<TraceQueue> trace;
  if (insight.trace) trace.emplace(*insight.trace, rivals);
  std::vector<Worker> workers = make_workers(resources.usable_threads(), jobs, trace);
  const Division division =
      divide(resources, count, may_resample(prepared, plan.inference), visit || insight.trace);
  const bool has_parts = insight.take_part && resources.team->size() == 1 && models == 1 &&
                         !insight.trace && stand_alone(rivals);
  std::size_t first = 0;  // of the present part
  const auto fit_one = [&](std::size_t index, Worker& worker) {
    const Rival& rival = rivals.owner(index % jobs);
    const Dataset::Group& group = rival.dataset.groups()[index / jobs];
    const Job& job = rivals.job(index % jobs);
    std::unique_ptr<Fitter>& fitter = worker.fitters[index % jobs];
    if (!fitter)
      fitter = std::make_unique<Fitter>(rival.prepared, job, resources.usable_threads(),
                                        division.resamples, worker.audience(insight));
    std::vector<std::string> labels = rival.dataset.labels(group);
    if (trace) worker.tracer->begin(index, {labels, job.problem->name, job.strategy.name});
    Fit& fit = fits.fits[index - first] =
        fitter->fit(rival.dataset.sample(group, worker.storage), index);
    if (trace) worker.tracer->end();
    fit.group = std::move(labels);
    fit.dropped = group.dropped;
    if (measures_distance && !fits.is_objective && is_optimum(fit.status))
      fit.ks_distance = ks_distance(fitter->solver());
    if (visit) visit(index, *fitter);
    if (jobs > 1 && group.count > most_rows_kept) fitter.reset();
  };
  const auto fit_part = [&](std::size_t size) {
    fits.fits.resize(size);
    const Hand hand = division.fits.deal(size);
    parallel_for(hand.size(), division.threads_for_fits, [&](std::size_t turn, std::size_t worker) {
      try {
        note_progress(static_cast<double>(first + hand[turn]) / static_cast<double>(count));
        fit_one(first + hand[turn], workers[worker]);
      } catch (...) {
        if (trace) trace->abandon();
        throw;
      }
    });
  };
  for (; has_parts && count - first > fits_in_part; first += fits_in_part) {
    fit_part(fits_in_part);
    insight.take_part(fits);
  }
  fit_part(count - first);
  division.fits.pool(fits.fits.size(), Team::Audience::leader,
                     [&](std::size_t index, Wire& wire) { wire(fits.fits[index]); });
  if (!resources.team->leads()) return {};
  if (models > 1) rank_groups(ranking, fits.fits, jobs);
  fits.overall_tests = overall_tests(fits);
  return fits;
}

Fits fit(const Plan& plan, const Resources& resources, const FitVisitor& visit,
         Diagnostics* diagnostics, const Insight& insight) {
  return watched(resources.watcher, [&] {
    return fit_source(plan, *open_data(plan), resources, visit, diagnostics, insight);
  });
}

Fits fit(const Plan& plan, Table table, const Resources& resources, const FitVisitor& visit,
         Diagnostics* diagnostics, const Insight& insight) {
  if (table.rows() > 0) refuse_columns_of_objective(plan);
  return watched(resources.watcher, [&] {
    return fit_source(plan, *open_table(std::move(table)), resources, visit, diagnostics, insight);
  });
}

}  // namespace nestim
