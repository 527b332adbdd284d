// Chooses the groups that are worth a look, and takes the numbers behind their pictures.
#pragma once

#include <span>

#include <nestim/model/problem/dataset.hpp>
#include <nestim/result/diagnostics.hpp>
#include <nestim/study/prepared.hpp>

namespace nestim {

// One [[model]]. All those of a plan have the same groups, and in each the same rows.
struct ModelData {
  const PreparedPlan* prepared;
  const Dataset* dataset;
};

// It solves those fits again, so that drawing cannot disturb a result. `figures` are those of
// resolved_figures().
Diagnostics diagnostics_of(const Fits& fits, std::span<const ModelData> models,
                           const FiguresPlan& figures, std::size_t threads);

}  // namespace nestim
