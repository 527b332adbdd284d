// Whole fits, on data that were made from known parameters.
#pragma once

#include <string>

#include <nestim/cli/check/claims.hpp>
#include <nestim/study/fit.hpp>

namespace nestim::check {

// A plan whose response is the column y. `tables` follow its [model] line, and `keys` precede it.
Plan plan_of(const std::string& tables, const std::string& keys = "");
// Fits that plan, on this thread.
Fit fit_model(const std::string& tables, Table data, const Registry& registry,
              const FitVisitor& visit = {});
// Fits a sample of the member, whose family a plan calls `name`. A fit that falls short is advised
// on, since the plugin may be right for all that.
void check_fit(const Member& member, const std::string& name, const Registry& registry);

}  // namespace nestim::check
