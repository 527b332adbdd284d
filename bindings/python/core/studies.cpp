// Simulations and comparisons.
#include <nestim/nestim.hpp>

#include "bind.hpp"
#include "callbacks.hpp"
#include "files.hpp"
#include "pictures.hpp"

namespace nestim::python {
namespace {

// The simulation, its notes, and each replication's estimates if those are to be kept.
nb::tuple run_simulation(const Plan& plan, nb::handle columns, nb::handle session, Files* files,
                         bool keeps_estimates) {
  const Data design = data_from(columns);
  const Resources resources = resources_from(session);
  Frame frame;
  SimulationWatcher watcher;
  if (keeps_estimates) watcher.replication = EstimatesCsv(sink_into(frame));
  if (OutputFile* file = files ? files->find("estimates") : nullptr)
    watcher.replication = EstimatesCsv(file->sink());
  Simulation simulation = without_gil([&] {
    Simulation done = simulate(plan, design, resources, watcher);
    if (files) files->write(done, plan);
    return done;
  });
  const nb::list notes = list_of(simulation.notes);
  return nb::make_tuple(std::move(simulation), notes,
                        keeps_estimates ? nb::object(columns_of(std::move(frame))) : nb::none());
}

nb::tuple run_comparison(const nb::list& given_plans, const nb::list& columns, nb::handle session,
                         Files* files, const nb::dict& given) {
  std::vector<Plan> plans;
  for (const nb::handle plan : given_plans) plans.push_back(nb::cast<const Plan&>(plan));
  std::vector<Data> data;
  for (const nb::handle its : columns) data.push_back(data_from(its));
  CompareSettings settings{.minimizers = texts_from(given["minimizers"]),
                           .raw = nb::cast<bool>(given["raw"])};
  if (given.contains("starts")) settings.starts = nb::cast<std::size_t>(given["starts"]);
  if (given.contains("spread")) settings.spread = nb::cast<double>(given["spread"]) / 100;
  if (given.contains("budget")) settings.budget = nb::cast<std::uint64_t>(given["budget"]);
  const Resources resources = resources_from(session);
  Comparison comparison = without_gil([&] {
    Comparison done = compare(plans, data, settings, resources);
    if (files) files->write(done, plans);
    return done;
  });
  const nb::list notes = list_of(comparison.notes);
  return nb::make_tuple(std::move(comparison), notes);
}

template <class Study>
nb::class_<Study> bind_study(nb::module_& module, const char* name) {
  return nb::class_<Study>(module, name)
      .def("text", [](const Study& study, Format format) { return str_of(text_of(study, format)); })
      .def("pictures", [](const Study& study) { return dicts_of(pictures_of(study)); });
}

}  // namespace

void bind_studies(nb::module_& module) {
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  module.def("simulate", run_simulation, given, optional, given, optional, given);
  module.def("compare", run_comparison, given, given, given, optional, given);
  bind_study<Simulation>(module, "Simulation")
      .def("frame", [](const Simulation& simulation, const nb::str& /*name*/) {
        return columns_of(frame_of(simulation));
      });
  bind_study<Comparison>(module, "Comparison")
      .def("frame", [](const Comparison& comparison, const nb::str& name) {
        return columns_of(name.equal(nb::str("ranking")) ? ranking_frame(comparison)
                                                         : frame_of(comparison));
      });
}

}  // namespace nestim::python
