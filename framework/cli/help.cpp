#include <fmt/format.h>

#include <nestim/cli/help.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/support/text.hpp>
#include <nestim/support/version.hpp>

namespace nestim {
namespace {

std::string two_columns(const std::vector<std::pair<std::string, std::string_view>>& rows) {
  TextTable table;
  table.add_column("");
  table.add_column("");
  for (const auto& [left, right] : rows) {
    table.add(left);
    table.add(right);
  }
  std::string text;
  table.write([&](std::string_view line) { text += line; }, 2);
  return text;
}

}  // namespace

std::string version_line() { return fmt::format("nestim {}\n", version()); }

std::string slowness_note() {
  constexpr const char* causes = NESTIM_SLOWNESS;
  if (*causes == '\0') return {};
  return paragraph(fmt::format("This build is slower than it might be. {}", causes), "note: ");
}

std::string program_help(std::span<const Command> commands) {
  std::vector<std::pair<std::string, std::string_view>> rows;
  for (const Command& command : commands) rows.emplace_back(command.name, command.summary);
  return fmt::format(R"(nestim estimates the parameters of distributions and curves.

Usage: nestim COMMAND [ARGUMENTS] [FLAGS]

Commands:
{}
Examples:
  nestim fit trials.csv --distribution shifted-weibull --response rt --by id,condition
  nestim fit decay.csv --formula 'y ~ a*exp(-b*x)'
  nestim fit plan.toml --output fits.json

'nestim COMMAND --help' lists a command's flags, and 'nestim --version' gives the version.
)",
                     two_columns(rows));
}

std::string command_help(const Command& command, std::span<const Flag> flags) {
  std::string usage;
  for (const std::string_view form : command.forms)
    usage += fmt::format("{:7}nestim {} {}\n", usage.empty() ? "Usage:" : "", command.name, form);
  std::vector<std::pair<std::string, std::string_view>> rows;
  for (const Flag& flag : flags) {
    const std::string letter = flag.letter ? fmt::format("-{},", flag.letter) : "";
    rows.emplace_back(fmt::format("{:4}{} {}", letter, flag.spelling(), flag.value), flag.help);
  }
  return fmt::format("{}.\n\n{}\nFlags:\n{}\n{}", command.summary, usage, two_columns(rows),
                     command.epilogue);
}

}  // namespace nestim
