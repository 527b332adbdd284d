// Too little memory, disk or patience on the other side of a pipe, and jobs past a limit.
#include <algorithm>
#include <filesystem>
#include <string>

#include <doctest/doctest.h>

#include "cli/terminal.hpp"

namespace nestim {
namespace {

constexpr auto scarce_plan = R"(
data.file = 'rt.csv'
model.distribution = 'weibull'
simulate = { truth = { scale = 1, shape = 2 }, n = 20, replications = 50 }
)";

bool has_hidden_files(const std::string& folder) {
  return std::ranges::any_of(std::filesystem::directory_iterator(folder), [](const auto& entry) {
    return entry.path().filename().string().starts_with('.');
  });
}

TEST_CASE_FIXTURE(Terminal, "a full disk ends every command with status 2, and loses no file") {
  write("plan.toml", scarce_plan);
  for (const std::string line :
       {"fit plan.toml", "simulate plan.toml", "compare plan.toml", "plugin check brent"}) {
    INFO(line);
    const Outcome outcome = nestim(line + " >/dev/full");
    CHECK(outcome.exit == 2);
    CHECK(holds(outcome.err, "No space left"));
  }
  for (const std::string line :
       {"fit plan.toml --output", "fit plan.toml --fitted", "fit plan.toml --report",
        "simulate plan.toml --estimates", "compare plan.toml --output", "plugin list --output"}) {
    INFO(line);
    write("saved", "old");
    CHECK(nestim(line + " saved >/dev/null", "ulimit -f 0 &&").exit == 2);
    CHECK(read("saved") == "old");
    CHECK(!has_hidden_files(*this / ""));
  }
  CHECK(nestim("plugin new mine", "ulimit -f 0 &&").exit == 2);
  CHECK(!std::filesystem::exists(*this / "mine"));
}

TEST_CASE_FIXTURE(Terminal, "a reader that stops early gets status 2, and no message") {
  write("plan.toml", scarce_plan);
  const Outcome outcome =
      nestim("simulate plan.toml --set simulate.replications=1e9 --estimates pipe",
             "mkfifo pipe && (head -n 1 pipe >first &) &&");
  CHECK(outcome.exit == 2);
  CHECK(outcome.err.empty());
}

TEST_CASE_FIXTURE(Terminal, "too many fits or derived quantities are refused before any is made") {
  std::string rows = "id,x\n";
  for (int id = 0; id < 40'000; ++id) rows += std::to_string(id) + ",1\n";
  write("many.csv", rows);
  std::string strategies = "data = { file = 'many.csv', by = 'id' }\n";
  std::string derived = std::string(scarce_plan) + "[inference.derived]\nlast = 'scale'\n";
  for (int i = 0; i < 256; ++i) {
    strategies += "[[strategy]]\nname = 's" + std::to_string(i) + "'\n";
    derived += "q" + std::to_string(i) + " = 'scale'\n";
  }
  write("strategies.toml", strategies);
  write("derived.toml", derived);
  CHECK(holds(nestim("fit strategies.toml --distribution normal").err, "10240000 fits"));
  CHECK(holds(nestim("fit derived.toml").err, "257 entries, and the limit is 256"));
}

// Sanitizers reserve terabytes of addresses, and an emulator would meet the limits itself.
#if !defined(NESTIM_SANITIZED) && !defined(NESTIM_EMULATED)
TEST_CASE_FIXTURE(Terminal, "running out of memory is status 2 with a message, and loses no file") {
  write("plan.toml", scarce_plan);
  write("saved", "old");
  // The first cell has filled a temporary file by the time that the second fails.
  const Outcome outcome = nestim(
      "simulate plan.toml --set 'simulate.n=[20,5e7]' --set simulate.replications=2000 "
      "--threads 1 --estimates saved",
      "ulimit -v 200000 &&");
  CHECK(outcome.exit == 2);
  CHECK(outcome.err.starts_with("error: out of memory\n"));
  CHECK(read("saved") == "old");
  CHECK(!has_hidden_files(*this / ""));
}

TEST_CASE_FIXTURE(Terminal, "where no thread can be started, one does the work") {
  const std::string line = "fit rt.csv --distribution weibull --by condition --format json";
  const Outcome alone = nestim(line, "ulimit -s 400000 && ulimit -v 200000 &&");
  CHECK(alone.exit == 0);
  CHECK(alone.out == nestim(line).out);
}
#endif

}  // namespace
}  // namespace nestim
