// The program under a launcher, against the same command in one process.
#include <cstdio>
#include <regex>

#include <doctest/doctest.h>

#include "cli/terminal.hpp"

namespace nestim {
namespace {

const std::string mpiexec = NESTIM_MPIEXEC;
const std::string weibull = " rt.csv --distribution shifted-weibull --response rt";

bool lacks_mpi() {
  if (!mpiexec.empty()) return false;
  REQUIRE_MESSAGE(!std::getenv("NESTIM_TEST_MPI"), "MPI is required, and was not found");
  std::puts("skipped: MPI was not found");
  return true;
}

bool holds_once(std::string_view text, std::string_view part) {
  return holds(text, part) && text.find(part) == text.rfind(part);
}

class Cluster : public Terminal {
 public:
  Cluster() {
    write("study.toml", R"([model]
distribution = "shifted-weibull"
[simulate]
truth = { shift = 300, scale = 100, shape = [1, 2] }
n = [8, 20]
replications = 150
)");
  }

  Outcome job(const std::string& arguments, int ranks = 2) const {
    return nestim(arguments + " --mpi", mpiexec + " -n " + std::to_string(ranks));
  }

  // Rank 0 runs one command, and rank 1 the other.
  Outcome mixed_job(const std::string& first, const std::string& second) const {
    return nestim(second + " --mpi",
                  mpiexec + " -n 1 '" NESTIM_PROGRAM "' " + first + " --mpi : -n 1");
  }

  // The command may write the file "extra".
  void check_same(const std::string& arguments, int ranks = 2) const {
    INFO(arguments);
    std::filesystem::remove(*this / "extra");
    const Outcome one = nestim(arguments);
    const std::string extra = read("extra");
    REQUIRE(one.exit == 0);
    std::filesystem::remove(*this / "extra");
    const Outcome many = job(arguments, ranks);
    CHECK(many.exit == 0);
    CHECK(many.out == one.out);
    CHECK(many.err == one.err);
    CHECK(read("extra") == extra);
  }
};

void check_refusal(const Outcome& outcome, std::string_view words) {
  INFO(outcome.err);
  CHECK(outcome.exit == 2);
  CHECK(outcome.out.empty());
  CHECK(holds_once(outcome.err, "error: "));
  CHECK(holds(outcome.err, words));
}

}  // namespace

TEST_CASE("ranks simulate the same bytes as one process") {
  if (lacks_mpi()) return;
  const Cluster cluster;
  cluster.check_same("simulate study.toml --format json --estimates extra");
  std::string sizes = "5";
  for (int n = 6; n < 106; ++n) sizes += "," + std::to_string(n);
  // More cells than a round has places.
  cluster.check_same(
      "simulate study.toml --format csv --threads 1 --set simulate.replications=2 "
      "--set 'simulate.n=[" +
          sizes + "]'",
      3);
}

TEST_CASE("ranks share groups or resamples, with the same bytes as one process") {
  if (lacks_mpi()) return;
  const Cluster cluster;
  const std::string bootstrap = " --intervals bootstrap --set inference.resamples=41 --format json";
  cluster.check_same("fit" + weibull + " --distribution exgaussian --by condition --format json");
  cluster.check_same("fit" + weibull + bootstrap);
  cluster.check_same("fit" + weibull + bootstrap + " --by condition");
  cluster.check_same("fit" + weibull + bootstrap + " --by condition", 3);
  cluster.check_same("fit '" NESTIM_EXAMPLES "/curves/dose-response.toml' --fitted extra");
}

TEST_CASE("ranks compare as one process does, apart from the times") {
  if (lacks_mpi()) return;
  const Cluster cluster;
  cluster.nestim("fit" + weibull + " --by condition --print-plan -o plan.toml");
  const std::string command = "compare plan.toml --minimizers auto,newton --starts 3 --format json";
  const auto timeless = [](const Outcome& outcome) {
    REQUIRE(outcome.exit == 0);
    return std::regex_replace(outcome.out, std::regex(R"("\w*seconds\w*": *[-+.\w]+)"), "");
  };
  CHECK(timeless(cluster.job(command)) == timeless(cluster.nestim(command)));
}

TEST_CASE("a mistake is printed once") {
  if (lacks_mpi()) return;
  const Cluster cluster;
  check_refusal(cluster.job("simulate study.toml --set model.distribution=weibul"), "weibull");
  check_refusal(cluster.job("simulate study.toml --thread 1"), "--threads");
  check_refusal(cluster.job("simulate study.toml -o absent/cells.csv"), "absent");
  check_refusal(cluster.job("fit - --distribution weibull"), "standard input");
}

TEST_CASE("a rank that fails, or has other work, ends the job") {
  if (lacks_mpi()) return;
  const Cluster cluster;
  check_refusal(cluster.mixed_job("simulate study.toml", "simulate absent.toml"), "rank 1: absent");
  check_refusal(cluster.mixed_job("fit" + weibull, "fit" + weibull + " --by condition"),
                "rank 1: its work differs");
}

TEST_CASE("another MPI's launcher is refused") {
  if (lacks_mpi()) return;
  check_refusal(Cluster().nestim("simulate study.toml --mpi", "SLURM_STEP_NUM_TASKS=64"),
                "64 copies");
}

TEST_CASE("the first of several copies without --mpi says so") {
  const Cluster cluster;
  CHECK(holds(cluster.nestim("fit" + weibull, "PMI_SIZE=4 PMI_RANK=0").err, "add --mpi"));
  CHECK(!holds(cluster.nestim("fit" + weibull, "PMI_SIZE=4 PMI_RANK=1").err, "--mpi"));
  CHECK(!holds(cluster.nestim("fit" + weibull, "SLURM_NTASKS=4").err, "--mpi"));
}

}  // namespace nestim
