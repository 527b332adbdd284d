// Writing a plugin, from the folder that `plugin new` makes to a fit.
#include <map>

#include <doctest/doctest.h>

#include "cli/terminal.hpp"

namespace nestim {
namespace {

const std::string variants = " --plugin-dir '" VARIANT_DIR "'";

TEST_CASE_FIXTURE(Terminal, "the scaffolds, the tutorial and a plugin in C pass their checks") {
  const Outcome outcome = nestim(
      "plugin check frechet density-only decay ridge compass valley epidemic black-box" + variants);
  CHECK_MESSAGE(outcome.exit == 0, outcome.out, outcome.err);
  CHECK_MESSAGE(!holds(outcome.out, "advice"), outcome.out);
  const Outcome plain = nestim("plugin check '" PLAIN_PLUGIN "'");
  CHECK(plain.exit == 0);
  CHECK(holds(plain.out, "skipped: the cdf and survival agree with the density"));
}

TEST_CASE_FIXTURE(Terminal, "a wrong plugin fails, and is told where") {
  const std::map<std::string, std::string> faults{{"twins", "two variables named 'x'"},
                                                  {"unbounded", "outside the bounds"},
                                                  {"spendthrift", "after NESTIM_STOP"},
                                                  {"crashing", "crashed"}};
  for (const auto& [name, words] : faults) {
    const Outcome outcome = nestim(("plugin check " + name).append(variants));
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit == 1);
    CHECK(holds(outcome.out, words));
  }
  CHECK(holds(nestim("plugin check weibul").err, "Did you mean 'weibull'?"));
  CHECK(nestim("plugin check ./rt.csv").exit == 2);
}

TEST_CASE_FIXTURE(Terminal, "plugin check outlives a plugin that dies while it loads") {
  for (const std::string name : {"throw-on-load", "crash-on-load", "exit-on-load"}) {
    const Outcome outcome =
        nestim("plugin check " + name + " --plugin-dir '" VARIANT_DIR "/dying'");
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit == 1);
    CHECK(holds(outcome.out, "FAILED"));
  }
}

TEST_CASE_FIXTURE(Terminal, "a density alone is fitted as the whole family is") {
  const auto figures = [&](const std::string& family) {
    const Outcome outcome = nestim("fit plan.toml --set model.distribution=" + family + variants);
    CHECK_MESSAGE(outcome.exit == 0, outcome.err);
    const std::size_t first = outcome.out.find("parameter");
    return outcome.out.substr(first, outcome.out.find("BIC") - first);
  };
  REQUIRE(nestim("plugin new mine").exit == 0);
  write("plan.toml", read("mine/plan.toml"));
  write("data.csv", read("mine/data.csv"));
  CHECK(figures("density-only") == figures("weibull"));
  CHECK(figures("shifted-density-only") == figures("shifted-weibull"));
  CHECK(nestim("simulate plan.toml --set model.distribution=density-only" + variants).exit == 0);

  write("trend.csv", "t,y\n1,2\n2,2.5\n3,5\n4,4\n5,9\n6,7\n7,16\n8,13\n");
  write("plan.toml", "data.file = 'trend.csv'\nmodel.formula = 'y ~ a*exp(b*t)'\n");
  CHECK(nestim("fit plan.toml --set model.distribution=density-only" + variants).exit == 0);
}

TEST_CASE_FIXTURE(Terminal, "a plugin in C goes through a whole fit") {
  std::filesystem::copy_file(PLAIN_PLUGIN, *this / "distribution-plain.so");
  write("x.csv", "x\n1\n2\n3\n7.5\n");
  const Outcome outcome = nestim("fit x.csv --distribution plain --plugin-dir .");
  CHECK(outcome.exit == 0);
  CHECK(holds(outcome.out, "3.38        1.69"));
  CHECK(nestim("fit x.csv --distribution plain").exit == 2);
}

TEST_CASE_FIXTURE(Terminal, "plugin new overwrites nothing, and refuses unusable names") {
  REQUIRE(nestim("plugin new mine").exit == 0);
  write("mine/mine.cpp", "edited");
  const auto before = files();
  for (const char* name : {"mine", "rt.csv", "a/b", "'a b'", "a:b", "''", "shifted-a", "a --kind x",
                           "a b", "curve a --kind curve"})
    CHECK(nestim(std::string("plugin new ") + name).exit == 2);
  CHECK(read("mine/mine.cpp") == "edited");
  CHECK(files() == before);
}

TEST_CASE_FIXTURE(Terminal, "the plan of each kind of scaffold fits and simulates") {
  const std::map<std::string, std::string> kinds{{"frechet", "distribution"},
                                                 {"decay", "curve"},
                                                 {"ridge", "estimator"},
                                                 {"compass", "minimizer"}};
  for (const auto& [name, kind] : kinds) {
    REQUIRE(nestim(("plugin new " + name).append(" --kind ").append(kind)).exit == 0);
    for (const char* command : {"fit ", "simulate "}) {
      const Outcome outcome = nestim((command + name).append("/plan.toml").append(variants));
      CHECK_MESSAGE(outcome.exit == 0, outcome.out, outcome.err);
    }
  }
}

TEST_CASE_FIXTURE(Terminal, "the scaffold of an objective is minimized, with its option") {
  REQUIRE(nestim("plugin new objective valley").exit == 0);
  const std::string command = "fit valley/plan.toml" + variants;
  const Outcome many = nestim(command + " --set model.objective.n=100");
  CHECK_MESSAGE(many.exit == 0, many.out, many.err);
  CHECK(holds(many.out, "x100"));
  write("plain.toml", "model.objective = 'valley'");
  const Outcome refused = nestim("fit plain.toml --set model.objective.n=2.5" + variants);
  CHECK(refused.exit == 2);
  CHECK(holds(refused.err, "cannot make the objective 'valley': n must be whole"));
}

TEST_CASE_FIXTURE(Terminal, "the manual's objective has one minimum, traced or differenced") {
  const auto estimates = [&](const std::string& name, const std::string& flags) {
    write("plan.toml", "model.objective = '" + name + "'");
    const Outcome outcome = nestim("fit plan.toml" + variants + flags);
    CHECK_MESSAGE(outcome.exit == 0, outcome.out, outcome.err);
    const std::size_t first = outcome.out.find("infection");
    return outcome.out.substr(first, outcome.out.find("\n\n", first) - first);
  };
  const std::string traced = estimates("epidemic", "");
  CHECK(estimates("black-box", "") == traced);
  CHECK(estimates("black-box", " --set strategy.minimizer=levenberg-marquardt") == traced);
}

TEST_CASE_FIXTURE(Terminal, "plugin list shows objectives, and outlasts a broken one") {
  const Outcome outcome = nestim("plugin list --format csv" + variants);
  CHECK(outcome.exit == 0);
  CHECK(holds(outcome.out, "x18 x19 x20,n,derivatives,"));
  CHECK(holds(nestim("plugin list" + variants).out, "x1 x2 ... x20 (20 in all)"));
  CHECK(holds(outcome.out, "infection recovery,,values-only least-squares,"));
  CHECK(holds(outcome.out, "two variables named 'x'"));
}

#ifdef CMAKE_PROGRAM
TEST_CASE_FIXTURE(Terminal, "a scaffold builds as it stands, and passes its own test") {
  REQUIRE(nestim("plugin new mine").exit == 0);
  const std::string cmake = " && '" CMAKE_PROGRAM "' ";
  const std::string line = "cd '" + *this / "mine" + "'" + cmake +
                           "-B build -DNESTIM_CPU_LEVELS=baseline" + cmake + "--build build" +
                           cmake + "--build build --target test";
  CHECK(std::system(line.c_str()) == 0);
}
#endif

}  // namespace
}  // namespace nestim
