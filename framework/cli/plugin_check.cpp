#include <fmt/format.h>

#include <nestim/cli/check/check.hpp>
#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

Exit run_plugin_check(const Arguments& arguments) {
  const std::vector<std::string> folders = arguments.values(flags::plugin_dir);
  OutputFile output = output_from(arguments);
  bool all_passed = true;
  for (const CheckResult& result :
       check_plugins(arguments.operands(), {folders.begin(), folders.end()})) {
    output.write(printable_lines(fmt::format("{}: {}", result.subject, result.findings)));
    all_passed = all_passed && result.passed;
  }
  output.commit();
  return all_passed ? Exit::done : Exit::some_failed;
}

}  // namespace

Command plugin_check_command() {
  return {.name = "plugin check",
          .summary = "Test plugins against the interface and their own mathematics",
          .forms = {"[NAME-OR-FILE...] [FLAGS]"},
          .flags = {flags::plugin_dir, flags::output, flags::quiet},
          .epilogue = R"(Examples:
  nestim plugin check frechet --plugin-dir frechet/build
  nestim plugin check frechet/build/distribution-frechet.so

With no name, it checks every plugin on the search path. The exit status is 1 if any check fails.
)",
          .run = run_plugin_check};
}

}  // namespace nestim
