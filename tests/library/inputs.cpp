// Plans from keywords, and columns that are lent.
#include "library/samples.hpp"

namespace nestim::test {
namespace {

TEST_CASE("keywords, a tree and TOML give the same plan") {
  const std::string wanted = to_toml(parse_plan(R"(
    data = { by = ["id", "day"], compute = { old = "age >= 70" }, count = "k" }
    model = { formula = "y ~ a*x + t[arm]", constraints = ["a >= 0"] }
    parameters = { t = { reference = "placebo" }, a = { start = 2.5, upper = 9 } }
    strategy = { minimizer = ["newton", "sqp"], starts = 3 }
    inference = { level = 0.9, seed = 7 })"));
  CHECK(to_toml(plan_with(
            {{"set", table_value({{"inference.level", number_value(0.9)}})},
             {"level", number_value(0.5)},
             {"by", text_value("id, day")},
             {"compute", text_value("old=age >= 70")},
             {"count", text_value("k")},
             {"formula", text_value("y ~ a*x + t[arm]")},
             {"constraint", text_value("a >= 0")},
             {"reference", text_value("t[placebo]")},
             {"start", table_value({{"a", number_value(2.5)}})},
             {"parameters", table_value({{"a", table_value({{"upper", integer_value(9)}})}})},
             {"minimizer", text_value("newton,sqp")},
             {"starts", number_value(3)},
             {"seed", integer_value(7)}})) == wanted);

  const Node tree =
      table_value({{"model", table_value({{"distribution", list_value({text_value("wald")})}})},
                   {"inference", table_value({{"goodness_of_fit", truth_value(true)}})}});
  CHECK(to_toml(plan_of(tree)) ==
        to_toml(parse_plan("model.distribution = 'wald'\ninference.goodness_of_fit = true")));
}

TEST_CASE("a mistake names its keyword, and keeps its parts apart") {
  const Keyword normal{"distribution", text_value("normal")};
  const Error level = error_of([&] { plan_with({normal, {"level", number_value(95)}}); });
  CHECK(level.place() == "argument 'level'");
  CHECK(level.cause() == "inference.level must be between 0 and 1, not 95");
  CHECK(level.remedy() == "For 95%, write 0.95.");
  CHECK(holds(error_of([&] {
                plan_with({{"distributon", normal.value}});
              }).remedy(),
              "'distribution'"));
  CHECK(holds(error_of([&] { plan_with({{"weights", normal.value}}); }).remedy(), "`sigma`"));
  CHECK(error_of([&] {
          plan_with({normal, {"start", number_value(1)}});
        }).place() == "argument 'start'");
  CHECK(error_of([&] {
          fit(plan_with({normal, {"response", text_value("y")}, {"where", text_value("lot == b")}}),
              lots());
        }).place() == "argument 'where'");

  const Node twice = table_value({{"model", normal.value}, {"model", normal.value}});
  CHECK(error_of([&] { plan_of(twice); }).cause() == "'model' is given twice");
  Node deep = normal.value;
  for (int depth = 0; depth < 20; ++depth) deep = list_value({deep});
  CHECK(holds(error_of([&] { plan_with({{"by", deep}}); }).cause(), "at most 16 deep"));
}

TEST_CASE("only the columns that a plan reads are asked for, and each once") {
  const Table table = lots();
  std::vector<std::string> asked;
  Data data{.names = {"when", "x", "odd", "odd", "y"}};
  data.lend = [&](std::size_t column, Table& borrower) {
    const std::string& name = asked.emplace_back(data.names[column]);
    if (!table.has_numbers(name)) throw Foreign{3};
    borrower.borrow(name, table.numbers(name));
  };
  const Plan plan = formula_plan("y ~ a + b*x", "data.where = 'x > 1'");
  CHECK(text_of(Analysis(plan, data).fits(), Format::json) ==
        text_of(fit(plan, table), Format::json));
  CHECK(asked == std::vector<std::string>{"y", "x"});
  CHECK(mark_thrown_by([&] { Analysis(formula_plan("y ~ a*when"), data); }) == 3);
  CHECK(holds(error_of([&] { Analysis(formula_plan("y ~ a*odd"), data); }).cause(),
              "several columns"));

  data.is_numeric = [](std::size_t column) { return column == 4; };
  CHECK(Analysis(parse_plan("model.distribution = 'normal'"), data).fits().response == "y");
}

TEST_CASE("borrowed numbers are not copied, and their owner lasts as long as the analysis") {
  auto values = std::make_shared<Numbers>(column_of(lots(), "y"));
  const std::weak_ptr<Numbers> watch = values;
  std::optional<Analysis> analysis(std::in_place, parse_plan("model.distribution = 'weibull'"),
                                   data_of(Table().borrow("y", *values, values)));
  values.reset();
  REQUIRE_FALSE(watch.expired());
  watch.lock()->front() *= 2;
  CHECK(error_of([&] { analysis->fitted(); }).cause() ==
        "these are no longer the data that were fitted");
  analysis.reset();
  CHECK(watch.expired());
}

TEST_CASE("a factor may keep its order, without the levels that no row has") {
  Factor lot{{"c", "none", "a", "b"}, {}, true};
  for (std::size_t row = 0; row < 60; ++row) lot.codes.push_back(std::array{3U, 2U, 0U}[row % 3]);
  const Table plain = lots();
  const Table ordered = Table().share(plain, "x").share(plain, "y").add("lot", lot);

  const Plan per_level = formula_plan("y ~ a[lot] + b*x");
  const Fit one = fit(per_level, ordered).fits.at(0);
  const Fit other = fit(per_level, plain).fits.at(0);
  for (std::size_t i = 0; const std::string name : {"a[c]", "a[a]", "a[b]", "b"}) {
    CHECK(one.parameters[i++].name == name);
    CHECK(one[name].estimate == near(other[name].estimate));
  }
  const Plan by_group = formula_plan("y ~ a + b*x", "data.by = 'lot'");
  const Fits groups = fit(by_group, ordered);
  REQUIRE(groups.fits.size() == 3);
  CHECK(groups.fits[0].group.at(0) == "c");
  CHECK(groups.fits[0].rss == fit(by_group, plain).fits[2].rss);
}

TEST_CASE("a simulation takes its design, and a comparison its data, from memory") {
  const Data data = data_of(lots());
  const Simulation simulation =
      simulate(formula_plan("y ~ a + b*x",
                            "simulate = { truth = { a = 1, b = 2, sd = 1 }, replications = 400 }"),
               data, {});
  const Line line(column_of(lots(), "x"), column_of(lots(), "y"));
  CHECK(simulation.cells.at(0).n == 60);
  CHECK(simulation.cells[0].terms.at(1).sd.value == near(1 / std::sqrt(line.xx), 0.015));

  const Comparison comparison =
      compare({formula_plan("y ~ a*x^b"), parse_plan("model.minimize = '(u - 1)^2'")}, {data},
              {.minimizers = {"newton"}}, {});
  CHECK(comparison.ranking.at(0).solved == 2);
  CHECK_THROWS_AS(compare({formula_plan("y ~ a*x")}, {data}, {.starts = 0}, {}), Error);
}

}  // namespace
}  // namespace nestim::test
