#include <algorithm>
#include <charconv>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <fmt/format.h>

#include <nestim/cli/arguments.hpp>
#include <nestim/plan/keywords.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

namespace po = boost::program_options;

std::vector<po::option> parse(const std::vector<std::string>& words, std::span<const Flag> flags) {
  po::options_description known;
  for (const Flag& flag : flags) {
    std::string names(flag.name);
    if (flag.letter) names += {',', flag.letter};
    if (flag.value.empty())
      known.add_options()(names.c_str(), "");
    else
      known.add_options()(names.c_str(), po::value<std::string>(), "");
  }
  // An abbreviation that works today would break when a flag is added.
  constexpr int style =
      po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words)
        .options(known)
        .style(style)
        .allow_unregistered()
        .run()
        .options;
  } catch (const po::error& error) {
    throw Error("", error.what(), "See --help for the flags and their values.");
  }
}

[[noreturn]] void throw_unknown(std::string_view word, std::span<const Flag> flags) {
  const std::string_view typed = word.substr(0, word.find('='));
  const std::string_view bare = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  std::vector<std::string> names;
  for (const Flag& flag : flags) names.emplace_back(flag.name);
  std::optional<std::string> meant = nearest_name(bare, names);
  for (const std::string& name : names)
    if (!meant && !bare.empty() && name.starts_with(bare)) meant = name;
  std::string remedy = "See --help for the flags.";
  if (std::ranges::count(names, "set") > 0)
    remedy += " A key of the plan that has none takes --set, as in --set inference.level=0.9.";
  throw Error("", fmt::format("unknown flag '{}'", typed),
              meant ? fmt::format("Did you mean '--{}'?", *meant) : remedy);
}

}  // namespace

Arguments::Arguments(const std::vector<std::string>& words, std::span<const Flag> flags) {
  for (const po::option& option : parse(words, flags)) {
    if (option.position_key >= 0) {
      operands_.push_back(option.value.front());
      continue;
    }
    const auto flag = std::ranges::find(flags, option.string_key, &Flag::name);
    if (flag == flags.end()) throw_unknown(option.original_tokens.front(), flags);
    const std::string value = option.value.empty() ? "" : option.value.front();
    // Program_options takes whatever follows as the value, even the next flag.
    if (option.original_tokens.size() > 1 && value.starts_with("--"))
      throw Error(flag->spelling(), fmt::format("needs its {} before '{}'", flag->value, value));
    if (!flag->repeats && !flag->value.empty() && has(*flag))
      throw Error(flag->spelling(), "is given twice", "Keep one.");
    given_.emplace_back(option.string_key, value);
  }
}

std::vector<std::string> Arguments::values(const Flag& flag) const {
  std::vector<std::string> found;
  for (const auto& [name, value] : given_)
    if (name == flag.name) found.push_back(value);
  return found;
}

std::optional<std::string> Arguments::value(const Flag& flag) const {
  const std::vector<std::string> found = values(flag);
  if (found.empty()) return std::nullopt;
  if (found.front().empty())
    throw Error(flag.spelling(), fmt::format("its {} is empty", flag.value));
  return found.front();
}

std::vector<std::string> Arguments::list(const Flag& flag) const {
  std::vector<std::string> items;
  for (const std::string& value : values(flag))
    std::ranges::move(comma_list(value), std::back_inserter(items));
  return items;
}

std::optional<std::uint64_t> Arguments::count(const Flag& flag, std::uint64_t least,
                                              std::uint64_t most) const {
  const std::optional<std::string> typed = value(flag);
  if (!typed) return std::nullopt;
  std::uint64_t number = 0;
  const char* last = typed->data() + typed->size();
  const auto [end, error] = std::from_chars(typed->data(), last, number);
  if (error != std::errc{} || end != last || number < least || number > most)
    throw Error(flag.spelling(),
                fmt::format("must be a whole number from {} to {}, not '{}'", least, most, *typed));
  return number;
}

}  // namespace nestim
