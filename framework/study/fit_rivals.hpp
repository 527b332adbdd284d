// The steps of fit(), for a caller that keeps the compiled plan and its rows.
#pragma once

#include <nestim/study/diagnostics/diagnostics.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/study/rivals.hpp>

namespace nestim {

Fits fit_rivals(const Plan& plan, const Rivals& rivals, const std::string& source,
                const Resources& resources, const FitVisitor& visit, const Insight& insight);

std::vector<ModelData> data_of_models(const Rivals& rivals);

}  // namespace nestim
