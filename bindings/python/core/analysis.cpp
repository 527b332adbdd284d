// A plan fitted to its data, and what may be asked of it afterwards.
#include <algorithm>

#include <nestim/nestim.hpp>

#include "bind.hpp"
#include "callbacks.hpp"
#include "files.hpp"
#include "pictures.hpp"

namespace nestim::python {
namespace {

// The analysis, its notes, how many fits have no optimum, and the trace if that is to be kept.
nb::tuple analyse(const Plan& plan, nb::handle columns, nb::handle session, Files* files,
                  bool explains, bool keeps_trace) {
  const Data data = data_from(columns);
  const Resources resources = resources_from(session);
  Frame frame;
  std::optional<TraceCsv> trace;
  if (keeps_trace) trace.emplace(sink_into(frame));
  if (OutputFile* file = files ? files->find("trace") : nullptr) trace.emplace(file->sink());
  Analysis analysis = without_gil([&] {
    return Analysis(plan, data, resources, {explains, trace ? &*trace : nullptr});
  });
  nb::list notes = list_of(analysis.fits().notes);
  if (files)
    notes.extend(list_of(without_gil([&] { return files->write(analysis, watcher_from()); })));
  const std::vector<Fit>& fits = analysis.fits().fits;
  const auto failed = std::ssize(fits) - std::ranges::count_if(fits, is_optimum, &Fit::status);
  return nb::make_tuple(std::move(analysis), notes, failed,
                        keeps_trace ? nb::object(columns_of(std::move(frame))) : nb::none());
}

Analysis restore(const Plan& plan, nb::handle columns, nb::handle session, const nb::bytes& saved) {
  const Data data = data_from(columns);
  const Resources resources = resources_from(session);
  const std::string_view bytes(saved.c_str(), saved.size());
  return without_gil([&] { return Analysis::restored(plan, data, bytes, resources); });
}

nb::list frame_named(const Fits& fits, const nb::str& name) {
  using Maker = Frame (*)(const Fits&);
  const std::map<std::string, Maker> makers{{"tidy", frame_of},
                                            {"summary", summary_frame},
                                            {"tests", tests_frame},
                                            {"optima", optima_frame}};
  const Maker maker = makers.at(name.c_str());
  return columns_of(without_gil([&] { return maker(fits); }));
}

BandSettings band_settings(const nb::tuple& parts) {
  BandSettings settings{.is_population = nb::cast<bool>(parts[3])};
  if (nb::cast<bool>(parts[0])) settings.of = BandSettings::Of::mean;
  if (!parts[1].is_none()) {
    settings.of = BandSettings::Of::quantile;
    settings.probability = nb::cast<double>(parts[1]);
  }
  if (!parts[2].is_none()) settings.level = nb::cast<double>(parts[2]);
  return settings;
}

// The frame, and for each of its rows the number of its fit and its line.
nb::tuple predict(const Analysis& analysis, nb::handle columns, bool on_grid,
                  const nb::tuple& parts) {
  const Data data = data_from(columns);
  const BandSettings settings = band_settings(parts);
  const Watcher watcher = watcher_from();
  std::vector<std::int64_t> fits;
  std::vector<std::int64_t> lines;
  Frame frame = without_gil([&] {
    std::vector<Bands> all;
    if (data.lend)
      all = analysis.predict(data, settings, watcher);
    else
      all = on_grid ? analysis.bands(settings, watcher) : analysis.fitted(settings, watcher);
    for (std::size_t index = 0; index < all.size(); ++index) {
      fits.insert(fits.end(), all[index].bands.size(), static_cast<std::int64_t>(index));
      lines.insert(lines.end(), all[index].lines.begin(), all[index].lines.end());
    }
    return frame_of(analysis.fits(), all);
  });
  return nb::make_tuple(columns_of(std::move(frame)), array_of(std::move(fits)),
                        array_of(std::move(lines)));
}

nb::list pictures_of_analysis(const Analysis& analysis) {
  return dicts_of(without_gil(
      [&] { return pictures_of(analysis.fits(), analysis.diagnostics(watcher_from())); }));
}

}  // namespace

void bind_analysis(nb::module_& module) {
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  module.def("analyse", analyse, given, optional, given, optional, given, given);
  module.def("restore", restore, given, optional, given, given);
  module.def("fits_in", [](const Plan& plan, const nb::bytes& saved) -> nb::object {
    std::optional<Fits> fits = Analysis::fits_in(plan, {saved.c_str(), saved.size()});
    return fits ? nb::cast(std::move(*fits)) : nb::none();
  });
  nb::class_<Fits>(module, "Fits")
      .def("count", [](const Fits& it) { return it.fits.size(); })
      .def("by", [](const Fits& it) { return list_of(it.by); })
      .def(
          "fit", [](const Fits& it, std::size_t index) -> const Fit& { return it.fits.at(index); },
          nb::rv_policy::reference_internal)
      .def("text",
           [](const Fits& it, Format format) {
             return str_of(without_gil([&] { return text_of(it, format); }));
           })
      .def("frame", frame_named);
  nb::class_<Analysis>(module, "Analysis")
      .def("fits", &Analysis::fits, nb::rv_policy::reference_internal)
      .def("plan", &Analysis::plan, nb::rv_policy::copy)
      .def("pictures", pictures_of_analysis)
      .def("predict", predict, optional, given, given)
      .def("test_against",
           [](const Analysis& it, const Analysis& other, std::size_t index, std::size_t its) {
             return tuple_of(it.test_against(other, index, its));
           })
      .def("saved", [](const Analysis& it) {
        const std::string bytes = it.saved();
        return nb::bytes(bytes.data(), bytes.size());
      });
}

}  // namespace nestim::python
