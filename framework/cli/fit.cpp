#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/format.h>

#include <nestim/cli/band_files.hpp>
#include <nestim/cli/cluster.hpp>
#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/plan/limits.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/plan/write.hpp>
#include <nestim/report/fits.hpp>
#include <nestim/report/pictures/pages.hpp>
#include <nestim/report/trace_csv.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// Each is the keyword of its name.
constexpr auto plan_flags = std::to_array<Flag>({
    {"distribution", "NAMES", "Distribution to fit, or a comma list to rank by AIC", '\0', true},
    {"formula", "TEXT", "Curve to fit, such as 'y ~ a*exp(-b*x)'"},
    {"link", "NAME", "What the formula gives: identity (default), log, logit or probit"},
    {"curve", "NAME", "Compiled curve to fit"},
    {"log-density", "TEXT", "Each row's log-likelihood, such as 'log(r) - r*x'"},
    {"minimize", "TEXT", "Objective without data, such as '(x - 1)^2 + x*y + y^2'"},
    {"residuals", "TEXTS", "Formulas whose squares add up to the objective; a comma list", '\0',
     true},
    {"objective", "NAME", "Compiled objective to minimize"},
    {"constraint", "TEXT", "What the parameters must meet, such as 'a + b <= 1'; may be repeated",
     '\0', true},
    {"response", "COLUMN", "Column to fit, if the formula or the file leaves a choice"},
    {"trials", "COLUMN", "Column with each row's number of trials, for a binomial"},
    {"by", "COLUMNS", "Fit each group of these columns on its own; a comma list", '\0', true},
    {"where", "TEXT", "Rows to keep, such as \"rt < 3 and block != 'practice'\""},
    {"event", "TEXT", "Rows whose value was observed, such as 'status == 1'; others are censored"},
    {"estimator", "NAME", "Criterion to optimize (default: ml)"},
    {"minimizer", "NAMES", "Search to use, or a comma list to chain (default: whatever suits)"},
    {"fallback", "NAMES", "Search that takes over if the minimizer fails"},
    {"intervals", "KIND", "profile (default), wald, bootstrap or none"},
    {"compute", "NAME=TEXT", "A new column, such as 'old=age >= 70'; may be repeated", '\0', true},
    {"reference", "LEVEL", "A level to hold at 0, such as 't[placebo]'; may be repeated", '\0',
     true},
});

constexpr Flag print_plan{"print-plan", "", "Show the plan that all this stands for, and stop"};
constexpr Flag several_starts{"starts", "N", "Search from N starts, and list the distinct optima"};
constexpr Flag trace_flag{"trace", "FILE", "Save every evaluation of the search as CSV"};
constexpr Flag explain_flag{"explain", "", "Say what the search did, and why it stopped"};

// The uses of a flag that repeats make one list. Help gives one that takes commas a plural.
Node value_of_flag(const Flag& flag, const Arguments& arguments) {
  Node first = text_value(*arguments.value(flag));
  if (!flag.repeats) return first;
  Node list = list_value({});
  for (std::string& item :
       flag.value.ends_with('S') ? arguments.list(flag) : arguments.values(flag))
    list.children.push_back(text_value(std::move(item)));
  return list;
}

Overrides all_overrides(const Arguments& arguments) {
  std::vector<Keyword> keywords;
  for (const Flag& flag : plan_flags)
    if (arguments.has(flag))
      keywords.push_back({std::string(flag.name), value_of_flag(flag, arguments), flag.spelling()});
  if (const auto starts = arguments.count(several_starts, 1, plan_limits::starts))
    keywords.push_back(
        {"starts", integer_value(static_cast<std::int64_t>(*starts)), several_starts.spelling()});
  return overrides_from(arguments, std::move(keywords));
}

bool names_model(const Overrides& overrides) {
  return std::ranges::any_of(overrides, [](const Override& change) {
    return change.value && change.key.starts_with("model") && change.key != "model.constraints";
  });
}

// Null unless a flag gives an objective.
const Override* objective_in(const Overrides& overrides) {
  const auto found = std::ranges::find_if(overrides, [](const Override& change) {
    return change.value && (change.key == "model.minimize" || change.key == "model.residuals" ||
                            change.key == "model.objective");
  });
  return found == overrides.end() ? nullptr : &*found;
}

// A file with no telling extension, such as a pipe, is data only if the flags give it a model.
bool is_plan(const std::string& path, const Arguments& arguments, const Overrides& overrides) {
  constexpr auto of_data =
      std::to_array<std::string_view>({".csv", ".tsv", ".txt", ".dat", ".xlsx"});
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".toml") return true;
  if (path == "-" || std::ranges::count(of_data, extension) > 0) return false;
  return arguments.has(flags::data) || !names_model(overrides);
}

Plan plan_from(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.operands();
  if (files.size() > 1)
    throw Error("", fmt::format("fit takes one file, but '{}' follows '{}'", files[1], files[0]),
                "Put a formula or a filter in quotes, and write a list with commas: --by id,day");

  Overrides overrides = all_overrides(arguments);
  const Override* const objective = objective_in(overrides);
  if (files.empty() && !arguments.has(flags::data) && !objective)
    throw Error("", "fit needs a plan or a data file",
                "Run 'nestim fit PLAN.toml', 'nestim fit DATA --distribution NAME', or 'nestim fit "
                "--minimize TEXT'.");
  if (!files.empty()) {
    if (is_plan(files[0], arguments, overrides)) return read_plan(files[0], overrides);
    if (objective)
      throw Error(objective->place,
                  fmt::format("an objective has no data, but '{}' is not a plan", files[0]),
                  "Leave the file out. To minimize a sum over its rows, type one row's term, "
                  "negated, as --log-density.");
    if (arguments.has(flags::data))
      throw Error(flags::data.spelling(), fmt::format("the data are already in '{}'", files[0]),
                  "It replaces the data of a plan. Give one data file.");
    overrides.insert(overrides.begin(), Override::text("data.file", files[0], ""));
  }
  if (!names_model(overrides))
    throw Error("", "there is no model to fit to the data",
                "Add --distribution, --formula or --curve. 'nestim plugin list' shows the names.");
  return plan_of(overrides);
}

void refuse_bands_of_objective(const Arguments& arguments) {
  for (const Flag& flag : {flags::fitted, flags::bands})
    if (arguments.has(flag))
      throw Error(flag.spelling(), "an objective has no data, and so no fitted values or bands",
                  "--trace saves its values along the search, and --report draws it.");
}

// The file that --trace asks for.
struct TraceFile {
  TraceFile(const std::string& path, std::span<const std::string> inputs)
      : output(path, inputs), csv(output.sink()) {}

  OutputFile output;
  TraceCsv csv;
};

Exit run_fit(const Arguments& arguments) {
  const Format format = format_from(arguments);
  const Plan plan = plan_from(arguments);
  std::vector<std::string> inputs = arguments.operands();
  inputs.push_back(plan.data.file);
  refuse_streams(inputs);
  if (plan.model.is_objective()) refuse_bands_of_objective(arguments);
  Insight insight{.explains = arguments.has(explain_flag)};
  if (is_follower()) {
    if (!arguments.has(print_plan)) fit(plan, resources_from(arguments), {}, nullptr, insight);
    return Exit::done;
  }
  OutputFile output = output_from(arguments, inputs);
  if (arguments.has(print_plan)) {
    output.write(to_toml(plan));
    output.commit();
    return Exit::done;
  }
  BandFiles band_files(arguments, inputs);
  ReportFiles report = report_from(arguments, inputs);
  refuse_shared_output(arguments, trace_flag, {flags::report, flags::fitted, flags::bands});
  std::optional<TraceFile> trace;
  if (const auto path = arguments.value(trace_flag))
    insight.trace = &trace.emplace(*path, inputs).csv;
  Diagnostics diagnostics;
  FitVisitor visit;
  if (band_files.are_wanted())
    visit = [&](std::size_t index, Fitter& fitter) { band_files.take(index, fitter); };
  bool has_failure = false;
  const auto note_failures = [&](const Fits& part) {
    has_failure |= !std::ranges::all_of(part.fits, is_optimum, &Fit::status);
  };
  const PartWriter write_part = writer_in_parts(format, output.sink());
  if (write_part && !visit && !report.is_wanted())
    insight.take_part = [&](const Fits& part) {
      note_failures(part);
      write_part(part, false);
    };
  const Fits fits = fit(plan, resources_from(arguments), visit,
                        report.is_wanted() ? &diagnostics : nullptr, insight);
  print_notes(fits.notes, arguments);
  band_files.write(fits);
  if (trace) trace->output.commit();
  write_part ? write_part(fits, true) : write_fits(fits, format, output.sink());
  output.commit();
  if (report.is_wanted()) {
    const Page page = page_of(fits, diagnostics);
    print_notes(page.notes, arguments);
    report.write(page, {&plan, 1}, fits.notes);
  }
  note_failures(fits);
  return has_failure ? Exit::some_failed : Exit::done;
}

}  // namespace

Command fit_command() {
  std::vector<Flag> known(plan_flags.begin(), plan_flags.end());
  known.insert(known.end(), {several_starts, flags::data, flags::set, flags::seed, print_plan,
                             explain_flag, trace_flag, flags::format, flags::output, flags::report,
                             flags::plots, flags::fitted, flags::bands, flags::threads, flags::mpi,
                             flags::plugin_dir, flags::quiet});
  return {.name = "fit",
          .summary = "Estimate each model in each group of the data, by each strategy",
          .forms = {"PLAN.toml [FLAGS]", "DATA --distribution NAMES [FLAGS]",
                    "DATA --formula TEXT [FLAGS]", "--minimize TEXT [FLAGS]"},
          .flags = std::move(known),
          .epilogue = R"(Examples:
  nestim fit trials.csv --distribution shifted-weibull --response rt --by id,condition
  nestim fit trials.csv --distribution exgaussian,shifted-lognormal --where 'rt < 3'
  nestim fit decay.csv --formula 'y ~ a*exp(-b*x)' --print-plan > decay.toml
  nestim fit decay.toml --set parameters.b.lower=0 --output fits.csv
  nestim fit --minimize 'x^2 + 2*y^2' --constraint 'x + y >= 1' --explain

Flags override the plan. The exit status is 0 if every fit is converged or at_bound, 1 if all was
printed but some fit has another status, and 2 if nothing useful could be done.
)",
          .run = run_fit};
}

}  // namespace nestim
