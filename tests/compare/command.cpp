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

TEST_CASE_FIXTURE(TwoPlans, "the suites run beside plans, from any folder") {
  const json result =
      json::parse(compare("--suite mgh,hs --problems 'rosenbrock,HS07[12]' --format json").out);
  const json& runs = result["runs"];
  REQUIRE(runs.size() == 6);
  CHECK(runs[3]["problem"] == "01-rosenbrock");
  CHECK(runs[4]["problem"] == "hs071");
  CHECK(runs[4]["best_known"] == 17.0140172892);
  CHECK(result["problems"][4]["stated"] == json::array({17.0140172892}));
  CHECK(result["ranking"][0]["minimizer"] == "auto");
  CHECK(result["ranking"][0]["solved"] == 6);
  for (const char* kind : {"data_profiles", "performance_profiles"}) {
    REQUIRE(result[kind].size() == 4);
    CHECK(result[kind][1]["accuracy"] == 1e-3);
    CHECK(result[kind][1]["steps"].back()[1] == 1);
  }
}

TEST_CASE_FIXTURE(Terminal, "the suites' problems can be listed, and printed as plans") {
  CHECK(std::ranges::count(nestim("compare --suite mgh --list").out, '\n') == 1 + 35);
  CHECK(std::ranges::count(nestim("compare --suite hs,HS --list").out, '\n') == 1 + 62);
  const std::string printing = "compare --suite hs --problems hs071 --print-plan ";
  CHECK(nestim(printing + "--output own.toml").exit == 0);
  CHECK(read("own.toml").starts_with("# Problem 71 of Hock and Schittkowski"));
  CHECK(holds(nestim("fit own.toml").out, "17.014"));
  CHECK(holds(nestim(printing + "--set parameters.x1.start=1.75").out, "1.75"));
}

TEST_CASE_FIXTURE(Terminal, "the table points out those who end below a stated optimum") {
  const Outcome outcome =
      nestim("compare --suite mgh --problems beale --set model.optimum=1 --minimizers auto,newton");
  CHECK(holds(outcome.out, "ended below every stated optimum of 05-beale. Check"));
}

TEST_CASE_FIXTURE(Terminal, "a mistake about a suite names its remedy") {
  for (const auto& [flags, remedy] :
       {std::pair("--suite mhg", "Did you mean 'mgh'?"),
        std::pair("--suite hs --problems hs71", "Did you mean 'hs071'?"),
        std::pair("--problems hs071", "Add --suite"),
        std::pair("--suite hs --print-plan", "Choose one"),
        std::pair("--suite hs --list --format json", "no other format"),
        std::pair("--suite hs --raw", "Name one with --minimizers")}) {
    const Outcome outcome = nestim(std::string("compare ") + flags);
    CHECK(outcome.exit == 2);
    CHECK_MESSAGE(holds(outcome.err, remedy), outcome.err);
  }
}

TEST_CASE_FIXTURE(Terminal, "a sweep survives the comma list, and the table says what was seen") {
  write("curve.csv", "x,y\n1,2.1\n2,3.9\n3,6.2\n4,7.8\n");
  write("curve.toml", "[data]\nfile = 'curve.csv'\n[model]\nformula = 'y ~ a*x'\n");
  const std::string command = "compare curve.toml --minimizers 'newton(tolerance=0.5,0.25),brent' ";
  std::string table = nestim(command).out;
  std::ranges::replace(table, '\n', ' ');
  CHECK(table.starts_with("3 contenders"));
  CHECK(holds(table, "newton(tolerance=0.25)"));
  CHECK(holds(table, "see the logarithm of the sum of squares"));
  CHECK(holds(nestim(command + "--format csv").out, ",false,log_squares,"));
  CHECK(holds(nestim(command + "--format csv --raw").out, ",true,half_squares,"));
}

TEST_CASE_FIXTURE(TwoPlans, "mistakes in the command end it with status 2") {
  CHECK(nestim("compare").exit == 2);
  for (const char* flags : {"--minimizers newtn", "--starts 0", "--budget x", "--output rt.csv"})
    CHECK(compare(flags).exit == 2);
}

}  // namespace nestim
