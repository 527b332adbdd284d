#include <initializer_list>
#include <string>

#include <doctest/doctest.h>

#include <nestim/plan/read.hpp>

namespace nestim {
namespace {

using doctest::Contains;

constexpr std::string_view two_strategies = R"(
data = { file = "d.csv", where = "x > 0" }
model.distribution = "weibull"
parameters.shape.start = 2
strategy = [{ name = "one", minimizer = "newton" }, { name = "two", levels = [{ parameters = "a" }] }]
)";

Plan with(std::initializer_list<std::string_view> assignments,
          std::string_view text = two_strategies) {
  Overrides overrides;
  for (const std::string_view typed : assignments) overrides.push_back(Override::assignment(typed));
  return parse_plan(text, "folder/p.toml", overrides);
}

TEST_CASE("a value is TOML, or else a bare word") {
  CHECK(with({"parameters.shape.upper = 5"}).parameters.at(0).second.upper == 5);
  CHECK(with({"parameters.shape={fixed=3}"}).parameters.at(0).second.fixed == 3);
  CHECK(with({"data.by=['a','b']"}).data.by.size() == 2);
  CHECK(with({"data.where='a' == b"}).data.where == "'a' == b");
  CHECK(with({"data.response=1.50"}).data.response == "1.50");
  CHECK(with({"data.response=2020-01-01"}).data.response == "2020-01-01");
  CHECK(with({"data.where="}).data.where.empty());
  CHECK(with({"parameters.scale[0.5].start=1"}).parameters.at(1).first == "scale[0.5]");
}

TEST_CASE("a file named by a flag is relative to the working directory") {
  CHECK(with({}).data.file == "folder/d.csv");
  CHECK(with({"data.file=e.csv"}).data.file == "e.csv");
}

TEST_CASE("a strategy is chosen by number or by name, or all are") {
  CHECK(with({"strategy.1.minimizer=brent"}).strategies.at(0).minimizer.name == "newton");
  CHECK(with({"strategy.two.minimizer=brent"}).strategies.at(1).minimizer.name == "brent");
  CHECK(with({"strategy.1.levels.0.estimator=mps"}).strategies.at(1).levels.at(0).estimator.name ==
        "mps");
  const Plan all = with({"strategy.estimator=mps"});
  CHECK(all.strategies.at(0).estimator.name == "mps");
  CHECK(all.strategies.at(1).estimator.name == "mps");
  CHECK(with({"strategy.0="}).strategies.at(0).name == "two");
  for (const char* key : {"strategy.0.minimizer=brent", "strategy.minimizer=brent"})
    CHECK(with({key}, "model.curve = 'c'").strategies.at(0).minimizer.name == "brent");
}

TEST_CASE("an option joins the plugin that the plan names") {
  const PluginPlan plugin = with({"strategy.0.minimizer.steps=9"}).strategies.at(0).minimizer;
  CHECK(plugin.name == "newton");
  CHECK(plugin.options.at(0).first == "steps");
}

TEST_CASE("the flag is the place of its value, and of its mistakes") {
  CHECK(with({"data.response=rt"}).place("data.response") == "--set data.response");
  CHECK_THROWS_WITH(with({"data.respnse=rt"}), Contains("--set data.respnse: unknown key"));
  CHECK_THROWS_WITH(with({"parameters.shape.fixed=1"}), Contains("--set parameters.shape.fixed: "));
  CHECK_THROWS_WITH(with({"data.response"}), Contains("KEY=VALUE"));
  CHECK_THROWS_WITH(with({"data..by=a"}), Contains("not a key"));
  CHECK_THROWS_WITH(with({"data.by=[a,b]"}), Contains("needs quotes"));
  CHECK_THROWS_WITH(with({"data.file.x=1"}), Contains("single value"));
  CHECK_THROWS_WITH(with({"strategy.5.name=s"}), Contains("no number 5"));
  CHECK_THROWS_WITH(with({"strategy.tow.minimizer=s"}), Contains("Did you mean 'two'?"));
}

}  // namespace
}  // namespace nestim
