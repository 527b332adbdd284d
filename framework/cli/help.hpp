#pragma once

#include <span>
#include <string>

#include <nestim/cli/commands.hpp>

namespace nestim {

std::string version_line();
// What makes this build slower than it might be, if anything does.
std::string slowness_note();
std::string program_help(std::span<const Command> commands);
std::string command_help(const Command& command, std::span<const Flag> flags);

}  // namespace nestim
