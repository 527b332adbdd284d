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
  Table numbered;
  numbered.add("x10", std::vector<double>{1, 2, 3, 4}).add("y", std::vector<double>{2, 5, 6, 9});
  CHECK(fit_one(curve_plan("y ~ a + b10*x10"), numbered).message.empty());
}

TEST_CASE("columns match in any case, unless the name is listed or the exact one is used too") {
  const auto predictors = [](const std::string& plan) { return fit_all(plan, doses()).predictors; };
  using Names = std::vector<std::string>;
  CHECK(predictors(curve_plan("y ~ a*DOSE+b*time")) == Names{"dose", "Time"});
  CHECK(predictors(curve_plan("y ~ a*dose+time", "time.start = 1")) == Names{"dose"});
  CHECK(fit_one(curve_plan("y ~ Dose*dose"), doses())["Dose"].estimate == near(2, 0.02));
}

TEST_CASE("parameters are not taken for a plate's wells, and a doubt names both readings") {
  const Column t = grid(30, 0, 20);
  const Column decay = noisy(t, 1e-3, [](double x) { return 4 * std::exp(-x / 3) + 2; });
  const Column other = noisy(t, 0.1, [](double x) { return 1 + std::sin(x); });
  const auto plate = [&](const std::string& time) {
    return Table().add(time, t).add("A1", other).add("A2", t).add("B2", decay).add("y", decay);
  };
  for (const char* time : {"t", "T"}) {
    const Fit fit = fit_one(curve_plan("B2 ~ a1*exp(-t/t1) + a2"), plate(time));
    CHECK(fit["a1"].estimate == near(4, 1e-2));
    CHECK(fit["a2"].estimate == near(2, 1e-2));
  }
  for (const char* formula : {"y ~ a1*exp(-t/t1) + c", "b2 ~ a1*exp(-t/t1) + c"}) {
    CHECK(says(mistake_in(curve_plan(formula), plate("t")),
               "'a1' could be a parameter, or the column 'A1'"));
    CHECK(fit_one(curve_plan(formula, "a1 = {}"), plate("t"))["a1"].estimate == near(4, 1e-2));
  }
  // As a parameter, a1 could not be told from b.
  CHECK(fit_all(curve_plan("B2 ~ c + b*a1 + d*t"), plate("t")).predictors.front() == "A1");
}

TEST_CASE("a header that only changes its case gives the same columns") {
  const Column x = grid(12, 1, 4);
  const Column z = generate(12, [](std::size_t row) { return 1.0 + static_cast<double>(row % 3); });
  const Table table = Table().add("X1", x).add("X2", z).add("T", x).add("D", z).add(
      "y", noisy(x, 0.1, std::identity()));
  for (const char* formula : {"y ~ a*x1 + b*x2", "y ~ x1/(1 + b*x2)", "y ~ d*exp(k*t)"})
    CHECK(fit_all(curve_plan(formula), table).predictors.size() == 2);
}

TEST_CASE("a name that may be a column in another encoding is no parameter") {
  const Table table = doses().add("h\\xf6he", grid(10, 0, 1));
  CHECK(says(mistake_in(curve_plan("y ~ a*dose + h\u00F6he"), table), "not UTF-8"));
  CHECK(fit_one(curve_plan("y ~ \u03B2*dose"), table).status == Status::converged);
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
