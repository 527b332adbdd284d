// What R/request.R has gathered from a call's arguments, in the library's types.
#pragma once

#include <nestim/plan/keywords.hpp>
#include <nestim/plan/plan.hpp>
#include <nestim/study/resources.hpp>

#include "guard.hpp"

namespace nestim::r {

Overrides overrides_from(SEXP request);
// `plan` is NULL, a path, a list, or TOML with the class "toml".
Plan plan_from(SEXP plan, const Overrides& overrides);
// It lets R take an interrupt, and calls `progress` unless that is NULL.
Watcher watcher_for(SEXP progress = R_NilValue);
Resources resources_from(SEXP request, SEXP progress = R_NilValue);

}  // namespace nestim::r
