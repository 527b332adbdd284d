// The shared library, through its one header.
#include <cmath>
#include <fstream>
#include <iterator>
#include <random>

#include <doctest/doctest.h>

#include <nestim/nestim.hpp>

namespace nestim {
namespace {

using Numbers = std::vector<double>;

Numbers draw(unsigned seed, std::size_t count) {
  std::mt19937 engine(seed);
  std::weibull_distribution<double> weibull(2, 100);
  Numbers values(count);
  for (double& value : values) value = 300 + weibull(engine);
  return values;
}

Numbers estimates(const Fit& fit) {
  Numbers all{fit.loglik, static_cast<double>(fit.dropped)};
  for (const Estimate& one : fit.parameters) all.insert(all.end(), {one.estimate, one.upper});
  return all;
}

std::string file_text(const std::string& path) {
  std::ifstream file(NESTIM_SOURCE_DIR "/" + path);
  REQUIRE(file.is_open());
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE("columns in memory are fitted by their labels") {
  const Fits result = fit(parse_plan("model.distribution = 'normal'\ndata.by = ['lot']"),
                          Table()
                              .add("x", Numbers{1, 10, 2, 20, 6, 60, 99})
                              .add("lot", labels_from({"a", "b", "a", "b", "a", "b", ""})));
  REQUIRE(result.fits.size() == 2);
  CHECK(result.ungrouped == 1);
  CHECK(result.fits[1].group.front() == "b");
  CHECK(result.fits[0].parameters[0].estimate == doctest::Approx(3));
  CHECK(result.fits[1].parameters[0].estimate == doctest::Approx(30));
}

TEST_CASE("a refit gives what a fresh fit gives, whatever came before") {
  for (const std::string text : {
           "model.distribution = 'shifted-weibull'\ndata.response = 'Y'",
           "model.formula = 'y ~ a + b*k'",
           "model = { formula = 'y ~ a + b*k', constraints = ['a + b = 380'] }",
           "model.distribution = 'weibull'\ndata.response = 'y'\nstrategy.starts = 3",
           "model.formula = 'log(y) ~ a + b*k'",
           "model.distribution = 'weibull'\ndata = { response = 'y', where = 'y < 450' }",
           "model.distribution = 'weibull'\ndata = { response = 'y', count = 'k' }",
           "model.distribution = 'weibull'\ndata = { response = 'y', resolution = 5 }",
           "model.distribution = 'weibull'\ndata.response = 'y'\nparameters.scale.per = 'k'",
       }) {
    CAPTURE(text);
    const Plan plan = parse_plan(text);
    Refitter refitter(plan, {"k", "y"});
    for (unsigned seed = 1; seed <= 4; ++seed) {
      Numbers y = draw(seed, 120 - seed);
      Numbers k(y.size());
      for (std::size_t row = 0; row < k.size(); ++row)
        k[row] = static_cast<double>(1 + (row + seed) % (2 + seed % 2));
      if (seed == 3) y[5] = std::nan("");
      const Fit fresh = fit(plan, Table().add("k", k).add("y", y)).fits.front();
      REQUIRE(fresh.status == Status::converged);
      CHECK(estimates(refitter.fit({k, y})) == estimates(fresh));
    }
  }
}

TEST_CASE("a refitter refuses what it cannot fit, and goes on") {
  CHECK_THROWS_AS(Refitter(parse_plan("model.distribution = ['wald', 'gamma']"), {"x"}), Error);
  CHECK_THROWS_AS(Refitter(parse_plan("model.distribution = 'weibul'"), {"x"}), Error);
  const Plan plan = parse_plan("model.distribution = 'weibull'\ndata.response = 'x'");
  Refitter refitter(plan, {"x", "z"});
  const Numbers x = draw(1, 3);
  const Numbers none;
  const Numbers negative{1, -2, 3};
  const Numbers endless{1, infinity, 3};
  CHECK_THROWS_AS(refitter.fit({x}), Error);
  CHECK_THROWS_AS(refitter.fit({x, none}), Error);
  CHECK_THROWS_AS(refitter.fit({none, none}), Error);
  CHECK_THROWS_AS(refitter.fit({endless, x}), Error);
  CHECK(refitter.fit({negative, x}).status == Status::refused);
  CHECK(refitter.fit({x, x}).status == Status::converged);
}

TEST_CASE("an objective needs no columns, and its search can be followed") {
  struct Counter final : TraceSink {
    void begin(std::span<const std::string> /*by*/,
               std::span<const std::string> parameters) override {
      names.assign(parameters.begin(), parameters.end());
    }
    void take(const TracedFit& /*fit*/, const TracedEvaluation& /*evaluation*/) override {
      ++count;
    }

    std::vector<std::string> names;
    std::uint64_t count = 0;
  } counter;
  const Plan plan = parse_plan("model = { minimize = '(x - 2)^2', constraints = ['x <= 1'] }");
  const Fits result = fit(plan, Resources(), {}, nullptr, {.explains = true, .trace = &counter});
  const Fit& only = result.fits.at(0);
  CHECK(result.is_objective);
  CHECK(only["x"].estimate == doctest::Approx(1));
  CHECK(only.constraints.at(0).multiplier == doctest::Approx(-2));
  CHECK_FALSE(only.explanation.empty());
  CHECK(counter.names == std::vector<std::string>{"x"});
  CHECK(counter.count == only.evaluations);
  CHECK(fit(plan, Table()).fits.at(0).objective == only.objective);
  CHECK_THROWS_AS(fit(plan, Table().add("x", Numbers{1, 2})), Error);
  CHECK_THROWS_AS(Refitter(plan, {"x"}), Error);
}

TEST_CASE("the manual shows the example as it is") {
  CHECK(
      file_text("docs/reference/library.md").find(file_text("examples/library/fit_columns.cpp")) !=
      std::string::npos);
}

}  // namespace
}  // namespace nestim
