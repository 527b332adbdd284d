// What a likelihood gives for an observed row. Two can be compared only if that is the same.
#pragma once

#include <nestim/plan/plan.hpp>
#include <nestim/registry/distribution.hpp>

namespace nestim {

enum class Measure { density, probability, density_with_atom, with_choice };

inline Measure measure_of(const Distribution& distribution, const DataPlan& data) {
  if (distribution.choice_count() > 0) return Measure::with_choice;
  if (distribution.is_discrete() || data.resolution) return Measure::probability;
  return distribution.end(Side::lower).is_atom ? Measure::density_with_atom : Measure::density;
}

}  // namespace nestim
