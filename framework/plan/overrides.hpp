// Changes to a plan from the command line. They are made before the plan is checked.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/plan/node.hpp>

namespace nestim {

struct Override {
  // Dotted. A model or a strategy is chosen by its number from 0 or its name; with neither, all
  // are.
  std::string key;
  std::optional<Node> value;  // none: remove the key
  std::string place;          // the flag

  // KEY=VALUE, where VALUE is TOML or else a bare word. An empty VALUE removes the key.
  static Override assignment(std::string_view typed);
  static Override text(std::string key, std::string value, const std::string& flag);
  static Override list(std::string key, const std::vector<std::string>& values,
                       const std::string& flag);
  static Override removal(std::string key) { return {std::move(key)}; }

  void apply(Node& plan) const;
};

using Overrides = std::vector<Override>;

}  // namespace nestim
