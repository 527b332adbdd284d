#include <algorithm>
#include <fstream>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <nestim/report/writers/progress.hpp>

#include "cli/terminal.hpp"

namespace nestim {
namespace {

const std::string paper = "simulate '" NESTIM_EXAMPLES "/cousineau-nested/paper.toml' ";

TEST_CASE("results and estimates are the same bytes on any number of threads") {
  const Terminal terminal;
  const std::string command = paper + "--set simulate.replications=35 --format json -q ";
  const Outcome one = terminal.nestim(command + "--threads 1 --estimates one.csv");
  const Outcome all = terminal.nestim(command + "--threads 8 --estimates all.csv");
  CHECK(one.exit == 0);
  CHECK(one.err.empty());
  CHECK(one.out == all.out);
  CHECK(terminal.read("one.csv") == terminal.read("all.csv"));
  CHECK(std::ranges::count(terminal.read("one.csv"), '\n') == 1 + 15 * 35 * 4 * 3);
  CHECK(one.out != terminal.nestim(command + "--seed 2").out);

  const auto cell = nlohmann::json::parse(one.out)["cells"].back();
  CHECK(cell["truth"]["shape"] == 2);
  CHECK(cell["statuses"].size() == 6);
  CHECK(cell["parameters"]["shift"]["used"] == 35);
  CHECK(cell["parameters"]["shift"]["coverage"].is_null());
}

TEST_CASE("every example runs, as a table and as CSV") {
  const Terminal terminal;
  for (const std::string name : {"cousineau-nested/estimators", "cousineau-nested/off-grid",
                                 "oml-bias/gaussian", "oml-bias/outlier"}) {
    const std::string command =
        "simulate '" NESTIM_EXAMPLES "/" + name + ".toml' --set simulate.replications=2";
    CHECK(holds(terminal.nestim(command).out, "RMSE as a percentage of the truth"));
    CHECK(holds(terminal.nestim(command + " --format csv").out, ",n,strategy,term,truth,used,"));
  }
}

TEST_CASE("estimates may not share a file with the results") {
  const Terminal terminal;
  CHECK(terminal.nestim(paper + "-o a.csv --estimates ./a.csv").exit == 2);
  CHECK(terminal.nestim(paper + "--estimates -").exit == 2);
}

TEST_CASE("Ctrl-C prints what is finished and leaves no file") {
  const Terminal terminal;
  // The shell becomes the program, and is signalled once estimates are being written.
  std::ofstream(terminal / "run.sh")
      << "(for i in $(seq 600); do ls .nestim-*-2.tmp && break; sleep 0.1; done\n"
         " kill -INT $$) >/dev/null 2>&1 &\n"
         "exec env --default-signal=INT '" NESTIM_PROGRAM "' "
      << paper << "--set 'simulate.n=[8, 100000]' -o cells.json --estimates all.csv >out 2>err\n";
  CHECK(std::system(("cd '" + terminal / "" + "' && exec sh run.sh").c_str()) != 0);
  CHECK(nlohmann::json::parse(terminal.read("out"))["complete"] == false);
  CHECK(holds(terminal.read("err"), "interrupted"));
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(terminal / ""))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  CHECK(names == std::vector<std::string>{"err", "out", "rt.csv", "run.sh"});
}

TEST_CASE("the progress line gives the time left, and fits its terminal") {
  CHECK(progress_line(0.5, 90, 80) == "[###############...............]  50%  1 min 30 s left");
  CHECK(progress_line(0.25, 1300, 30) == " 25%  1 h 5 min left");
  CHECK(progress_line(0, 1, 20) == "  0%");
}

}  // namespace
}  // namespace nestim
