#include <nestim/cli/cluster.hpp>
#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/cli/report_files.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/report/comparison.hpp>
#include <nestim/report/pictures/pages.hpp>
#include <nestim/report/writers/progress.hpp>
#include <nestim/study/compare/compare.hpp>

namespace nestim {
namespace {

constexpr Flag minimizers_flag{"minimizers", "NAMES",
                               "A comma list of names, patterns such as 'nlopt:LD_*', all or auto",
                               '\0', true};
constexpr Flag starts_flag{"starts", "N",
                           "Starts on each problem; all but the first are perturbed (default: 1)"};
constexpr Flag spread_flag{"spread", "PERCENT",
                           "Most that a start is moved, of each parameter's scale (default: 50)"};
constexpr Flag budget_flag{"budget", "N", "Most evaluations in a run (default: 100000)"};
constexpr Flag patience_flag{"patience", "SECONDS",
                             "End a run that goes so long without an evaluation (default: 5)"};

CompareSettings settings_from(const Arguments& arguments) {
  CompareSettings settings{.minimizers = arguments.list(minimizers_flag)};
  settings.starts = arguments.count(starts_flag, 1, 1'000'000).value_or(settings.starts);
  settings.budget = arguments.count(budget_flag, 1, 100'000'000).value_or(settings.budget);
  if (const auto percent = arguments.count(spread_flag, 0, 10'000))
    settings.spread = static_cast<double>(*percent) / 100;
  if (const auto seconds = arguments.count(patience_flag, 1, 1'000'000))
    settings.patience = static_cast<double>(*seconds);
  return settings;
}

Comparison run_watched(const std::vector<Plan>& plans, const CompareSettings& settings,
                       const Arguments& arguments) {
  ProgressBar bar(!arguments.has(flags::quiet));
  return compare(plans, settings, resources_from(arguments),
                 [&](double share) { bar.update(share); });
}

Exit run_compare(const Arguments& arguments) {
  if (arguments.operands().empty())
    throw Error("", "compare needs at least one plan",
                "Run 'nestim compare PLAN.toml... --minimizers all'. 'nestim fit ... --print-plan' "
                "writes a plan.");
  const Format format = format_from(arguments);
  const CompareSettings settings = settings_from(arguments);
  std::vector<Plan> plans;
  std::vector<std::string> inputs = arguments.operands();
  for (const std::string& path : arguments.operands()) {
    plans.push_back(read_plan(path, overrides_from(arguments)));
    inputs.push_back(plans.back().data.file);
  }
  refuse_streams(inputs);
  if (is_follower()) {
    compare(plans, settings, resources_from(arguments));
    return Exit::done;
  }
  OutputFile output = output_from(arguments, inputs);
  ReportFiles report(arguments, inputs);

  const Comparison comparison = run_watched(plans, settings, arguments);
  print_notes(comparison.notes, arguments);
  write_comparison(comparison, format, output.sink());
  output.commit();
  if (report.is_wanted()) report.write(page_of(comparison), plans, comparison.notes);
  return Exit::done;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Rank minimizers, or the plans' own strategies, on the plans' problems",
      .forms = {"PLAN.toml... [--minimizers NAMES] [FLAGS]"},
      .flags = {minimizers_flag, starts_flag, spread_flag, budget_flag, patience_flag, flags::data,
                flags::set, flags::seed, flags::format, flags::output, flags::report, flags::plots,
                flags::threads, flags::mpi, flags::plugin_dir, flags::quiet},
      .epilogue = R"(Examples:
  nestim compare nested-and-flat.toml
  nestim compare plans/*.toml --minimizers 'auto,newton,nlopt:LD_*' --starts 10
  nestim compare trials.toml --minimizers all --budget 2000 --output runs.csv

Each group and model of a plan is a problem, and auto is the default search. A run is solved if it
ends at a certified optimum as good as the best known, whatever the minimizer claimed. One that
cannot take a problem, fails, crashes or hangs is a row with the reason; the exit status is still 0.
)",
      .run = run_compare};
}

}  // namespace nestim
