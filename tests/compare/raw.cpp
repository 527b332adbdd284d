// What a minimizer is given in the raw mode, against arithmetic.
#include <cmath>
#include <numbers>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "cli/terminal.hpp"

namespace nestim {
namespace {

class Spying : public Terminal {
 public:
  Spying() { write("points.csv", "x,y\n1,1003\n2,1001\n3,1008\n"); }

  Outcome fit(const std::string& plan, const std::string& minimizer, bool is_raw = true) const {
    write("plan.toml", plan);
    return nestim("fit plan.toml --quiet --intervals none --format json --plugin-dir '" ROGUE_DIR
                  "' --minimizer " +
                  minimizer + (is_raw ? " --set strategy.raw=true" : ""));
  }
  nlohmann::json seen(const std::string& plan, const std::string& method,
                      bool is_raw = true) const {
    const std::string told = fit(plan, "spy:" + method, is_raw).err;
    REQUIRE_MESSAGE(nlohmann::json::accept(told), told);
    return nlohmann::json::parse(told);
  }
};

void check_numbers(const nlohmann::json& given, const std::vector<double>& expected) {
  REQUIRE(given.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i)
    CHECK(given[i].get<double>() == doctest::Approx(expected[i]).epsilon(1e-11));
}

const std::string in_points = "[data]\nfile = 'points.csv'\n";

}  // namespace

TEST_CASE_FIXTURE(Spying, "a raw objective has the plan's variables, bounds and constraints") {
  const std::string plan = R"(
[model]
minimize = "1000*a^2 + a*b"
constraints = ["50*a + b <= 7"]
[parameters]
a = { start = 3, lower = -20 }
b = { start = 400, upper = 900 }
)";
  const auto raw = seen(plan, "hessian");
  CHECK(raw["raw"] == 1);
  CHECK(raw["half"] == 0);
  CHECK(raw["value"] == 10200);
  CHECK(raw["box"].dump() == "[-20,null,null,900]");
  check_numbers(raw["x"], {3, 400});
  check_numbers(raw["gradient"], {6400, 3});
  check_numbers(raw["hessian"], {2000, 1, 1, 0});
  check_numbers(raw["constraints"], {543});

  const auto scaled = seen(plan, "hessian", false);
  CHECK(scaled["raw"] == 0);
  check_numbers(scaled["x"], {1, 1});
}

TEST_CASE_FIXTURE(Spying, "raw residuals are half their sum of squares, with the Jacobian's root") {
  const auto raw =
      seen("[model]\nresiduals = ['a^2', '8*a']\n[parameters]\na = { start = 3 }", "root");
  CHECK(raw["half"] == 1);
  CHECK(raw["value"] == (81 + 576) / 2.0);
  check_numbers(raw["gradient"], {6 * 9 + 8 * 24});
  CHECK(std::abs(raw["root"][0].get<double>()) == doctest::Approx(10));
}

TEST_CASE_FIXTURE(Spying,
                  "raw least squares of data has no logarithm, whatever is known of the sd") {
  // The residuals are 1, 7 and 4, and their slopes 4, 8 and 12.
  const std::string plan =
      in_points + "[model]\nformula = 'y ~ 1000 + a^2*x'\n[parameters]\na = { start = 2 }\n";
  for (const char* sd : {"", "sd = { fixed = 3 }"}) {
    const auto raw = seen(plan + sd, "hessian");
    CHECK(raw["half"] == 1);
    CHECK(raw["value"] == 33);
    check_numbers(raw["gradient"], {108});
    check_numbers(raw["hessian"], {224 + 2 * (1 + 14 + 12)});
    CHECK(std::pow(seen(plan + sd, "root")["root"][0].get<double>(), 2) == doctest::Approx(224));
  }
}

TEST_CASE_FIXTURE(Spying,
                  "a raw likelihood has no origin in the data, and no logarithm of a scale") {
  const auto raw = seen(in_points + R"(response = "y"
[model]
distribution = "normal"
constraints = ["mean + sd <= 2000"]
[parameters]
mean = { start = 1002 }
sd = { start = 2 }
)",
                        "hessian");
  check_numbers(raw["x"], {1002, 2});
  check_numbers(raw["gradient"], {-6 / 4.0, 3 / 2.0 - 38 / 8.0});
  check_numbers(raw["constraints"], {-996});
  CHECK(raw["value"].get<double>() ==
        doctest::Approx(1.5 * std::log(8 * std::numbers::pi) + 38 / 8.0));
  CHECK(raw["box"][2] > 0);
  CHECK(raw["box"][2] < 1e-9);
  CHECK(raw["box"][3].is_null());
}

TEST_CASE_FIXTURE(Spying, "a raw fit of each group is the usual one, flat or nested") {
  const std::string flat = R"(
[data]
file = "rt.csv"
response = "rt"
by = "condition"
[model]
distribution = "shifted-weibull"
)";
  const std::string nested = flat + R"(
[[strategy]]
levels = [{ parameters = ["shift", "shape"] }, { parameters = ["scale"], minimizer = "closed-form" }]
)";
  const auto usual = nlohmann::json::parse(fit(flat, "newton", false).out)["fits"];
  for (const std::string& plan : {flat, nested}) {
    const auto raw = nlohmann::json::parse(fit(plan, "newton").out)["fits"];
    for (std::size_t group = 0; group < 2; ++group) {
      CHECK(raw[group]["status"] == "converged");
      CHECK(std::abs(raw[group]["loglik"].get<double>() - usual[group]["loglik"].get<double>()) <
            1e-6);
    }
  }
  const Outcome unnamed = fit(flat, "auto");
  CHECK(unnamed.exit == 2);
  CHECK(holds(unnamed.err, "none is named"));
}

}  // namespace nestim
