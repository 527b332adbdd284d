// The program's commands. Each has a file of its own, and an entry in all_commands().
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <nestim/cli/arguments.hpp>

namespace nestim {

enum class Exit { done = 0, some_failed = 1, nothing_done = 2 };

struct Command {
  std::string_view name;  // one word, or two
  std::string_view summary;
  std::vector<std::string_view> forms;  // what may follow the name
  std::vector<Flag> flags;
  std::string_view epilogue;  // of its help: examples, and whatever else a user should know
  Exit (*run)(const Arguments&);
};

Command fit_command();
Command compare_command();
Command simulate_command();
Command plugin_list_command();
Command plugin_new_command();
Command plugin_check_command();

std::vector<Command> all_commands();

// Runs the command that the words name. Throws an Error if nothing useful can be done.
Exit dispatch(std::vector<std::string> words);

}  // namespace nestim
