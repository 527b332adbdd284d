// The flags that several commands share, and what they stand for.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <nestim/cli/arguments.hpp>
#include <nestim/plan/keywords.hpp>
#include <nestim/report/pictures/report_files.hpp>
#include <nestim/report/writers/format.hpp>
#include <nestim/report/writers/output_file.hpp>
#include <nestim/study/resources.hpp>

namespace nestim {
namespace flags {

inline constexpr Flag data{"data", "FILE", "Data in place of the plan's; - is standard input"};
inline constexpr Flag set{"set", "KEY=VALUE", "Change a key of the plan; may be repeated", '\0',
                          true};
inline constexpr Flag seed{"seed", "N", "Seed of all random numbers (default: the plan's, or 1)"};
inline constexpr Flag format{
    "format", "FORMAT", "table, json, csv, markdown or latex (default: by --output's extension)"};
inline constexpr Flag output{"output", "FILE", "Write results to FILE, whole or not at all", 'o'};
inline constexpr Flag report{"report", "FILE", "Write a page of tables and plots, as HTML"};
inline constexpr Flag plots{"plots", "DIR", "Save the report's plots there, as SVG files"};
inline constexpr Flag threads{"threads", "N", "Threads to use (default: all available cores)"};
inline constexpr Flag plugin_dir{"plugin-dir", "DIR",
                                 "Look here for plugins first; may be repeated", '\0', true};
inline constexpr Flag quiet{"quiet", "", "No notes on standard error", 'q'};
inline constexpr Flag help{"help", "", "Show this help", 'h'};
inline constexpr Flag version{"version", "", "Show the version"};

}  // namespace flags

// --data, --seed and each --set, after the keywords of other flags.
Overrides overrides_from(const Arguments& arguments, std::vector<Keyword> keywords = {});
// --format, or else the extension of --output.
Format format_from(const Arguments& arguments);
// --output, which may not be one of `inputs`.
OutputFile output_from(const Arguments& arguments, std::span<const std::string> inputs = {});
// --report and --plots.
ReportFiles report_from(const Arguments& arguments, std::span<const std::string> inputs);
// Throws if `flag` would write where --output or one of `others` does.
void refuse_shared_output(const Arguments& arguments, const Flag& flag,
                          std::initializer_list<Flag> others = {});
// --plugin-dir, --threads and --mpi.
Resources resources_from(const Arguments& arguments);

}  // namespace nestim
