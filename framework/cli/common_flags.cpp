#include <algorithm>
#include <filesystem>
#include <limits>

#include <fmt/format.h>

#include <nestim/cli/cluster.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/report/writers/format_choice.hpp>

namespace nestim {
namespace {

constexpr std::uint64_t most_threads = 65'536;

std::filesystem::path destination(const std::string& path) {
  std::error_code ignored;  // OutputFile says what is wrong with a path
  return std::filesystem::weakly_canonical(
      std::filesystem::absolute(path.empty() || path == "-" ? "/dev/stdout" : path), ignored);
}

}  // namespace

Overrides overrides_from(const Arguments& arguments, std::vector<Keyword> keywords) {
  if (const auto file = arguments.value(flags::data))
    keywords.push_back({"file", text_value(*file), flags::data.spelling()});
  if (const auto seed = arguments.count(flags::seed, 0, std::numeric_limits<std::int64_t>::max()))
    keywords.push_back(
        {"seed", integer_value(static_cast<std::int64_t>(*seed)), flags::seed.spelling()});
  for (const std::string& assignment : arguments.values(flags::set))
    keywords.push_back({"set", text_value(assignment)});
  return overrides_of(keywords);
}

Format format_from(const Arguments& arguments) {
  return format_for(arguments.value(flags::format), arguments.value(flags::output).value_or(""),
                    flags::format.spelling());
}

OutputFile output_from(const Arguments& arguments, std::span<const std::string> inputs) {
  return OutputFile(arguments.value(flags::output).value_or("-"), inputs);
}

ReportFiles report_from(const Arguments& arguments, std::span<const std::string> inputs) {
  refuse_shared_output(arguments, flags::report);
  return {arguments.value(flags::report), arguments.value(flags::plots), flags::plots.spelling(),
          inputs};
}

void refuse_shared_output(const Arguments& arguments, const Flag& flag,
                          std::initializer_list<Flag> others) {
  const std::optional<std::string> path = arguments.value(flag);
  if (!path) return;
  std::vector taken{destination(arguments.value(flags::output).value_or(""))};
  for (const Flag& other : others)
    if (const auto its = arguments.value(other)) taken.push_back(destination(*its));
  if (std::ranges::count(taken, destination(*path)) > 0)
    throw Error(flag.spelling(), "other results already go there", "Name a file of its own.");
}

Resources resources_from(const Arguments& arguments) {
  const std::vector<std::string> directories = arguments.values(flags::plugin_dir);
  const std::size_t threads = arguments.count(flags::threads, 0, most_threads).value_or(0);
  return {Registry({.directories = {directories.begin(), directories.end()}}),
          threads > 0 ? threads : membership().default_threads, membership().team};
}

}  // namespace nestim
