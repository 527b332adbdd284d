// A plan from names and values: the flags of the command line, or the arguments of a function.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nestim/plan/overrides.hpp>

namespace nestim {

// Values, from which lists and tables of any depth are made.
Node text_value(std::string text);
Node number_value(double number);  // one that is whole serves as a count too
Node integer_value(std::int64_t number);
Node truth_value(bool truth);
Node list_value(std::vector<Node> items);
Node table_value(std::vector<std::pair<std::string, Node>> entries);

// Its name, in which '-' and '_' are alike, is one of these.
// - A flag of `nestim fit` that shapes the plan. A text is read as on the command line, and so may
//   be a comma list; a list is taken as it stands. `compute`, `reference` and `set` also take a
//   table.
// - A key of [data], [model], [strategy], [inference] or [simulate], such as `level`.
// - `parameters`, `strategy` or `figures`, with that part of a plan.
// - A parameter's setting, such as `start` or `random`, with a table by parameter.
struct Keyword {
  std::string name;
  Node value;
  std::string place{};  // for messages; by default "argument 'NAME'"
};

// The items between commas, without their spaces. A comma in parentheses belongs to its item.
std::vector<std::string> comma_list(std::string_view text);

std::vector<std::string> keyword_names();
// For read_plan(), parse_plan() and plan_of(). Throws an Error for an unknown name.
Overrides overrides_of(std::span<const Keyword> keywords);

}  // namespace nestim
