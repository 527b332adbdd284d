#include <algorithm>

#include <fmt/format.h>

#include <nestim/cli/cluster.hpp>
#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/cli/help.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

using Words = std::vector<std::string>;

std::string_view first_word(const Command& command) {
  return command.name.substr(0, command.name.find(' '));
}

// Flags may come before the command too.
Words::iterator start_of_command(Words& words, const std::vector<Command>& commands) {
  if (words.empty() || !words.front().starts_with('-')) return words.begin();
  return std::ranges::find_if(words, [&](const std::string& word) {
    return std::ranges::count(commands, word, first_word) > 0;
  });
}

// Removes the command's name from the words, if they hold one.
const Command* take_command(Words& words, const std::vector<Command>& commands) {
  const auto start = start_of_command(words, commands);
  std::string typed;
  for (auto word = start; word != words.end() && word - start < 2; ++word) {
    typed += (typed.empty() ? "" : " ") + *word;
    const auto command = std::ranges::find(commands, typed, &Command::name);
    if (command == commands.end()) continue;
    words.erase(start, word + 1);
    return &*command;
  }
  return nullptr;
}

[[noreturn]] void throw_unknown(const Words& words, const std::vector<Command>& commands) {
  std::string typed = words.front();
  if (typed.find('.') != std::string::npos)
    throw Error("", fmt::format("'{}' is not a command", typed),
                fmt::format("Did you mean 'nestim fit {}'?", typed));
  Words names;
  for (const Command& command : commands) names.emplace_back(command.name);
  if (!nearest_name(typed, names) && words.size() > 1 && !words[1].starts_with('-'))
    typed += " " + words[1];
  throw Error("", fmt::format("unknown command '{}'", typed), suggestion(typed, names));
}

Exit print(std::string_view text) {
  if (!is_follower()) print_to_standard_output(text);
  return Exit::done;
}

}  // namespace

std::vector<Command> all_commands() {
  return {fit_command(),         simulate_command(),   compare_command(),
          plugin_list_command(), plugin_new_command(), plugin_check_command()};
}

Exit dispatch(Words words) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    print_to_standard_error(program_help(commands));
    return Exit::nothing_done;
  }
  if (words.front() == "help") {
    words.erase(words.begin());
    words.push_back(flags::help.spelling());
  }

  const Command* command = take_command(words, commands);
  const bool is_family = !command && std::ranges::count(commands, words.front(), first_word) > 0;
  const bool wants_help = std::ranges::count(words, flags::help.spelling()) > 0;
  if (!command && !words.front().starts_with('-') && !(is_family && wants_help))
    throw_unknown(words, commands);

  std::vector<Flag> known = command ? command->flags : std::vector<Flag>();
  known.insert(known.end(), {flags::help, flags::version});
  const Arguments arguments(words, known);
  if (arguments.has(flags::help))
    return print(command ? command_help(*command, known) : program_help(commands));
  if (arguments.has(flags::version)) {
    const Exit exit = print(version_line());
    print_to_standard_error(slowness_note());
    return exit;
  }
  if (!command) throw Error("", "no command was given", "See nestim --help.");
  if (std::ranges::count(command->flags, flags::mpi.name, &Flag::name) > 0) {
    note_idle_launcher(arguments);
    refuse_streams(arguments.operands());
  }
  return command->run(arguments);
}

}  // namespace nestim
