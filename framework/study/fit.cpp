#include <deque>

#include <nestim/problem/dataset.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/parallel.hpp>

namespace nestim {
namespace {

struct Worker {
  SampleStorage storage;
  std::vector<std::unique_ptr<Fitter>> fitters;  // one for each job, made when first needed
};

Fits fit_source(const Plan& plan, Source& source, const Resources& resources) {
  const PreparedPlan prepared(plan, source, resources.registry);
  const Columns& columns = prepared.columns();
  const Dataset dataset(plan, columns, source, resources.registry);
  const std::vector<Job>& jobs = prepared.jobs();

  Fits fits{.source = source.name(),
            .response = columns.response_text,
            .by = columns.by,
            .predictors = columns.predictors,
            .filtered_out = dataset.rows().filtered_out,
            .ungrouped = dataset.ungrouped(),
            .intervals = "none",
            .level = plan.inference.level,
            .fits = std::vector<Fit>(dataset.groups().size() * jobs.size()),
            .notes = dataset.rows().notes};
  std::vector<Worker> workers(worker_count(resources.threads));
  parallel_for(fits.fits.size(), resources.threads, [&](std::size_t index, std::size_t worker) {
    const Dataset::Group& group = dataset.groups()[index / jobs.size()];
    workers[worker].fitters.resize(jobs.size());
    std::unique_ptr<Fitter>& fitter = workers[worker].fitters[index % jobs.size()];
    if (!fitter) fitter = std::make_unique<Fitter>(prepared, jobs[index % jobs.size()]);
    Fit& fit = fits.fits[index] = fitter->fit(dataset.sample(group, workers[worker].storage));
    fit.group = group.labels;
    fit.dropped = group.dropped;
  });
  return fits;
}

}  // namespace

Fits fit(const Plan& plan, const Resources& resources) {
  if (plan.data.file.empty())
    throw Error(plan.place("data"), "the plan names no data file",
                "Give `file` in [data], or --data FILE.");
  return fit_source(plan, *open_file(plan.data.file, plan.data.format, plan.place("data.file")),
                    resources);
}

Fits fit(const Plan& plan, Table table, const Resources& resources) {
  return fit_source(plan, *open_table(std::move(table)), resources);
}

}  // namespace nestim
