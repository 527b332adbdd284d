#include <algorithm>
#include <map>

#include <nestim/model/draw.hpp>
#include <nestim/model/problem/compile.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {
namespace {

Problem problem_of(const std::string& plan, Table columns = Table()) {
  return compile_problems(parse_plan(plan), *open_table(std::move(columns)), Registry(),
                          Response::simulated)
      .models.front();
}

using Ends = std::pair<double, double>;

// How often each record of one value arises for one unit.
std::map<Ends, double> records(const Column& lower, const Column& upper, std::size_t unit,
                               double value) {
  constexpr int draws = 20'000;
  const Sample design{.response = lower, .upper = upper};
  Recorder recorder(0);
  recorder.bind(design);
  RandomStream random(1);
  std::map<Ends, double> shares;
  for (int i = 0; i < draws; ++i) {
    const Interval ends = recorder.record(unit, value, random);
    shares[{ends.lower, ends.upper}] += 1.0 / draws;
  }
  return shares;
}

Ends only_record(const Column& lower, const Column& upper, std::size_t unit, double value) {
  const auto shares = records(lower, upper, unit, value);
  REQUIRE(shares.size() == 1);
  return shares.begin()->first;
}

TEST_CASE("truncated draws are the window's quantiles of the stream's uniforms") {
  const Problem problem =
      problem_of("model.distribution = 'exponential'\ndata.truncate = { lower = 1, upper = 3 }");
  Drawer drawer(problem);
  drawer.bind(300);
  REQUIRE_FALSE(drawer.set(Column{2}));
  RandomStream random(7);
  RandomStream again(7);
  for (const double x : drawer.draw(random).response)
    CHECK(x == near(1 - 2 * std::log1p(again.uniform() * std::expm1(-1.0)), 1e-12));
  CHECK(says(drawer.set(Column{1e-3}).value_or(""), "truncate"));
  CHECK(says(drawer.set(Column{-1}).value_or(""), "domain"));
}

TEST_CASE("rounded draws are the cells that hold the exact ones") {
  const Problem exact = problem_of("model.distribution = 'normal'");
  const Problem coarse = problem_of("model.distribution = 'normal'\ndata.resolution = 0.5");
  Drawer first(exact);
  Drawer second(coarse);
  const auto draw = [](Drawer& drawer) {
    drawer.bind(50);
    drawer.set(Column{0, 3});
    RandomStream random(2);
    return drawer.draw(random);
  };
  const Sample values = draw(first);
  const Sample cells = draw(second);
  for (std::size_t i = 0; i < values.size(); ++i) {
    CHECK(cells.response[i] == std::round(2 * values.response[i]) / 2 - 0.25);
    CHECK(cells.upper[i] == cells.response[i] + 0.5);
  }
}

TEST_CASE("a design's counts become units, each at its own predictor and level") {
  const Column x{1, 2, 3};
  const Problem problem = problem_of("model.formula = 'y ~ a*x'\nparameters.a.per = 'g'",
                                     Table().add("x", x).add("g", x));
  const std::vector<std::string> levels{"p", "q"};
  const std::vector<std::uint32_t> codes{1, 0, 1};
  const Column counts{2, 1, 1.5};
  Drawer drawer(problem);
  drawer.bind({.response = x, .counts = counts, .predictors = {x}, .factors = {{codes, &levels}}});
  REQUIRE_FALSE(drawer.set(Column{10, 100, 1e-9}));
  RandomStream random(3);
  const Sample& sample = drawer.draw(random);
  const Column means{100, 100, 20, 300, 300};
  REQUIRE(sample.size() == means.size());
  for (std::size_t i = 0; i < means.size(); ++i) CHECK(sample.response[i] == near(means[i]));
  CHECK(std::ranges::equal(sample.counts, Column{1, 1, 1, 1, 0.5}));
}

TEST_CASE("without a quantile the cdf is inverted, and without either drawing is refused") {
  const Problem whole =
      problem_of("model.formula = 'y ~ a + b*x'", table_of(weibull_sample(1, 2, 1)));
  Problem problem = whole;
  nestim_distribution bare = problem.distribution.table();
  bare.quantile = nullptr;
  problem.distribution = Distribution("normal", whole.distribution.library(), bare);
  const Column x = weibull_sample(300, 2, 1, -100);
  const Sample design{.response = x, .predictors = {x}, .predictor_sigmas = {{}}};
  for (const double unit : {1e-30, 1.0, 1e30}) {
    const auto drawn_from = [&](const Problem& source) {
      Drawer drawer(source);
      drawer.bind(design);
      drawer.set(Column{unit, unit, 20 * unit});
      RandomStream random(1);
      const std::span<double> values = drawer.draw_values(random);
      return Column(values.begin(), values.end());
    };
    const Column inverted = drawn_from(problem);
    const Column own = drawn_from(whole);
    for (std::size_t i = 0; i < x.size(); ++i) CHECK(inverted[i] == near(own[i], 1e-9));
  }
  bare.flags &= ~std::uint32_t{NESTIM_HAS_CDF};
  CHECK_THROWS_WITH_AS(Drawer{problem}, doctest::Contains("needs a quantile"), Error);
}

TEST_CASE("censoring times are kept, or drawn from the reverse Kaplan-Meier estimate") {
  const Column lower{1, 2, 3, 4, 5};
  const Column upper{1, infinity, 3, infinity, 5};
  CHECK(only_record(lower, upper, 1, 9) == Ends{2, infinity});
  CHECK(only_record(lower, upper, 1, 1.5) == Ends{1.5, 1.5});
  CHECK(only_record(lower, upper, 4, 9) == Ends{9, 9});
  // One of four at risk is censored at 2, and one of two at 4.
  auto shares = records(lower, upper, 0, 9);
  CHECK(shares[{2, infinity}] == near(0.25, 0.05));
  CHECK(shares[{4, infinity}] == near(0.375, 0.05));
  CHECK(records(lower, upper, 2, 9)[{4, infinity}] == near(0.5, 0.05));
}

TEST_CASE("a limit of detection holds for every unit") {
  CHECK(only_record({-infinity, 3, 4}, {2, 3, 4}, 2, 1) == Ends{-infinity, 2});
  CHECK(only_record({-infinity, 3, 4}, {2, 3, 4}, 0, 7) == Ends{7, 7});
}

TEST_CASE("inspected units keep their inspections") {
  const Column lower{-infinity, 1, 2, 5};
  const Column upper{1, 2, 5, infinity};
  for (std::size_t unit = 0; unit < lower.size(); ++unit) {
    CHECK(only_record(lower, upper, unit, 0.5) == Ends{-infinity, 1});
    CHECK(only_record(lower, upper, unit, 3) == Ends{2, 5});
    CHECK(only_record(lower, upper, unit, 6) == Ends{5, infinity});
  }
  CHECK(only_record({1, 2}, {3, 5}, 1, 9) == Ends{8, 11});
  CHECK(only_record({-infinity, 2}, {3, infinity}, 0, 4) == Ends{3, infinity});
  CHECK(only_record({-infinity, 2}, {3, infinity}, 1, 1) == Ends{-infinity, 2});
}

}  // namespace
}  // namespace nestim::test
