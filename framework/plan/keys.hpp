// The keys that each table of a plan may have.
#pragma once

#include <nestim/plan/node.hpp>

namespace nestim {

enum class PlanSection {
  plan,
  data,
  event,
  choice,
  truncate,
  model,
  parameter,
  strategy,
  level,
  inference,
  simulate,
  outliers,
  figures
};

// Throws for a key that does not belong, with the nearest one that does or the table it goes in.
void check_keys(const Node& table, PlanSection section);

}  // namespace nestim
