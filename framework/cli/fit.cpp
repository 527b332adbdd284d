#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/core.h>

#include <nestim/cli/band_files.hpp>
#include <nestim/cli/cluster.hpp>
#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/cli/report_files.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/plan/write.hpp>
#include <nestim/report/fits.hpp>
#include <nestim/report/pictures/pages.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// A flag that stands for a key of the plan. One that repeats gives a list.
struct KeyFlag {
  Flag flag;
  const char* key;
  const char* replaces = nullptr;  // a key of the plan that it cannot go with
};

constexpr auto key_flags = std::to_array<KeyFlag>({
    {{"distribution", "NAMES", "Distribution to fit, or a comma list to rank by AIC", '\0', true},
     "model.distribution"},
    {{"formula", "TEXT", "Curve to fit, such as 'y ~ a*exp(-b*x)'"},
     "model.formula",
     "model.curve"},
    {{"curve", "NAME", "Compiled curve to fit"}, "model.curve", "model.formula"},
    {{"log-density", "TEXT", "Each row's log-likelihood, such as 'log(r) - r*x'"},
     "model.log_density"},
    {{"response", "COLUMN", "Column to fit, if the formula or the file leaves a choice"},
     "data.response"},
    {{"trials", "COLUMN", "Column with each row's number of trials, for a binomial"},
     "data.trials"},
    {{"by", "COLUMNS", "Fit each group of these columns on its own; a comma list", '\0', true},
     "data.by"},
    {{"where", "TEXT", "Rows to keep, such as \"rt < 3 and block != 'practice'\""}, "data.where"},
    {{"estimator", "NAME", "Criterion to optimize (default: ml)"}, "strategy.estimator"},
    {{"minimizer", "NAME", "Search to use (default: whatever suits the model)"},
     "strategy.minimizer"},
    {{"intervals", "KIND", "profile (default), wald, bootstrap or none"}, "inference.intervals"},
});

constexpr Flag print_plan{"print-plan", "", "Show the plan that all this stands for, and stop"};

Overrides all_overrides(const Arguments& arguments) {
  Overrides overrides;
  for (const auto& [flag, key, replaces] : key_flags) {
    if (!arguments.has(flag)) continue;
    if (replaces) overrides.insert(overrides.begin(), Override::removal(replaces));
    overrides.push_back(flag.repeats
                            ? Override::list(key, arguments.list(flag), flag.spelling())
                            : Override::text(key, *arguments.value(flag), flag.spelling()));
  }
  const Overrides common = overrides_from(arguments);
  overrides.insert(overrides.end(), common.begin(), common.end());
  return overrides;
}

bool names_model(const Overrides& overrides) {
  return std::ranges::any_of(overrides, [](const Override& change) {
    return change.value && change.key.starts_with("model");
  });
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
  if (files.empty() && !arguments.has(flags::data))
    throw Error("", "fit needs a plan or a data file",
                "Run 'nestim fit PLAN.toml', or 'nestim fit DATA --distribution NAME'.");

  Overrides overrides = all_overrides(arguments);
  if (!files.empty()) {
    if (is_plan(files[0], arguments, overrides)) return read_plan(files[0], overrides);
    if (arguments.has(flags::data))
      throw Error(flags::data.spelling(), fmt::format("the data are already in '{}'", files[0]),
                  "It replaces the data of a plan. Give one data file.");
    overrides.insert(overrides.begin(), Override::text("data.file", files[0], ""));
  }
  if (!names_model(overrides))
    throw Error("", "there is no model to fit to the data",
                "Add --distribution, --formula or --curve. 'nestim plugin list' shows the names.");
  return parse_plan("", "", overrides);
}

Exit run_fit(const Arguments& arguments) {
  const Format format = format_from(arguments);
  const Plan plan = plan_from(arguments);
  std::vector<std::string> inputs = arguments.operands();
  inputs.push_back(plan.data.file);
  refuse_streams(inputs);
  if (is_follower()) {
    if (!arguments.has(print_plan)) fit(plan, resources_from(arguments));
    return Exit::done;
  }
  OutputFile output = output_from(arguments, inputs);
  if (arguments.has(print_plan)) {
    output.write(to_toml(plan));
    output.commit();
    return Exit::done;
  }
  BandFiles band_files(arguments, inputs);
  ReportFiles report(arguments, inputs);
  Diagnostics diagnostics;
  FitVisitor visit;
  if (band_files.are_wanted())
    visit = [&](std::size_t index, Fitter& fitter) { band_files.take(index, fitter); };
  const Fits fits =
      fit(plan, resources_from(arguments), visit, report.is_wanted() ? &diagnostics : nullptr);
  print_notes(fits.notes, arguments);
  band_files.write(fits);
  write_fits(fits, format, output.sink());
  output.commit();
  if (report.is_wanted()) report.write(page_of(fits, diagnostics), {&plan, 1}, fits.notes);
  return std::ranges::all_of(fits.fits, is_optimum, &Fit::status) ? Exit::done : Exit::some_failed;
}

}  // namespace

Command fit_command() {
  std::vector<Flag> known;
  known.reserve(key_flags.size());
  for (const KeyFlag& entry : key_flags) known.push_back(entry.flag);
  known.insert(known.end(),
               {flags::data, flags::set, flags::seed, print_plan, flags::format, flags::output,
                flags::report, flags::plots, flags::fitted, flags::bands, flags::threads,
                flags::mpi, flags::plugin_dir, flags::quiet});
  return {.name = "fit",
          .summary = "Estimate each model in each group of the data, by each strategy",
          .forms = {"PLAN.toml [FLAGS]", "DATA --distribution NAMES [FLAGS]",
                    "DATA --formula TEXT [FLAGS]"},
          .flags = std::move(known),
          .epilogue = R"(Examples:
  nestim fit trials.csv --distribution shifted-weibull --response rt --by id,condition
  nestim fit trials.csv --distribution exgaussian,shifted-lognormal --where 'rt < 3'
  nestim fit decay.csv --formula 'y ~ a*exp(-b*x)' --print-plan > decay.toml
  nestim fit decay.toml --set parameters.b.lower=0 --output fits.csv

Flags override the plan. The exit status is 0 if every fit is converged or at_bound, 1 if all was
printed but some fit has another status, and 2 if nothing useful could be done.
)",
          .run = run_fit};
}

}  // namespace nestim
