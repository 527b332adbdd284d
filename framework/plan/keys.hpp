// The keys that each table of a plan may have.
#pragma once

#include <span>

#include <nestim/plan/node.hpp>
#include <nestim/support/error.hpp>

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

std::span<const std::string> keys_of(PlanSection section);
// What to do instead, for a word of other tools to which no spelling is near; or nothing.
std::string_view translation_of(std::string_view key, PlanSection section);

// For a tree that was not parsed. Throws past the limit on depth, and for a key that a table has
// twice.
void check_tree(const Node& node, std::string_view place, std::size_t depth = 0);
Error too_deep(std::string_view place);

}  // namespace nestim
