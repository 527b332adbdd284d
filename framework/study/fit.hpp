// Fitting a whole plan: every group, model and strategy.
#pragma once

#include <cstddef>
#include <functional>

#include <nestim/data/table.hpp>
#include <nestim/plan/plan.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/result/trace.hpp>
#include <nestim/study/resources.hpp>

namespace nestim {

class Fitter;
struct Diagnostics;

// Sees each fit while its fitter still stands at the estimates, to take bands or profiles from it.
// `index` is into Fits::fits. Calls come from several threads at once, in no order.
using FitVisitor = std::function<void(std::size_t index, Fitter& fitter)>;

// What to show of the work while it is done.
struct Insight {
  bool explains = false;  // in Fit::explanation
  TraceSink* trace = nullptr;
  // If set, it may be handed the fits of many groups in parts, in order, which saves holding them.
  // The result then has only the last part.
  std::function<void(const Fits& part)> take_part{};
};

// A mistake in the plan, the data or a plugin throws an Error. A group that cannot be fitted
// does not: its fit has a status that says why. `diagnostics` gets what a report draws.
Fits fit(const Plan& plan, const Resources& resources = {}, const FitVisitor& visit = {},
         Diagnostics* diagnostics = nullptr, const Insight& insight = {});
// The same on columns in memory, in place of the plan's file.
Fits fit(const Plan& plan, Table table, const Resources& resources = {},
         const FitVisitor& visit = {}, Diagnostics* diagnostics = nullptr,
         const Insight& insight = {});

}  // namespace nestim
