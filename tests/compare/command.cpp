// `nestim compare` as a user runs it.
#include <algorithm>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "cli/terminal.hpp"

namespace nestim {
namespace {

using nlohmann::json;

class TwoPlans : public Terminal {
 public:
  TwoPlans() {
    const std::string data = "[data]\nfile = 'rt.csv'\nresponse = 'rt'\n";
    write("each.toml", data + "by = 'condition'\n[model]\ndistribution = 'shifted-weibull'\n");
    write("whole.toml", data + "[model]\ndistribution = 'gamma'\n");
  }

  Outcome compare(const std::string& flags) const {
    return nestim("compare each.toml whole.toml " + flags);
  }
};

json without_times(const std::string& text) {
  json result = json::parse(text);
  for (json& standing : result["ranking"]) standing.erase("median_seconds");
  for (json& run : result["runs"]) {
    run.erase("seconds");
    run.erase("seconds_to_target");
  }
  return result;
}

}  // namespace

TEST_CASE_FIXTURE(TwoPlans, "JSON has every run, whatever a minimizer prints") {
  const Outcome outcome =
      compare("--minimizers newton,rogue:chatty --plugin-dir '" ROGUE_DIR "' --format json");
  CHECK(outcome.exit == 0);
  CHECK(holds(outcome.err, "hello from a minimizer"));
  const json runs = json::parse(outcome.out)["runs"];
  REQUIRE(runs.size() == 6);
  CHECK(runs[0]["problem"] == "each");
  CHECK(runs[0]["group"]["condition"] == "speed");
  CHECK(runs[0]["minimizer"] == "newton");
  CHECK(runs[0]["strategy"] == "default");
  CHECK(runs[0]["status"] == "converged");
  CHECK(runs[0]["solved"] == true);
  CHECK(runs[0]["seconds"] > 0);
  CHECK(runs[5]["problem"] == "whole");
  CHECK(runs[1]["false_claim"] == true);
}

TEST_CASE_FIXTURE(TwoPlans, "apart from times, the result does not depend on the threads") {
  const std::string flags = "--minimizers all --starts 2 --budget 300 --format json --threads ";
  const json alone = without_times(compare(flags + "1").out);
  CHECK(alone["ranking"].size() > 30);
  CHECK(alone.dump() == without_times(compare(flags + "2").out).dump());
}

TEST_CASE_FIXTURE(TwoPlans, "CSV has a row for each run, and the groups of any plan") {
  CHECK(compare("--minimizers newton,auto --output runs.csv").exit == 0);
  const std::string csv = read("runs.csv");
  CHECK(csv.starts_with("condition,problem,model,label,parameters,minimizer,strategy,start,"));
  CHECK(holds(csv, "\n,whole,gamma,whole,2,auto,default,0,converged,solved,true,"));
  CHECK(std::ranges::count(csv, '\n') == 7);
}

TEST_CASE_FIXTURE(TwoPlans, "the table ranks, and gives reasons") {
  const std::string table = compare("--minimizers brent,nlopt:LN_NELDERMEAD,newton").out;
  CHECK(table.starts_with("3 contenders on 3 problems"));
  CHECK(holds(table, "1  newton"));
  CHECK(holds(table, "2  nlopt:LN_NELDERMEAD"));
  CHECK(holds(table, "brent cannot take each condition=speed"));
  CHECK(holds(table, "It searches"));
}

TEST_CASE_FIXTURE(TwoPlans, "mistakes in the command end it with status 2") {
  CHECK(nestim("compare").exit == 2);
  for (const char* flags : {"--minimizers newtn", "--starts 0", "--budget x", "--output rt.csv"})
    CHECK(compare(flags).exit == 2);
}

}  // namespace nestim
