// Fitting a whole plan: every group, model and strategy.
#pragma once

#include <cstddef>

#include <nestim/data/table.hpp>
#include <nestim/plan/plan.hpp>
#include <nestim/registry/registry.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

struct Resources {
  Registry registry;
  std::size_t threads = 0;  // 0: the cores that this process may use
};

// A mistake in the plan, the data or a plugin throws an Error. A group that cannot be fitted
// does not: its fit has a status that says why.
Fits fit(const Plan& plan, const Resources& resources = {});
// The same on columns in memory, in place of the plan's file.
Fits fit(const Plan& plan, Table table, const Resources& resources = {});

}  // namespace nestim
