#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/cli/cluster.hpp>
#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/plan/suites.hpp>
#include <nestim/plan/write.hpp>
#include <nestim/report/comparison.hpp>
#include <nestim/report/pictures/pages.hpp>
#include <nestim/report/writers/progress.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/report/writers/typeset.hpp>
#include <nestim/study/compare/compare.hpp>
#include <nestim/support/isolated.hpp>

namespace nestim {
namespace {

constexpr Flag minimizers_flag{"minimizers", "NAMES",
                               "A comma list of names, patterns such as 'nlopt:LD_*', all or auto",
                               '\0', true};
constexpr Flag raw_flag{"raw", "", "Give minimizers the problem as typed: no scaling, no restarts"};
constexpr Flag suite_flag{"suite", "NAMES", "Add the bundled problems of mgh, hs or both", '\0',
                          true};
constexpr Flag problems_flag{"problems", "NAMES",
                             "Only these of the suite; patterns such as 'hs07*'", '\0', true};
constexpr Flag list_problems_flag{"list", "", "List the suite's problems, and stop"};
constexpr Flag print_problem_flag{"print-plan", "", "Show the plan of one of them, and stop"};
constexpr Flag starts_flag{"starts", "N",
                           "Starts on each problem; all but the first are perturbed (default: 1)"};
constexpr Flag spread_flag{"spread", "PERCENT",
                           "Most that a start is moved, of each parameter's scale (default: 50)"};
constexpr Flag budget_flag{"budget", "N", "Most evaluations in a run (default: 100000)"};
constexpr Flag patience_flag{"patience", "SECONDS",
                             "End a run that goes so long without an evaluation (default: 5)"};

CompareSettings settings_from(const Arguments& arguments) {
  CompareSettings settings{.minimizers = arguments.list(minimizers_flag),
                           .raw = arguments.has(raw_flag),
                           .isolate = run_isolated};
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
  Resources resources = resources_from(arguments);
  resources.watcher.progress = [&](double share) { bar.update(share); };
  return compare(plans, settings, resources);
}

void list_problems(std::span<const SuiteProblem> problems, const Sink& sink) {
  TextTable table;
  table.add_column("suite", Align::left, 0);
  table.add_column("problem");
  for (const char* title : {"parameters", "residuals", "constraints"})
    table.add_column(title, Align::right);
  table.add_column("optimum");
  for (const SuiteProblem& problem : problems) {
    const Plan plan = problem.plan();
    table.add(problem.suite);
    table.add(problem.name);
    for (const std::size_t count :
         {plan.parameters.size(), plan.model.residuals.size(), plan.model.constraints.size()})
      table.add(count > 0 ? std::to_string(count) : "");
    table.add(fmt::format("{}", fmt::join(plan.model.optimum, " or ")));
  }
  table.write(sink);
}

Exit show_problems(std::span<const SuiteProblem> problems, const Arguments& arguments) {
  const bool prints_plan = arguments.has(print_problem_flag);
  const std::string flag = (prints_plan ? print_problem_flag : list_problems_flag).spelling();
  const Format format = format_from(arguments);
  const bool suits_format =
      prints_plan ? format == Format::table : format != Format::json && format != Format::csv;
  if (!arguments.operands().empty() || !suits_format ||
      (prints_plan && arguments.has(list_problems_flag)))
    throw Error(flag, "it shows only the suite's problems, as text",
                "Give no plan, no other format, and only one of --list and --print-plan.");
  if (prints_plan && problems.size() > 1)
    throw Error(flag, fmt::format("it shows one problem, and {} are chosen", problems.size()),
                fmt::format("Choose one, as in --problems {}.", problems[0].name));
  if (is_follower()) return Exit::done;
  OutputFile output = output_from(arguments);
  if (!prints_plan) {
    list_problems(problems, typeset(format, output.sink()));
  } else if (const Overrides overrides = overrides_from(arguments); overrides.empty()) {
    output.write(problems[0].text);
  } else {
    output.write(to_toml(problems[0].plan(overrides)));
  }
  output.commit();
  return Exit::done;
}

Exit run_compare(const Arguments& arguments) {
  for (const Flag& flag : {problems_flag, list_problems_flag, print_problem_flag})
    if (arguments.has(flag) && !arguments.has(suite_flag))
      throw Error(flag.spelling(), "it needs a suite", "Add --suite mgh, or --suite hs.");
  const std::vector<SuiteProblem> problems =
      suite_problems(arguments.list(suite_flag), arguments.list(problems_flag));
  if (arguments.has(list_problems_flag) || arguments.has(print_problem_flag))
    return show_problems(problems, arguments);
  if (arguments.operands().empty() && problems.empty())
    throw Error("", "compare needs at least one plan, or a suite",
                "Run 'nestim compare PLAN.toml... --minimizers all', or 'nestim compare --suite "
                "mgh'. 'nestim fit ... --print-plan' writes a plan.");
  const Format format = format_from(arguments);
  const CompareSettings settings = settings_from(arguments);
  std::vector<Plan> plans;
  std::vector<std::string> inputs = arguments.operands();
  for (const std::string& path : arguments.operands()) {
    plans.push_back(read_plan(path, overrides_from(arguments)));
    inputs.push_back(plans.back().data.file);
  }
  for (const SuiteProblem& problem : problems)
    plans.push_back(problem.plan(overrides_from(arguments)));
  refuse_streams(inputs);
  if (is_follower()) {
    compare(plans, settings, resources_from(arguments));
    return Exit::done;
  }
  OutputFile output = output_from(arguments, inputs);
  ReportFiles report = report_from(arguments, inputs);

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
      .forms = {"PLAN.toml... [--minimizers NAMES] [FLAGS]",
                "--suite NAMES [--minimizers NAMES] [FLAGS]"},
      .flags = {minimizers_flag,    raw_flag,     suite_flag,     problems_flag, list_problems_flag,
                print_problem_flag, starts_flag,  spread_flag,    budget_flag,   patience_flag,
                flags::data,        flags::set,   flags::seed,    flags::format, flags::output,
                flags::report,      flags::plots, flags::threads, flags::mpi,    flags::plugin_dir,
                flags::quiet},
      .epilogue = R"(Examples:
  nestim compare nested-and-flat.toml
  nestim compare plans/*.toml --minimizers 'auto,newton,nlopt:LD_*' --starts 10
  nestim compare trials.toml --minimizers all --budget 2000 --output runs.csv
  nestim compare --suite mgh --minimizers 'levenberg-marquardt,nlopt:LD_*' --raw
  nestim compare --suite hs --problems 'hs07*' --minimizers 'sqp(tolerance=1e-6,1e-12)'

Each group and model of a plan is a problem, and auto is the default search. A run is solved if it
ends at a feasible point with the value of the plan's `optimum` or, without one, of the best
certified optimum, whatever the minimizer claimed. NAME(OPTION=A,B) tries each value. One that
cannot take a problem, fails, crashes or hangs is a row with the reason; the exit status is still 0.
)",
      .run = run_compare};
}

}  // namespace nestim
