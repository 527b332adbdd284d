#include <numeric>

#include <nestim/study/simulate/simulate.hpp>
#include <nestim/study/simulate/tally.hpp>

#include "fit/fixtures.hpp"
#include "report/scratch_folder.hpp"

namespace nestim::test {
namespace {

const std::string normal = "model.distribution = 'normal'\n";
const std::string standard = normal + "simulate.truth = { mean = 0, sd = 1 }\n";
const std::string line =
    "model.formula = 'y ~ a + b*x'\nsimulate.truth = { a = 1, b = 2, sd = 3 }\n";

Simulation run(const std::string& plan) { return simulate(parse_plan(plan)); }
Simulation run_on(const std::string& plan, const std::string& design = "x\n-2\n-1\n0\n1\n2\n") {
  const ScratchFolder folder;
  folder.write("design.csv", design);
  return simulate(
      parse_plan(plan, "plan", {Override::text("data.file", folder / "design.csv", "")}));
}

bool agrees(Measured figure, double expected) {
  return std::abs(figure.value - expected) < 4 * figure.error;
}

TEST_CASE("merged tallies equal the two-pass formulas") {
  const Column errors = weibull_sample(1000, 1, 5, 20, 3);
  const auto mean_of = [&](auto function) {
    return std::transform_reduce(errors.begin(), errors.end(), 0.0, std::plus(), function) / 1000;
  };
  std::vector<Tally> parts(4);
  for (std::size_t i = 0; i < errors.size(); ++i) parts[i * i % 7 % 3].add({errors[i] + 1}, 1);
  parts[3].add({}, 1);
  Tally whole;
  for (const Tally& part : parts) whole.merge(part);
  const Accuracy accuracy = whole.accuracy(1);

  const double bias = mean_of([](double e) { return e; });
  const double square = mean_of([](double e) { return e * e; });
  const double spread = mean_of([&](double e) { return std::pow(e * e - square, 2); });
  const double second = mean_of([&](double e) { return std::pow(e - bias, 2); });
  const double fourth = mean_of([&](double e) { return std::pow(e - bias, 4); });
  CHECK(accuracy.used == 1000);
  CHECK(accuracy.bias.value == near(bias));
  CHECK(accuracy.bias.error == near(std::sqrt(second / 999)));
  CHECK(accuracy.sd.value == near(std::sqrt(second * 1000 / 999)));
  CHECK(accuracy.sd.error == near(std::sqrt((fourth / second - second) / 4000), 1e-3));
  CHECK(accuracy.rmse.value == near(std::sqrt(square)));
  CHECK(accuracy.rmse.error == near(std::sqrt(spread / 999 / square) / 2));
}

TEST_CASE("choices, trials and entries are drawn as they are fitted") {
  const auto is_unbiased = [](const Simulation& study) {
    return std::ranges::all_of(study.cells.front().terms, [](const Accuracy& term) {
      return term.used == 60 && agrees(term.bias, 0);
    });
  };
  const std::string study = "simulate.replications = 60\nsimulate.n = 1000\n";
  CHECK(is_unbiased(run(study + "model.distribution = 'wiener'\nsimulate.truth = { drift = 1, "
                                "boundary = 1.5, bias = 0.4, delay = 0.3 }")));
  CHECK(is_unbiased(
      run(study +
          "model.distribution = 'binomial'\ndata.trials = 7\nsimulate.truth.probability = 0.2")));
  CHECK(is_unbiased(run_on(study + "model.distribution = 'weibull'\ndata.truncate.lower = "
                                   "'x'\nsimulate.truth = { scale = 2, shape = 3 }")));
}

TEST_CASE("a truth that no fit could report is refused") {
  CHECK_THROWS_AS(
      run("model.distribution = 'uniform'\nsimulate = { n = 9, truth = { low = 3, high = 1 } }"),
      Error);
  CHECK_THROWS_AS(run("model.distribution = 'mixture(poisson, poisson)'\nsimulate = { n = 9, truth "
                      "= { mean_1 = 9, mean_2 = 1, weight_2 = 0.5 } }"),
                  Error);
}

TEST_CASE("a design may be no more than its rows") {
  CHECK(run_on(standard + "simulate.replications = 2\ndata.where = 'x >= 0'").cells.front().n == 3);
}

TEST_CASE("coverage is among the fits with an interval, and a missing end is open") {
  Tally tally;
  for (const TermEstimate term : {TermEstimate{1, 0, 3}, {1, 0, 1.5}, {1, 0}, {1}, {4, 3}})
    tally.add(term, 2);
  CHECK(tally.accuracy(2).intervals == 4);
  CHECK(tally.accuracy(2).coverage.value == 0.5);
}

TEST_CASE("a normal sample's estimates have their known bias and spread") {
  const Simulation simulation = run(standard + "simulate.n = 4\nsimulate.replications = 5003");
  const SimulatedCell& cell = simulation.cells.at(0);
  CHECK(cell.statuses == StatusCounts{5003});
  CHECK(agrees(cell.terms[0].bias, 0));
  CHECK(agrees(cell.terms[0].sd, 0.5));
  CHECK(agrees(cell.terms[1].bias, std::sqrt(2 / std::numbers::pi) - 1));
  CHECK(std::isnan(cell.terms[0].coverage.value));
  const auto& means = simulation.summary.at(0).terms;
  CHECK(means[0].percent_cells == 0);
  CHECK(means[0].rmse.value == cell.terms[0].rmse.value);
  CHECK(means[1].rmse_percent.value == near(100 * cell.terms[1].rmse.value));
}

TEST_CASE("strategies share their samples, and cells keep theirs when the grid grows") {
  const Simulation alone = run(standard + "simulate.n = 9");
  const Simulation among = run(normal + R"(
    strategy = [{ name = "a" }, { name = "b" }]
    simulate = { truth = { sd = [2, 1], mean = 0 }, n = [5, 9] })");
  REQUIRE(among.cells.size() == 8);
  for (const std::size_t i : {6, 7})
    CHECK(among.cells[i].terms[0].bias.value == alone.cells[0].terms[0].bias.value);
}

TEST_CASE("a regression is drawn on its design, repeated or with an outlier") {
  const Simulation clean = run_on(line + "simulate.n = [5, 20]");
  CHECK(agrees(clean.cells.at(0).terms[1].sd, 3 / std::sqrt(10.0)));
  CHECK(agrees(clean.cells.at(1).terms[1].sd, 3 / std::sqrt(40.0)));
  const Simulation moved = run_on(line + "simulate.outliers = { add = 10, rows = 5 }");
  CHECK(moved.cells.at(0).terms[1].bias.value == near(clean.cells[0].terms[1].bias.value + 2));
  const Simulation some = run_on(line + "simulate.outliers = { add = 10, share = 0.2 }");
  CHECK(agrees(some.cells.at(0).terms[0].bias, 2));
}

TEST_CASE("a line's exact intervals have their nominal coverage, derived ones too") {
  const Simulation simulation = run_on(line + R"(
    inference = { intervals = "profile", level = 0.8, derived = { sum = "a + 2*b" } })");
  const auto& terms = simulation.cells.at(0).terms;
  REQUIRE(terms.size() == 4);
  CHECK(terms[3].truth == 5);
  for (const std::size_t i : {0, 1, 3}) {
    CHECK(terms[i].intervals == 1000);
    CHECK(agrees(terms[i].coverage, 0.8));
  }
}

TEST_CASE("a truth may differ from a fixed value, with a note") {
  const Simulation simulation = run_on(line + "parameters.a.fixed = 0", "x\n1\n1\n1\n");
  CHECK(simulation.terms.at(0).name == "b");
  CHECK(agrees(simulation.cells.at(0).terms[0].bias, 1));
  CHECK(says(simulation.notes.at(0), "fixes"));
}

TEST_CASE("a level's own truth comes before its parameter's") {
  const Simulation simulation = run_on(normal + R"(
    parameters.mean.per = "x"
    simulate.truth = { mean = 5, "mean[2]" = 7, sd = 1 })",
                                       "x\n1\n2\n1\n2\n3\n3\n");
  const auto& terms = simulation.cells.at(0).terms;
  CHECK(Column{terms[0].truth, terms[1].truth, terms[2].truth} == Column{5, 7, 5});
  CHECK(agrees(terms[1].bias, 0));
}

TEST_CASE("failures are counted and explained") {
  const Simulation simulation = run_on(R"(
    data = { response = "x", event = { column = "seen", observed = 1 } }
    model.distribution = "exponential"
    simulate.truth.scale = 10)",
                                       "x,seen\n1,1\n5,0\n5,0\n");
  const SimulatedCell& cell = simulation.cells.at(0);
  const std::uint64_t refused = cell.statuses[static_cast<std::size_t>(Status::refused)];
  CHECK(static_cast<double>(refused) == near(1000 * std::exp(-1.5), 0.2));
  CHECK(cell.terms[0].used == 1000 - refused);
  CHECK(says(simulation.notes.at(0), "no events"));
}

TEST_CASE("a stopped run keeps its finished cells") {
  std::atomic<bool> stop = false;
  const Simulation simulation = simulate(
      parse_plan(standard + "simulate.n = [5, 6, 7]"), {.threads = 1},
      {.replication = [&](const Simulation&, const Replication& each) { stop = each.n == 6; },
       .stop = &stop});
  CHECK_FALSE(simulation.is_complete());
  REQUIRE(simulation.cells.size() == 1);
  CHECK(simulation.cells[0].terms[0].used == 1000);
}

TEST_CASE("mistaken studies are refused") {
  std::string many = "[1";
  for (int i = 2; i < 120; ++i) many += ", " + std::to_string(i);
  many += "]";
  const std::string truth = normal + "simulate.n = 5\nsimulate.truth = ";
  const std::vector<std::pair<std::string, const char*>> mistakes{
      {normal, "no [simulate]"},
      {standard, "no sample size"},
      {standard + "simulate.n = 1", "too few"},
      {standard + "simulate.n = [4, 4]", "twice"},
      {standard + "simulate.n = 1e8\nsimulate.replications = 1e9", "limit"},
      {standard + "simulate.n = 4\nsimulate.outliers = { add = 1, rows = 5 }", "no row 5"},
      {standard + "simulate.outliers = { add = 1, share = 5 }", "from 0 to 1"},
      {truth + "{ mean = 0 }", "no value for sd"},
      {truth + "{ maen = 0, sd = 1 }", "Did you mean 'mean'"},
      {truth + "{ mean = 0, sd = [1, 0] }", "above 0"},
      {truth + "{ mean = " + many + ", sd = " + many + " }", "grid"},
      {"model.distribution = ['normal', 'gamma']\nsimulate.n = 5", "one distribution"},
      {line, "needs a design"}};
  for (const auto& mistake : mistakes)
    CHECK_THROWS_WITH_AS(run(mistake.first), doctest::Contains(mistake.second), Error);
  CHECK_THROWS_WITH_AS(run_on(line + "simulate.n = 7"), doctest::Contains("5 units"), Error);
}

}  // namespace
}  // namespace nestim::test
