#include <initializer_list>
#include <string>

#include <doctest/doctest.h>

#include <nestim/plan/read.hpp>
#include <nestim/plan/write.hpp>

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

TEST_CASE("a link of a chain is chosen by number or by name, or all are") {
  const auto after = [](std::string_view typed) {
    return with({typed},
                "model.minimize = 'x'\nstrategy = { minimizer = ['a', 'b'], fallback = 'c' }")
        .strategies.at(0);
  };
  for (const char* typed : {"strategy.minimizer.1.steps=9", "strategy.minimizer.b.steps=9"}) {
    CHECK(after(typed).minimizer.options.empty());
    CHECK(after(typed).then.at(0).options.size() == 1);
  }
  CHECK(after("strategy.minimizer.steps=9").minimizer.options.size() == 1);
  CHECK(after("strategy.minimizer.steps=9").then.at(0).options.size() == 1);
  CHECK(after("strategy.minimizer.0=").minimizer.name == "b");
  CHECK(after("strategy.fallback.steps=9").fallback.at(0).options.size() == 1);
  CHECK(after("strategy.fallback.1=d").fallback.at(1).name == "d");
}

TEST_CASE("every key of an objective and its strategy is printed as it was read") {
  for (const std::string objective :
       {R"(minimize = "x")", R"(minimize = ["x", "y"])", R"(residuals = ["x"])",
        R"(objective = { name = "f", n = 3 })"}) {
    const std::string text = "[model]\n" + objective + R"(
constraints = ["0 <= x <= 1"]
optimum = [0, 1.5]

[[strategy]]
name = "s"
minimizer = ["a", { name = "b", steps = 9 }]
fallback = ["c", "auto"]
starts = 7
raw = true
levels = [
  { parameters = ["x"], minimizer = ["d", "e"], fallback = { name = "f", steps = 2 } },
]
)";
    CHECK(to_toml(parse_plan(text)) == text);
  }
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
