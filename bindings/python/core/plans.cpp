// Plans, and where their results go.
#include <nestim/nestim.hpp>
#include <nestim/report/writers/format_choice.hpp>
#include <nestim/support/text.hpp>

#include "bind.hpp"
#include "files.hpp"

namespace nestim::python {
namespace {

Overrides overrides_from(const nb::dict& keywords) { return overrides_of(keywords_from(keywords)); }

nb::list suite_plans(nb::handle suites, nb::handle patterns, const nb::dict& keywords) {
  const Overrides overrides = overrides_from(keywords);
  nb::list plans;
  for (const SuiteProblem& problem : suite_problems(texts_from(suites), texts_from(patterns)))
    plans.append(problem.plan(overrides));
  return plans;
}

}  // namespace

void bind_plans(nb::module_& module) {
  nb::class_<Plan>(module, "Plan")
      .def_prop_rw(
          "name", [](const Plan& plan) { return str_of(plan.name); },
          [](Plan& plan, nb::handle name) { plan.name = text_from(name); })
      .def("file",
           [](const Plan& plan) { return nb::bytes(plan.data.file.data(), plan.data.file.size()); })
      .def("toml", [](const Plan& plan) { return str_of(to_toml(plan)); });
  module.def("plan_of", [](const nb::dict& keywords) { return plan_of(overrides_from(keywords)); });
  module.def("plan_of_table", [](nb::handle table, const nb::dict& keywords) {
    return plan_of(node_from(table, "plan"), overrides_from(keywords));
  });
  module.def("read_plan", [](nb::handle path, const nb::dict& keywords) {
    return read_plan(text_from(path), overrides_from(keywords));
  });
  module.def("parse_plan", [](nb::handle text, const nb::dict& keywords) {
    return parse_plan(text_from(text), "plan", overrides_from(keywords));
  });
  module.def("suite_plans", suite_plans);
  module.def("comma_list", [](nb::handle text) { return list_of(comma_list(text_from(text))); });
  module.def("printable", [](nb::handle text) { return str_of(printable(text_from(text))); });

  nb::enum_<Format>(module, "Format")
      .value("table", Format::table)
      .value("json", Format::json)
      .value("csv", Format::csv)
      .value("markdown", Format::markdown)
      .value("latex", Format::latex)
      .value("html", Format::html);
  module.def(
      "format_for",
      [](nb::handle name, nb::handle path) {
        return format_for(name.is_none() ? std::nullopt : std::optional(text_from(name)),
                          text_from(path), place_of_keyword("format"));
      },
      nb::arg().none(), nb::arg());
  nb::class_<Files>(module, "Files").def(nb::init<const nb::dict&, nb::handle, Format>());
}

}  // namespace nestim::python
