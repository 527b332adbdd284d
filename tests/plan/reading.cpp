#include <filesystem>
#include <string>

#include <doctest/doctest.h>

#include <nestim/plan/read.hpp>
#include <nestim/plan/write.hpp>

#include "data/scratch_file.hpp"

namespace nestim {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view every_key = R"toml([data]
file = "/data/trials.csv"
skip = 60
columns = ["y", "x \"1\"", "größe"]
separator = "\u0009"
decimal = ","
response = "y"
by = ["id", "condition"]
where = "rt < 3 and censor == 'FALSE'"
event = { column = "status", observed = "1" }
count = "count"
truncate = { lower = 0.25, upper = inf }
resolution = 0.001
sigma = "sy"
sigma_x = { x = "sx", "day 1" = "sd" }

[model]
distribution = ["weibull", "gamma"]
formula = "y ~ a*x"

[parameters]
shift = { lower = -1e-300 }
shape = { start = 0.30000000000000004, upper = 1e+16, prior = { distribution = "lognormal", sdlog = 0.5, meanlog = 0.4 } }
scale = { per = "condition" }
"scale[0.5]" = { fixed = 2 }
mean = { formula = "exp(a + b*arr)" }
a = {}

[[strategy]]
name = "flat"
estimator = { name = "oml", unit = 1, form = "product" }
minimizer = "gradient-descent"

[[strategy]]
name = "mixed"
levels = [
  { parameters = ["shift"], estimator = "mps", minimizer = "brent" },
  { parameters = ["shape", "scale"] },
]

[inference]
intervals = "bootstrap"
level = 0.9
resamples = 200
derived = { ratio = "scale/shape", b10 = "quantile(0.1)" }
at = { arr = 28.78, condition = "speed" }
orthogonal_error = true

[simulate]
truth = { shift = [300], shape = [1, 1.5, 2] }
n = [8, 16]
replications = 50
seed = 9223372036854775807
)toml";

TEST_CASE("each key reaches its field") {
  const Plan plan = parse_plan(every_key, "studies/one.toml");
  CHECK(plan.name == "one");
  CHECK(plan.data.file == "/data/trials.csv");
  CHECK(plan.data.format.skip == 60);
  CHECK(plan.data.format.separator == '\t');
  CHECK(plan.data.format.decimal == ',');
  CHECK(plan.data.by == Names{"id", "condition"});
  CHECK(plan.data.event->column == "status");
  CHECK(plan.data.truncate_lower == 0.25);
  CHECK(plan.model.distributions == Names{"weibull", "gamma"});
  CHECK(plan.parameters.at(1).second.start == 0.1 + 0.2);
  CHECK(plan.parameters.at(1).second.upper == 1e16);
  CHECK(plan.parameters.at(3).second.fixed == 2);
  CHECK(std::get<double>(plan.strategies.at(0).estimator.options.at(0).second) == 1);
  CHECK(plan.strategies.at(1).levels.at(0).estimator.name == "mps");
  CHECK(plan.strategies.at(1).levels.at(0).minimizer.name == "brent");
  CHECK(plan.inference.intervals == Intervals::bootstrap);
  CHECK(plan.simulate->n == std::vector<std::size_t>{8, 16});
  CHECK(plan.seed == 9223372036854775807U);
}

TEST_CASE("a plan is written as it was read, with its keys in order") {
  CHECK(to_toml(parse_plan(every_key)) == every_key);
  const std::string other = R"([data]
file = "-"
interval = ["from", "to"]

[model]
curve = "boxbod"

[inference]
seed = 7
)";
  CHECK(to_toml(parse_plan(other)) == other);
}

TEST_CASE("each key knows its line, and a missing one that of its table") {
  const Plan plan = parse_plan(every_key, "one.toml");
  CHECK(plan.place("data.response") == "one.toml:7");
  CHECK(plan.place("parameters.shape.start") == "one.toml:23");
  CHECK(plan.place("strategy.1.levels.1.minimizer") == "one.toml:38");
  CHECK(plan.place("strategy.1.estimator") == "one.toml:34");
  CHECK(plan.place("nothing.here") == "one.toml");
}

TEST_CASE("paths are relative to the plan, and are written so that the plan can be moved") {
  const std::string text = "data.file = 'd.csv'\nmodel.curve = 'c'";
  const Plan plan = parse_plan(text, "studies/p.toml");
  CHECK(plan.data.file == "studies/d.csv");
  CHECK(parse_plan(text, "p.toml").data.file == "d.csv");
  CHECK(parse_plan(to_toml(plan), "/elsewhere/p.toml").data.file ==
        std::filesystem::absolute("studies/d.csv").string());
}

TEST_CASE("short forms mean the same as long ones") {
  const ScratchFile file(
      "\xEF\xBB\xBF[data]\r\nby = 'id'\r\nseparator = 'space'\r\n"
      "event = { column = 'dead', observed = true }\r\n[model]\r\ndistribution = 'weibull'\r\n"
      "[strategy]\r\nlevels = { parameters = 'shape' }\r\n"
      "[simulate]\r\nn = 1e3\r\ntruth.shape = 2\r\n");
  const Plan plan = read_plan(file.path());
  CHECK(plan.data.by == Names{"id"});
  CHECK(plan.data.format.separator == ' ');
  CHECK(plan.data.event->observed == "true");
  CHECK(plan.strategies.at(0).name == "default");
  CHECK(plan.strategies.at(0).levels.at(0).parameters == Names{"shape"});
  CHECK(plan.place("strategy.0.levels.0.parameters") == file.path() + ":8");
  CHECK(plan.simulate->n.at(0) == 1000);
  CHECK(plan.simulate->truth.at(0).second == std::vector{2.0});
}

TEST_CASE("several unnamed strategies are named after their settings") {
  const Plan plan = parse_plan(
      "model.curve = 'c'\n"
      "strategy = [{}, {estimator = 'mps'}, {minimizer = 'brent', levels = [{parameters = 'a'}]}]");
  CHECK(plan.strategies.at(0).name == "default");
  CHECK(plan.strategies.at(1).name == "mps");
  CHECK(plan.strategies.at(2).name == "nested+brent");
}

}  // namespace
}  // namespace nestim
