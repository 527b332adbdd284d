// Whether a whole fit finds the parameters that its data were made with.
#pragma once

#include <string>

#include <nestim/cli/check/checklist.hpp>
#include <nestim/study/fit.hpp>

namespace nestim::check {

// A plan whose response is the column y. `tables` follow its [model] line.
Plan plan_of(const std::string& tables);
// Fits that plan, on this thread.
Fit fit_model(const std::string& tables, Table data, const Registry& registry,
              const FitVisitor& visit = {});
// Throws unless a fit is an optimum near the truth, by its standard errors or by `units`.
void expect_recovered(const Fit& fit, const Values& truth, const Values& units);

}  // namespace nestim::check
