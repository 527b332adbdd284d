#include <array>
#include <deque>
#include <mutex>

#include <fmt/format.h>

#include <nestim/result/outline.hpp>
#include <nestim/study/analysis.hpp>
#include <nestim/study/diagnostics/choice.hpp>
#include <nestim/study/fit_rivals.hpp>
#include <nestim/study/nested_test.hpp>
#include <nestim/study/new_rows.hpp>
#include <nestim/study/packing.hpp>
#include <nestim/study/plan_data.hpp>
#include <nestim/study/resolved.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/parallel.hpp>
#include <nestim/support/version.hpp>

namespace nestim {
namespace {

// A solver holds a copy of its rows, so only those of so few fits are kept for the next call.
constexpr std::size_t most_solvers_kept = 16;

// What the bytes of saved fits start with.
std::string seal_of(std::string_view bytes) {
  return fmt::format("nestim {} {} {}\n", version(), sizeof(Fit),
                     std::hash<std::string_view>()(bytes));
}

void check_settings(const BandSettings& settings) {
  const auto check = [](std::string_view what, double value) {
    if (!(value > 0 && value < 1))
      throw Error("", fmt::format("the {} must be between 0 and 1, not {}", what, value),
                  "For 95%, write 0.95.");
  };
  check("probability", settings.probability);
  if (settings.level) check("level", *settings.level);
}

}  // namespace

struct Analysis::State {
  State(Plan given, Source& source, const Resources& resources)
      : plan(std::move(given)),
        registry(resources.registry),
        threads(resources.usable_threads()),
        columns(source.columns()),
        rivals(plan, source, registry) {}

  // Two threads that ask for one fit at once each have a solver.
  void with_solved(std::size_t index, const BandSettings& settings,
                   const std::function<void(const SolvedFit&)>& use) {
    std::unique_ptr<Resolved> own;
    const auto trade = [&] {
      const std::scoped_lock lock(mutex);
      if (fits.fits.size() <= most_solvers_kept) std::swap(own, kept[index]);
    };
    trade();
    if (!own) own = std::make_unique<Resolved>(rivals, fits, index, threads);
    const std::size_t job = index % rivals.jobs();
    use({rivals.owner(job).prepared, *rivals.job(job).request, own->solver(), fits.fits[index],
         settings});
    trade();
  }

  std::vector<Bands> of_each(const BandSettings& settings,
                             const std::function<Bands(std::size_t, const SolvedFit&)>& bands_of) {
    check_settings(settings);
    for (const Rival& rival : rivals.all()) empty_bands(rival.prepared);
    std::vector<Bands> all(fits.fits.size());
    parallel_for(all.size(), threads, [&](std::size_t index, std::size_t /*worker*/) {
      note_progress(static_cast<double>(index) / static_cast<double>(all.size()));
      with_solved(index, settings,
                  [&](const SolvedFit& solved) { all[index] = bands_of(index, solved); });
    });
    return all;
  }

  Plan plan;
  Registry registry;
  std::size_t threads;
  std::vector<std::string> columns;
  Rivals rivals;
  Fits fits;
  std::mutex mutex;
  std::array<std::unique_ptr<Resolved>, most_solvers_kept> kept;
};

Analysis::Analysis(Plan plan, const Data& data, const Resources& resources, const Insight& insight)
    : state_(watched(resources.watcher, [&] {
        const std::unique_ptr<Source> source = open_data(plan, data);
        auto state = std::make_shared<State>(std::move(plan), *source, resources);
        state->fits =
            fit_rivals(state->plan, state->rivals, source->name(), resources, {}, insight);
        return state;
      })) {}

std::string Analysis::saved() const {
  Wire wire;
  wire(state_->fits);
  const std::string bytes = std::move(wire).bytes();
  return seal_of(bytes) + bytes;
}

std::optional<Fits> Analysis::fits_in(const Plan& plan, std::string_view saved) {
  const std::string_view bytes = saved.substr(saved.find('\n') + 1);
  if (saved.substr(0, saved.size() - bytes.size()) != seal_of(bytes)) return std::nullopt;
  auto fits = unpacked<Fits>(std::string(bytes));
  fits.outline = std::make_shared<Outline>(
      Outline{fits.outline->models, plan.data, plan.inference.at, fits.outline->derived_for});
  return fits;
}

Analysis Analysis::restored(Plan plan, const Data& data, std::string_view saved,
                            const Resources& resources) {
  std::optional<Fits> fits = fits_in(plan, saved);
  if (!fits) return Analysis(std::move(plan), data, resources);
  return Analysis(watched(resources.watcher, [&] {
    const std::unique_ptr<Source> source = open_data(plan, data);
    auto state = std::make_shared<State>(std::move(plan), *source, resources);
    const Rivals& rivals = state->rivals;
    const Dataset& dataset = rivals.all().front().dataset;
    if (fits->fits.size() != rivals.groups() * rivals.jobs()) throw_other_data(*fits);
    for (std::size_t group = 0; group < rivals.groups(); ++group)
      if (fits->fits[group * rivals.jobs()].group != dataset.labels(dataset.groups()[group]))
        throw_other_data(*fits);
    state->fits = std::move(*fits);
    return state;
  }));
}

const Plan& Analysis::plan() const { return state_->plan; }
const Fits& Analysis::fits() const { return state_->fits; }

std::vector<Bands> Analysis::fitted(const BandSettings& settings, const Watcher& watcher) const {
  return watched(watcher, [&] {
    return state_->of_each(settings, [](std::size_t /*index*/, const SolvedFit& solved) {
      return bands_at_rows(solved);
    });
  });
}

std::vector<Bands> Analysis::bands(const BandSettings& settings, const Watcher& watcher) const {
  return watched(watcher, [&] {
    return state_->of_each(settings, [](std::size_t /*index*/, const SolvedFit& solved) {
      return bands_on_grid(solved);
    });
  });
}

std::vector<Bands> Analysis::predict(const Data& data, const BandSettings& settings,
                                     const Watcher& watcher) const {
  if (!data.lend) throw Error("", "there are no new rows to predict at");
  return watched(watcher, [&] {
    const Rivals& rivals = state_->rivals;
    const std::unique_ptr<Source> source = open_lent(data);
    std::deque<NewRows> rows;
    for (const Rival& rival : rivals.all()) {
      empty_bands(rival.prepared);
      rows.emplace_back(rival, *source);
    }
    return state_->of_each(settings, [&](std::size_t index, const SolvedFit& solved) {
      return rows[&rivals.owner(index % rivals.jobs()) - rivals.all().data()].bands(solved);
    });
  });
}

Diagnostics Analysis::diagnostics(const Watcher& watcher) const {
  return watched(watcher, [&] {
    state_->with_solved(0, {}, [](const SolvedFit& /*solved*/) {});  // which checks the data
    const std::vector<ModelData> models = data_of_models(state_->rivals);
    return diagnostics_of(fits(), models, resolved_figures(models, state_->columns),
                          state_->threads);
  });
}

TestResult Analysis::test_against(const Analysis& other, std::size_t index,
                                  std::size_t other_index) const {
  return test_nested({state_->rivals, fits(), index},
                     {other.state_->rivals, other.fits(), other_index});
}

}  // namespace nestim
