// Which names in a formula are columns and which are parameters.
#include "curves.hpp"

namespace nestim::test {
namespace {

Table doses() {
  const Column dose = grid(10, 1, 10);
  return Table()
      .add("dose", dose)
      .add("Time", generate(10, [](std::size_t row) { return static_cast<double>(row % 3); }))
      .add("y", noisy(dose, 0.1, [](double x) { return 2 * x; }));
}

TEST_CASE("a formula without a column is an error that lists the columns") {
  const std::string message = mistake_in(curve_plan("y ~ a*dos+b"), doses());
  CHECK(says(message, "no column"));
  CHECK(says(message, "dose"));
}

TEST_CASE("a parameter that is nearly a column is pointed out, unless the plan lists it") {
  CHECK(says(fit_one(curve_plan("y ~ a*dose+tme"), doses()).message, "nearly the column 'Time'"));
  CHECK(fit_one(curve_plan("y ~ a*dose+tme", "tme.start = 1"), doses()).message.empty());
  CHECK(fit_one(curve_plan("y ~ a*dose+b1"), doses()).message.empty());
}

TEST_CASE("columns match in any case, unless the name is listed or the exact one is used too") {
  const auto predictors = [](const std::string& plan) { return fit_all(plan, doses()).predictors; };
  using Names = std::vector<std::string>;
  CHECK(predictors(curve_plan("y ~ a*DOSE+b*time")) == Names{"dose", "Time"});
  CHECK(predictors(curve_plan("y ~ a*dose+time", "time.start = 1")) == Names{"dose"});
  CHECK(fit_one(curve_plan("y ~ Dose*dose"), doses())["Dose"].estimate == near(2, 0.02));
}

TEST_CASE("a formula's own sd is not that of the errors") {
  const Fit fit = fit_one(curve_plan("y ~ sd*dose"), doses());
  CHECK(fit["sd"].estimate == near(2, 0.02));
  CHECK(fit["error_sd"].estimate == near(std::sqrt(fit.rss / 10)));
}

TEST_CASE("a parameter's formula is written in, and may not lead back to it") {
  const Fit fit = fit_one(curve_plan("y ~ a*dose", "a.formula = 'exp(b)'"), doses());
  CHECK(fit["b"].estimate == near(std::log(2), 0.02));
  CHECK(says(mistake_in(curve_plan("y ~ a*dose", "a.formula = 'b'\nb.formula = '2*a'"), doses()),
             "itself"));
}

}  // namespace
}  // namespace nestim::test
