// Python's side of a run, as the library's callbacks. Each takes the GIL when it is called, and
// none holds a reference: the Python code keeps its objects alive, where its collector sees them.
#pragma once

#include <nestim/data/data.hpp>
#include <nestim/study/resources.hpp>

#include "values.hpp"

namespace nestim::python {

// Of a nestim._columns.Columns, or None.
Data data_from(nb::handle columns);
// It runs Python's signal handlers, and then `progress` unless that is null or None.
Watcher watcher_from(nb::handle progress = {});
// Of a nestim._session.Session.
Resources resources_from(nb::handle session);

// The classes Terrain and SearchOver.
void bind_terrain(nb::module_& module);

}  // namespace nestim::python
