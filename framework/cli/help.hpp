#pragma once

#include <span>
#include <string>

#include <nestim/cli/commands.hpp>

namespace nestim {

std::string version_line();
std::string program_help(std::span<const Command> commands);
std::string command_help(const Command& command, std::span<const Flag> flags);

}  // namespace nestim
