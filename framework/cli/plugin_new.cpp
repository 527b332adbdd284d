#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/registry/registry.hpp>
#include <nestim/registry/search_path.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

constexpr Flag kind_flag{"kind", "KIND",
                         "distribution (default), curve, objective, estimator or minimizer"};
constexpr std::size_t longest_plugin_name = 64;

std::string scaffold_text(const std::string& file) {
  static const std::map<std::string_view, std::string_view> files{
#include "scaffold_files.inc"
  };
  return std::string(files.at(file));
}

// It may be given before the name, or as a flag.
std::string kind_from(const Arguments& arguments) {
  std::vector<std::string> kinds(named_kinds.size());
  std::ranges::transform(named_kinds, kinds.begin(), kind_name);
  const bool is_operand = arguments.operands().size() > 1;
  std::string kind = is_operand ? arguments.operands().front()
                                : arguments.value(kind_flag).value_or(kinds.front());
  if (std::ranges::count(kinds, kind) == 0)
    throw Error(is_operand ? "" : kind_flag.spelling(), fmt::format("unknown kind '{}'", kind),
                suggestion(kind, kinds));
  return kind;
}

// The name must serve as a folder, a CMake target, a part of a file name and a string in a plan.
void refuse_unusable_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  };
  if (name.empty() || name.size() > longest_plugin_name || !std::ranges::all_of(name, is_plain) ||
      std::isalpha(name.front()) == 0)
    throw Error("", fmt::format("'{}' cannot name a plugin", name),
                fmt::format("Use up to {} letters, digits, '-' and '_', starting with a letter.",
                            longest_plugin_name));
  if (lower_case(name).starts_with(shift_prefix) || lower_case(name) == evaluator_name)
    throw Error("", fmt::format("the name '{}' is reserved", name),
                "'formula' is nestim's own, and 'shifted-NAME' comes with a distribution NAME.");
}

void write_scaffold(const std::string& name, const std::string& kind) {
  const std::filesystem::path prefix = locate_bundled().parent_path().parent_path();
  std::map<std::string, std::string> sources{{"CMakeLists.txt", "project.cmake"},
                                             {name + ".cpp", kind + ".cpp"},
                                             {"plan.toml", kind + ".toml"}};
  if (kind != "objective") sources["data.csv"] = kind == "curve" ? "points.csv" : "values.csv";
  for (const auto& [target, source] : sources) {
    std::string text = scaffold_text(source);
    boost::replace_all(text, "my-plugin", name);
    boost::replace_all(text, "@kind@", kind);
    boost::replace_all(text, "@package@", (prefix / "lib/cmake/nestim").string());
    OutputFile file(fmt::format("{}/{}", name, target));
    file.write(text);
    file.commit();
  }
}

Exit run_plugin_new(const Arguments& arguments) {
  if (arguments.operands().empty() ||
      arguments.operands().size() > (arguments.value(kind_flag) ? 1U : 2U))
    throw Error("", "'plugin new' takes one name, and at most one kind",
                "Run 'nestim plugin new NAME', or 'nestim plugin new KIND NAME'.");
  const std::string& name = arguments.operands().back();
  const std::string kind = kind_from(arguments);
  refuse_unusable_name(name);
  if (std::error_code error; !std::filesystem::create_directory(name, error))
    throw Error(name,
                fmt::format("cannot make this folder: {}", error ? error.message() : "it exists"),
                "Nothing is overwritten: choose another name, or another working directory.");
  try {
    write_scaffold(name, kind);
  } catch (const Error&) {
    std::error_code ignored;  // half a folder would stand in the way of the next attempt
    std::filesystem::remove_all(name, ignored);
    throw;
  }
  print_to_standard_output(fmt::format(R"(Wrote a working {1} in {0}/{0}.cpp. Next:
  cmake -S {0} -B {0}/build && cmake --build {0}/build
  nestim plugin check {0} --plugin-dir {0}/build
  nestim fit {0}/plan.toml --plugin-dir {0}/build
)",
                                       name, kind));
  return Exit::done;
}

}  // namespace

Command plugin_new_command() {
  return {.name = "plugin new",
          .summary = "Write a folder with a working plugin, its build, a plan and a test",
          .forms = {"NAME [FLAGS]", "KIND NAME"},
          .flags = {kind_flag},
          .epilogue = R"(Examples:
  nestim plugin new frechet
  nestim plugin new compass --kind minimizer
  nestim plugin new objective valley

The folder NAME must not exist yet.
)",
          .run = run_plugin_new};
}

}  // namespace nestim
