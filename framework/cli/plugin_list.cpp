#include <fmt/format.h>

#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/report/plugins.hpp>

namespace nestim {
namespace {

Exit run_plugin_list(const Arguments& arguments) {
  if (!arguments.operands().empty())
    throw Error("", fmt::format("'plugin list' does not take '{}'", arguments.operands().front()),
                "To add a folder of plugins, use --plugin-dir DIR.");
  const Format format = format_from(arguments);
  OutputFile output = output_from(arguments);
  write_plugins(describe_plugins(resources_from(arguments).registry), format, output.sink());
  output.commit();
  return Exit::done;
}

}  // namespace

Command plugin_list_command() {
  return {.name = "plugin list",
          .summary = "List the distributions, curves, objectives, estimators and minimizers",
          .forms = {"[FLAGS]"},
          .flags = {flags::plugin_dir, flags::format, flags::output, flags::quiet},
          .epilogue = R"(Examples:
  nestim plugin list
  nestim plugin list --plugin-dir my-family/build --format json

Plugins come from each --plugin-dir, then NESTIM_PLUGIN_PATH, then the bundled folder. The first
of a name wins.
)",
          .run = run_plugin_list};
}

}  // namespace nestim
