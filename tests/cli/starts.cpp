// Several starts, and the distinct optima that they find.
#include <cmath>
#include <set>

#include "cli/results.hpp"

namespace nestim {
namespace {

using doctest::Approx;

int starts_in(const json& fit) {
  int starts = 0;
  for (const json& optimum : fit.at("optima")) starts += int(optimum.at("starts"));
  for (const json& count : fit.at("starts_without_optimum")) starts += int(count);
  return starts;
}

TEST_CASE_FIXTURE(Terminal, "minima of one value are told apart by their points") {
  for (const std::string search : {"", "--minimizer nlopt:LN_NELDERMEAD"}) {
    CAPTURE(search);
    const json fit = only_fit(*this, "'" NESTIM_EXAMPLES "/objectives/himmelblau.toml' " + search);
    std::set<std::pair<bool, bool>> quadrants;
    for (const json& optimum : fit.at("optima")) {
      CHECK(double(optimum.at("objective")) < 1e-10);
      quadrants.emplace(optimum["parameters"]["x"] > 0, optimum["parameters"]["y"] > 0);
    }
    CHECK(fit.at("optima").size() == 4);
    CHECK(quadrants.size() == 4);
    CHECK(starts_in(fit) == 40);
    CHECK(fit["optima"][0]["parameters"]["x"] == estimate(fit, "x"));
  }
  CHECK(only_fit(*this, "--minimize 'x^2' --constraint 'x^2 + y^2 = 1' --starts 12")
            .at("optima")
            .size() == 2);
}

TEST_CASE_FIXTURE(Terminal, "a flat minimum, and a ridge, are each listed once") {
  CHECK(only_fit(*this, "--minimize 'x^4 + y^4' --starts 6").at("optima").size() == 1);
  const json ridge = only_fit(*this, "--minimize '(x*y - 1)^2' --starts 6").at("optima");
  REQUIRE(ridge.size() == 1);
  CHECK(ridge[0].at("status") == "not_identified");
}

TEST_CASE_FIXTURE(Terminal, "the starts cover the box, one in each part of each side") {
  only_fit(*this,
           "--minimize 'x^2 + y^2' --set 'parameters={x={lower=0,upper=8},y={lower=-80,upper=0}}' "
           "--minimizer nlopt:LN_NELDERMEAD --starts 9 --trace trace.csv");
  std::set<std::string> seen{"1"};
  std::set<int> across;
  std::set<int> down;
  for (const CsvRow& row : csv_rows(read("trace.csv"))) {
    if (!seen.insert(row.at("start")).second) continue;
    across.insert(static_cast<int>(std::stod(row.at("x"))));
    down.insert(static_cast<int>(std::stod(row.at("y")) / -10));
  }
  CHECK(across == std::set{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(down == across);
}

TEST_CASE_FIXTURE(Terminal, "the best optimum becomes the fit, and has the intervals") {
  std::string wave = "x,y\n";
  for (int i = 0; i < 24; ++i)
    wave += std::to_string(i / 4.0) + "," +
            std::to_string(std::sin(3 * i / 4.0) + (i % 3 - 1) / 20.0) + "\n";
  write("wave.csv", wave);
  const std::string flags =
      "wave.csv --formula 'y ~ sin(w*x)' --set 'parameters.w={start=0.7,lower=0.5,upper=5}' ";
  CHECK(estimate(only_fit(*this, flags + "--intervals none"), "w") < 2);
  for (const std::string search : {"--starts 12", "--starts 12 --minimizer newton"}) {
    const json fit = only_fit(*this, flags + search);
    const json& w = fit.at("parameters").at("w");
    CHECK(w.at("lower") == Approx(3).epsilon(0.01));
    CHECK(w.at("upper") == Approx(3).epsilon(0.01));
    REQUIRE(fit.at("optima").size() > 2);
    CHECK(fit["optima"][0]["objective"] == fit.at("objective"));
    CHECK(fit["optima"][1]["objective"] > fit.at("objective"));
    CHECK(fit["optima"][2]["objective"] > fit["optima"][1]["objective"]);
  }
}

TEST_CASE_FIXTURE(Terminal, "starts without an optimum are counted, and a lower one is told of") {
  const json fit =
      only_fit(*this, "--minimize 'x^3 - 3*x' --set parameters.x.start=-2 --starts 10");
  CHECK(fit.at("status") == "converged");
  CHECK(estimate(fit, "x") == Approx(1));
  CHECK(fit.at("starts_without_optimum").at("unbounded") > 1);
  CHECK(starts_in(fit) == 10);
  CHECK(holds(fit.at("message").get<std::string>(), "only local"));
}

TEST_CASE_FIXTURE(Terminal, "no start makes a pole or a spike the fit") {
  write("few.csv", "x\n10.2\n11.9\n12.4\n13.1\n13.5\n14.4\n15.2\n16.0\n17.7\n19.9\n");
  write("tied.csv",
        "x\n1\n1.001\n2.2\n2.9\n3.3\n3.8\n4.4\n5.1\n9.2\n9.9\n10.3\n10.9\n11.6\n12.5\n");
  for (const std::string flags :
       {"few.csv --distribution shifted-weibull", "few.csv --distribution shifted-lognormal",
        "tied.csv --distribution 'mixture(normal, normal)'"}) {
    CAPTURE(flags);
    const json one = only_fit(*this, flags + " --intervals none");
    const json many = only_fit(*this, flags + " --intervals none --starts 25");
    REQUIRE(one.at("status") == "converged");
    CHECK(many.at("loglik") == Approx(double(one.at("loglik"))));
    CHECK(starts_in(many) == 25);
  }
}

TEST_CASE_FIXTURE(Terminal, "one start changes nothing, and the seed alone decides the others") {
  const std::string line =
      "fit --minimize 'sin(x) + x^2/50' --set parameters.x.start=4 --format json ";
  CHECK(nestim(line + "--starts 1").out == nestim(line).out);
  CHECK(nestim(line + "--starts 9 --seed 2").out == nestim(line + "--starts 9 --seed 2").out);
  CHECK(nestim(line + "--starts 9 --seed 2").out != nestim(line + "--starts 9 --seed 3").out);
  CHECK(holds(nestim(line + "--starts 100001").err, "from 1 to 100000"));
}

}  // namespace
}  // namespace nestim
