// Tests in reports and in simulations.
#include <nestim/report/fits.hpp>
#include <nestim/report/simulation.hpp>
#include <nestim/study/simulate/simulate.hpp>

#include "samples.hpp"

namespace nestim::test {
namespace {

Simulation simulated(const std::string& plan, std::size_t threads = 1) {
  return simulate(parse_plan(plan), {shared_registry(), threads});
}

void check_share(const Power& power, double share) {
  INFO(power.rejected.value, " against ", share);
  const double error = std::sqrt(share * (1 - share) / static_cast<double>(power.used));
  CHECK(std::abs(power.rejected.value - share) < 3 * error);
}

void check_holds(const std::string& text, const char* words) {
  INFO(text, words);
  CHECK(text.find(words) != std::string::npos);
}

}  // namespace

TEST_CASE("each format has the tests") {
  const Fits fits = fits_of(of_lives + "data.by = 'h'\n" + testing("'equal(a)'"));
  const auto written = [&](Format format) {
    std::string text;
    write_fits(fits, format, [&](std::string_view part) { text += part; });
    return text;
  };
  check_holds(written(Format::table), "likelihood-ratio");
  check_holds(written(Format::table), "Tests over all groups");
  check_holds(written(Format::json), R"("t": {"statistic": )");
  check_holds(written(Format::json), R"("df": 4, "p": )");
  check_holds(written(Format::csv), "tests.t.statistic,tests.t.df,tests.t.residual_df,tests.t.p,");
  check_holds(written(Format::csv), "overall_tests.t.p");
}

TEST_CASE("simulated power is that of the normal's mean") {
  const std::string plan =
      "model.distribution = 'normal'\nparameters.sd.fixed = 1\n" + testing("'mean = 0'") +
      "simulate = { truth = { mean = [0, 0.5] }, n = 16, replications = 1000 }";
  const Simulation simulation = simulated(plan);
  check_share(simulation.cells.at(0).tests.at(0), 0.05);
  check_share(simulation.cells.at(1).tests.at(0), 0.516);  // pnorm(2 - 1.96) + pnorm(-2 - 1.96)
  CHECK(simulation.cells[1].tests[0].rejected.error == doctest::Approx(0.0158).epsilon(1e-3));
  CHECK(simulated(plan, 3).cells.at(1).tests.at(0).rejected.value ==
        simulation.cells[1].tests[0].rejected.value);
  for (const Format format : {Format::table, Format::json, Format::csv}) {
    std::string text;
    write_simulation(simulation, format, [&](std::string_view part) { text += part; });
    check_holds(text, "rejected");
  }
}

TEST_CASE("a test on an edge has its size, where the chi-square would have half") {
  const Simulation simulation = simulated(
      "model.distribution = 'normal'\nparameters.mean.lower = 0\n" + testing("'mean = 0'") +
      "inference.level = 0.8\ninference.resamples = 9\n"
      "simulate = { truth = { mean = 0, sd = 1 }, n = 10, replications = 600 }");
  CHECK(simulation.cells.at(0).tests.at(0).bootstrapped == 600);
  check_share(simulation.cells[0].tests[0], 0.2);
}

}  // namespace nestim::test
