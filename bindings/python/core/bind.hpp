// The parts of the module nestim._core, whose types are in _core.pyi.
#pragma once

#include <nestim/result/test.hpp>

#include "values.hpp"

namespace nestim::python {

void bind_plans(nb::module_& module);
void bind_fit(nb::module_& module);
void bind_analysis(nb::module_& module);
void bind_studies(nb::module_& module);

nb::tuple tuple_of(const TestResult& test);

}  // namespace nestim::python
