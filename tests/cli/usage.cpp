#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "cli/terminal.hpp"

namespace nestim {
namespace {

TEST_CASE_FIXTURE(Terminal, "help and the version go to standard output") {
  for (const char* line : {"--help", "help", "fit -h", "help fit", "plugin --help"}) {
    const Outcome outcome = nestim(line);
    CHECK(outcome.exit == 0);
    CHECK(holds(outcome.out, "Examples:"));
  }
  CHECK(holds(nestim("fit --help").out, "--print-plan"));
  CHECK(nestim("--version").out.starts_with("nestim "));
}

TEST_CASE_FIXTURE(Terminal, "a mistake ends with status 2, no results, and what to do") {
  write("plan.toml", "[model]\ndistribution = 'weibull'\n");
  const std::string fit = "fit rt.csv --distribution weibull ";
  const std::vector<std::pair<std::string, const char*>> mistakes{
      {"", "Usage:"},
      {"fitt rt.csv", "Did you mean 'fit'?"},
      {"plugin lst", "Did you mean 'plugin list'?"},
      {"plan.toml", "nestim fit plan.toml"},
      {"fit", "needs a plan or a data file"},
      {"fit rt.csv", "Add --distribution"},
      {"fit plan.toml", "plan.toml: the plan names no data file"},
      {"fit absent.toml", "absent.toml: cannot read"},
      {"fit rt.csv --dist weibull", "Did you mean '--distribution'?"},
      {"fit rt.csv --distribution weibul", "--distribution: unknown distribution 'weibul'"},
      {"fit rt.csv --formula 'rt ~ a' --curve boxbod", "cannot go with"},
      {fit + "--by condition rt", "'rt' follows 'rt.csv'"},
      {fit + "--by conditoin", "Did you mean 'condition'?"},
      {fit + "--format jsn", "Did you mean 'json'?"},
      {fit + "--intervals wold", "Did you mean 'wald'?"},
      {fit + "--threads -1", "--threads: must be a whole number"},
      {fit + "--seed 1.5", "--seed: must be a whole number"},
      {fit + "--output --quiet", "--output: needs its FILE"},
      {fit + "--output", "'--output' is missing"},
      {fit + "--response rt --response rt", "given twice"},
      {fit + "--output ./rt.csv", "overwrite this input"},
      {"fit plan.toml --data rt.csv --output plan.toml", "overwrite this input"},
      {fit + "--output absent/fits.csv", "cannot write"},
      {fit + ">/dev/full", "No space left"},
      {fit + "--set 'data.\x1b[2J=1'", "\\x1b[2J"},
  };
  for (const auto& mistake : mistakes) {
    const Outcome outcome = nestim(mistake.first);
    INFO(mistake.first, "\n", outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(outcome.out.empty());
    CHECK(holds(outcome.err, mistake.second));
  }
}

TEST_CASE_FIXTURE(Terminal, "the list of plugins has the broken ones too") {
  write("distribution-junk.so", "not a library");
  const Outcome table = nestim("--plugin-dir . plugin list");
  CHECK(table.exit == 0);
  CHECK(holds(table.out, "shift scale shape"));
  CHECK(holds(table.out, "broken distribution junk"));
  CHECK(holds(nestim("plugin list --format csv").out, "\nminimizer,brent,"));
  CHECK(holds(nestim("plugin list --format json").out, R"("parameters": ["scale", "shape"])"));
}

}  // namespace
}  // namespace nestim
