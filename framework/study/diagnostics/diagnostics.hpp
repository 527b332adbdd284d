// Chooses the groups that are worth a look, and takes the numbers behind their pictures.
#pragma once

#include <nestim/model/problem/dataset.hpp>
#include <nestim/result/diagnostics.hpp>
#include <nestim/study/prepared.hpp>

namespace nestim {

// It solves those fits again, so that drawing cannot disturb a result.
Diagnostics diagnostics_of(const Fits& fits, const PreparedPlan& prepared, const Dataset& dataset,
                           std::size_t threads);

}  // namespace nestim
