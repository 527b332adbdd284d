// One fit, and the Refitter.
#include <mutex>

#include <nestim/nestim.hpp>
#include <nestim/support/checkpoint.hpp>

#include "bind.hpp"
#include "callbacks.hpp"

namespace nestim::python {
namespace {

nb::list tuples_of(const std::vector<Estimate>& terms) {
  nb::list all;
  for (const Estimate& term : terms)
    all.append(nb::make_tuple(str_of(term.name), term.estimate, term.std_error, term.lower,
                              term.upper, term.fixed));
  return all;
}

nb::dict estimates_of(const Fit& fit) {
  nb::dict all;
  for (const Estimate& term : fit.parameters) all[str_of(term.name)] = term.estimate;
  return all;
}

nb::object covariance_of(const Fit& fit, const Column<std::int64_t>& indices) {
  const std::span chosen(indices.data(), indices.size());
  for (const std::size_t i : chosen)
    if (i >= fit.parameters.size()) throw nb::index_error();
  std::vector<double> covariance;
  covariance.reserve(chosen.size() * chosen.size());
  for (const std::size_t i : chosen)
    for (const std::size_t j : chosen) covariance.push_back(fit.covariance_of(i, j));
  return array_of(std::move(covariance));
}

nb::list effects_of(const Fit& fit) {
  nb::list all;
  for (const ColumnEffects& column : fit.effects) {
    std::vector<double> figures;
    for (const Effect& own : column.effects)
      figures.insert(figures.end(), {own.estimate, own.std_error, own.lower, own.upper,
                                     own.deviation, own.deviation_std_error});
    all.append(nb::make_tuple(str_of(column.column), list_of(column.levels),
                              list_of(column.parameters), array_of(std::move(figures))));
  }
  return all;
}

// Threads take turns at it.
class SharedRefitter {
 public:
  SharedRefitter(const Plan& plan, nb::handle names, nb::handle session)
      : refitter_(plan, texts_from(names), resources_from(session).registry) {}

  // None unless every column is a plain array of doubles.
  nb::object fit(const nb::tuple& arrays) {
    std::vector<Refitter::Column> columns;
    columns.reserve(arrays.size());
    for (const nb::handle array : arrays) {
      Column<double> column;
      if (!array.type().is(array_type_) || !nb::try_cast(array, column, false)) return nb::none();
      columns.emplace_back(column.data(), column.size());
    }
    return nb::cast(without_gil([&] {
      const std::scoped_lock lock(mutex_);
      return watched(watcher_, [&] { return refitter_.fit(columns); });
    }));
  }

 private:
  Refitter refitter_;
  Watcher watcher_ = watcher_from();
  nb::object array_type_ = nb::module_::import_("numpy").attr("ndarray");
  std::mutex mutex_;
};

}  // namespace

nb::tuple tuple_of(const TestResult& test) {
  return nb::make_tuple(str_of(test.name), str_of(name_of(test.kind)), test.statistic, test.df,
                        test.residual_df, test.p, str_of(test.message));
}

void bind_fit(nb::module_& module) {
  nb::class_<Fit> type(module, "Fit");
  for (const auto& [name, member] : {std::pair{"objective", &Fit::objective},
                                     {"loglik", &Fit::loglik},
                                     {"aic", &Fit::aic},
                                     {"bic", &Fit::bic},
                                     {"rss", &Fit::rss},
                                     {"residual_sd", &Fit::residual_sd},
                                     {"delta_aic", &Fit::delta_aic},
                                     {"ks_distance", &Fit::ks_distance}})
    type.def_ro(name, member);
  for (const auto& [name, member] : {std::pair{"model", &Fit::model},
                                     {"strategy", &Fit::strategy},
                                     {"message", &Fit::message},
                                     {"explanation", &Fit::explanation}})
    type.def_prop_ro(name, [text = member](const Fit& fit) { return str_of(fit.*text); });
  type.def_ro("rank", &Fit::rank)
      .def_ro("dropped", &Fit::dropped)
      .def_ro("evaluations", &Fit::evaluations)
      .def_prop_ro("n", [](const Fit& fit) { return fit.units.total(); })
      .def_prop_ro("status", [](const Fit& fit) { return str_of(name_of(fit.status)); })
      .def_prop_ro("success", [](const Fit& fit) { return is_optimum(fit.status); })
      .def("group", [](const Fit& fit) { return list_of(fit.group); })
      .def("estimates", estimates_of)
      .def("parameters", [](const Fit& fit) { return tuples_of(fit.parameters); })
      .def("derived", [](const Fit& fit) { return tuples_of(fit.derived); })
      .def("covariance", covariance_of)
      .def("effects", effects_of)
      .def("tests", [](const Fit& fit) {
        nb::list all;
        for (const TestResult& test : fit.tests) all.append(tuple_of(test));
        return all;
      });

  nb::class_<SharedRefitter>(module, "Refitter")
      .def(nb::init<const Plan&, nb::handle, nb::handle>())
      .def("fit", &SharedRefitter::fit);
}

}  // namespace nestim::python
