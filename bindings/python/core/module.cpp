#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>
#include <nestim/support/version.hpp>

#include "bind.hpp"
#include "callbacks.hpp"

namespace nestim::python {
namespace {

void raise_as_error(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  const nb::object type = nb::module_::import_("nestim._errors").attr("Error");
  const auto shown = [](std::string_view text) {
    return str_of(printable_lines(text)).attr("rstrip")();
  };
  const std::string& place = error.place();
  const bool is_flag = place.starts_with("--");
  PyErr_SetObject(type.ptr(), type(shown(is_flag ? place_of_keyword(place.substr(2)) : place),
                                   shown(error.cause()), shown(error.remedy()))
                                  .ptr());
}

}  // namespace
}  // namespace nestim::python

NB_MODULE(_core, module) {  // NOLINT: the macro's own code
  using namespace nestim::python;
  // Results often outlive the interpreter's last collection, as in a notebook's history.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_as_error);
  module.attr("version") = str_of(nestim::version());
  bind_terrain(module);
  bind_plans(module);
  bind_fit(module);
  bind_analysis(module);
  bind_studies(module);
}
