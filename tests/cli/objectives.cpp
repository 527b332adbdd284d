// What users see of objectives and constraints.
#include "cli/results.hpp"

namespace nestim {
namespace {

using doctest::Approx;

TEST_CASE_FIXTURE(Terminal, "an objective needs no plan, and has no statistical figure") {
  const std::string flags = "--residuals 'x - 3, max(y, -9) + 1' --residuals 2 ";
  const json fit = only_fit(*this, flags + "--set 'inference.derived.s=x*y'");
  CHECK(estimate(fit, "x") == Approx(3));
  CHECK(fit.at("objective") == Approx(4));
  CHECK(fit.at("derived").at("s").at("estimate") == Approx(-3));
  for (const json& figure :
       {fit.at("n"), fit.at("loglik"), fit.at("aic"), fit.at("covariance"),
        fit.at("units").at("exact"), fit.at("derived").at("s").at("std_error")})
    CHECK(figure.is_null());
  CHECK(csv_rows(nestim("fit --format csv " + flags).out).at(0).at("n").empty());

  const std::string table = nestim("fit " + flags).out;
  CHECK(holds(table, "\nparameter  estimate\n"));
  CHECK(holds(table, "\nevaluations "));
  for (const char* absent : {"\nn ", "likelihood", "interval"}) CHECK_FALSE(holds(table, absent));
}

TEST_CASE_FIXTURE(Terminal, "a flag replaces a plan's objective of another kind") {
  write("plan.toml", "model.residuals = ['x - 1']\nmodel.constraints = ['x <= 0']");
  CHECK(estimate(only_fit(*this, "plan.toml --minimize '-x' --constraint 'x <= 7'"), "x") ==
        Approx(7));
}

TEST_CASE_FIXTURE(Terminal, "what needs data is refused for an objective") {
  for (const auto& [flags, reason] : std::map<std::string, std::string>{
           {"rt.csv", "--minimize: an objective has no data"},
           {"--data rt.csv", "--data: data does not go with an objective"},
           {"--where 'x > 1'", "--where: data does not go with an objective"},
           {"--fitted f.csv", "--fitted: an objective has no data"},
           {"--bands f.csv", "--bands: an objective has no data"},
           {"--set 'inference.derived.q=quantile(0.1)'", "quantile() needs a distribution"},
           {"--set inference.orthogonal_error=true", "an objective has no data"}}) {
    const Outcome outcome = nestim("fit --minimize 'x^2' " + flags);
    CAPTURE(outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(holds(outcome.err, reason));
  }
  write("plan.toml", "model.minimize = 'x^2'");
  CHECK(holds(nestim("simulate plan.toml").err, "no data to simulate"));
}

// The least of x^2 + 2 y^2 with x + y >= b is 2 b^2 / 3.
TEST_CASE_FIXTURE(Terminal, "each constraint is shown with its value and multiplier") {
  const std::string line = "fit --minimize 'x^2 + 2*y^2' --constraint 'x + y >= 3' --constraint ";
  const std::vector rows = csv_rows(nestim(line + "'x <= 5' --format csv").out);
  REQUIRE(rows.size() == 4);
  CHECK(rows[2].at("term_kind") == "constraint");
  CHECK(rows[2].at("active") == "true");
  CHECK(std::stod(rows[2].at("multiplier")) == Approx(4));
  CHECK(rows[3].at("active") == "false");
  CHECK(std::stod(rows[3].at("estimate")) == Approx(-3));
  CHECK(holds(nestim(line + "'max(x, y) <= 5'").out,
              "\nmax(x, y) <= 5            -3  no               0\n"));
}

TEST_CASE_FIXTURE(Terminal, "each group's multiplier is the slope of its best objective") {
  const auto fits_below = [&](const std::string& bound) {
    return fits_of(
        nestim("fit rt.csv --distribution normal --by condition --intervals none "
               "--format json --constraint 'mean + sd <= " +
               bound + "'"));
  };
  const json fits = fits_below("400");
  const json above = fits_below("400.01");
  for (const int group : {0, 1}) {
    const double rise = double(above[group].at("objective")) - double(fits[group].at("objective"));
    CHECK(fits[group].at("constraints").at(0).at("multiplier") == Approx(100 * rise).epsilon(1e-3));
  }
}

TEST_CASE_FIXTURE(Terminal, "a simulation's estimates meet the constraints") {
  write("plan.toml", R"(
model = { distribution = "normal", constraints = ["mean <= sd"] }
simulate = { truth = { mean = 1, sd = 1 }, n = 10, replications = 20 })");
  REQUIRE(nestim("simulate plan.toml --estimates all.csv").exit == 0);
  const std::vector rows = csv_rows(read("all.csv"));
  REQUIRE(rows.size() == 40);
  int held = 0;
  for (std::size_t i = 0; i < rows.size(); i += 2) {
    CHECK(std::stod(rows[i].at("estimate")) <= std::stod(rows[i + 1].at("estimate")) + 1e-8);
    held += rows[i].at("status") == "at_bound" ? 1 : 0;
  }
  CHECK(held > 3);
}

}  // namespace
}  // namespace nestim
