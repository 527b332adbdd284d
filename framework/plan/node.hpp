// A TOML document that keeps its keys in the order written, each with its place.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nestim {

struct Node {
  enum class Kind { table, list, text, integer, real, boolean, date };

  Kind kind = Kind::table;
  std::string key;    // in the table that holds it
  std::string place;  // "plan.toml:12", or a flag
  std::string text;   // of any value but a table or a list
  double real = 0;    // of an integer too
  std::int64_t integer = 0;
  bool from_flag = false;  // then a number may be meant as a name, and a path is not the plan's
  std::vector<Node> children;

  const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
};

// Throws an Error at file:line for bad syntax, or past the limits on size and depth.
Node parse_document(std::string_view text, const std::string& file);
// One value as typed after a flag, or nothing if it is not TOML.
std::optional<Node> parse_value(std::string_view text, const std::string& flag);

}  // namespace nestim
