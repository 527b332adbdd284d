// From TOML to a Plan. Every mistake that shows without the data or a plugin throws an Error here.
#pragma once

#include <string>
#include <string_view>

#include <nestim/plan/overrides.hpp>
#include <nestim/plan/plan.hpp>

namespace nestim {

Plan read_plan(const std::string& path, const Overrides& overrides = {});
// `name` stands for the plan's file: messages cite it, and paths are relative to it.
Plan parse_plan(std::string_view text, const std::string& name = "plan",
                const Overrides& overrides = {});
// From keywords alone, and from a table of values as <nestim/plan/keywords.hpp> makes them.
// Messages then cite a key's path, and a file's path is relative to the working directory.
Plan plan_of(const Overrides& overrides);
Plan plan_of(Node document, const Overrides& overrides = {});

}  // namespace nestim
