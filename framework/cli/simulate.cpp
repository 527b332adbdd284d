#include <fmt/format.h>

#include <nestim/cli/cluster.hpp>
#include <nestim/cli/commands.hpp>
#include <nestim/cli/common_flags.hpp>
#include <nestim/cli/interrupt.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/report/pictures/pages.hpp>
#include <nestim/report/simulation.hpp>
#include <nestim/report/writers/progress.hpp>
#include <nestim/study/simulate/simulate.hpp>

namespace nestim {
namespace {

constexpr Flag estimates_flag{"estimates", "FILE", "Save every replication's estimates as CSV"};

Simulation run_watched(const Plan& plan, const Arguments& arguments,
                       std::optional<OutputFile>& estimates) {
  ProgressBar bar(!arguments.has(flags::quiet));
  Resources resources = resources_from(arguments);
  resources.watcher.progress = [&](double share) { bar.update(share); };
  SimulationWatcher watcher;
  if (membership().team->size() == 1) watcher.stop = &catch_interrupt();
  if (estimates) watcher.replication = EstimatesCsv(estimates->sink());
  return simulate(plan, resources, watcher);
}

Exit run_simulate(const Arguments& arguments) {
  if (arguments.operands().size() != 1)
    throw Error("", "simulate takes one plan", "Run 'nestim simulate PLAN.toml'.");
  const Format format = format_from(arguments);
  const Plan plan = read_plan(arguments.operands().front(), overrides_from(arguments));
  const std::vector<std::string> inputs{arguments.operands().front(), plan.data.file};
  refuse_streams(inputs);
  if (is_follower()) {
    simulate(plan, resources_from(arguments));
    return Exit::done;
  }
  OutputFile output = output_from(arguments, inputs);
  ReportFiles report = report_from(arguments, inputs);
  std::optional<OutputFile> estimates;
  if (const auto path = arguments.value(estimates_flag)) {
    estimates.emplace(*path, inputs);
    refuse_shared_output(arguments, estimates_flag, {flags::report});
  }

  const Simulation simulation = run_watched(plan, arguments, estimates);
  print_notes(simulation.notes, arguments);
  if (!simulation.is_complete()) {
    estimates.reset();
    print_to_standard_error(fmt::format("interrupted after {} of {} cells; no file was written\n",
                                        simulation.finished_cells, simulation.planned_cells));
    OutputFile screen("-");
    write_simulation(simulation, format, screen.sink());
    screen.commit();
    end_as_interrupted();
  }
  write_simulation(simulation, format, output.sink());
  output.commit();
  if (estimates) estimates->commit();
  if (report.is_wanted()) report.write(page_of(simulation), {&plan, 1}, simulation.notes);
  return Exit::done;
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .summary = "Measure each strategy's bias, spread, RMSE and coverage on drawn samples",
          .forms = {"PLAN.toml [FLAGS]"},
          .flags = {estimates_flag, flags::data, flags::set, flags::seed, flags::format,
                    flags::output, flags::report, flags::plots, flags::threads, flags::mpi,
                    flags::plugin_dir, flags::quiet},
          .epilogue = R"(The plan needs a table such as this, in which lists span a grid:
  [simulate]
  truth = { shift = 300, scale = 100, shape = [1, 1.5, 2] }
  n = [8, 32, 128]
  replications = 1000

Examples:
  nestim simulate study.toml --output cells.csv --estimates estimates.csv
  nestim simulate study.toml --set inference.intervals=profile --set simulate.n=16

A plan and a seed give the same bytes on any number of threads. Ctrl-C prints the cells that are
finished, and writes no file.
)",
          .run = run_simulate};
}

}  // namespace nestim
