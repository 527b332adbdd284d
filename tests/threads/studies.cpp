// Each kind of work that runs on several threads gives what one thread gives.
#include <future>

#include <nestim/result/diagnostics.hpp>
#include <nestim/study/bands.hpp>
#include <nestim/study/refitter.hpp>
#include <nestim/study/simulate/simulate.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {
namespace {

constexpr std::uint32_t groups = 3;

Table grouped_rows() {
  constexpr std::size_t rows = std::size_t{40} * groups;
  Factor group{{"a", "b", "c"}, std::vector<std::uint32_t>(rows)};
  for (std::uint32_t row = 0; row < rows; ++row) group.codes[row] = row % groups;
  const Column x = weibull_sample(rows, 2, 1);
  const Column noise = weibull_sample(rows, 3, 2, 0, 0.1);
  const Column y = generate(rows, [&](auto row) { return std::exp(x[row] / 300) + noise[row]; });
  return Table().add("x", x).add("y", y).add("g", group);
}

// Comparable as bytes, since NaN is not equal to itself.
std::string bytes_of(const Column& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)};
}

Column numbers_of(std::span<const Fit> fits) {
  Column numbers;
  for (const Fit& fit : fits) {
    CHECK(fit.status == Status::converged);
    for (const auto* terms : {&fit.parameters, &fit.derived})
      for (const Estimate& term : *terms)
        numbers.insert(numbers.end(), {term.estimate, term.lower, term.upper});
  }
  return numbers;
}

// Several threads go first, so that they also meet whatever is set up on first use.
void check_same_on_any_threads(const std::function<Column(const Resources&)>& work) {
  const Column together = work({.threads = 0});
  CHECK(!together.empty());
  CHECK((bytes_of(together) == bytes_of(work({.threads = 1}))));
}

TEST_CASE("threads of a caller share a plan and a registry") {
  const Plan plan = parse_plan(
      "model.distribution = 'shifted-weibull'\n"
      "inference = { intervals = 'bootstrap', resamples = 20 }");
  const Resources shared;
  const auto work = [&](unsigned seed) {
    const Column x = weibull_sample(200, 2, seed);
    return bytes_of(numbers_of(fit(plan, table_of(x), shared).fits)) +
           bytes_of(numbers_of({&Refitter(plan, {"x"}).fit({x}), 1}));
  };
  std::vector<std::future<std::string>> running(4);
  for (unsigned seed = 0; seed < running.size(); ++seed)
    running[seed] = std::async(std::launch::async, work, seed);
  for (const auto& one : running) one.wait();
  for (unsigned seed = 0; seed < running.size(); ++seed) CHECK((running[seed].get() == work(seed)));
}

TEST_CASE("groups, with resamples nested in them") {
  const Plan plan = plan_of(R"toml(
    data = { response = "x", by = "g" }
    model.distribution = "weibull"
    inference = { intervals = "bootstrap", resamples = 30, derived = { b10 = "quantile(0.1)" } }
    strategy = [{ estimator = "mps" }, { minimizer = "nlopt:LN_PRAXIS" }])toml");
  check_same_on_any_threads([&](const Resources& resources) {
    return numbers_of(fit(plan, grouped_rows(), resources).fits);
  });
}

TEST_CASE("regressions, with their profiles, bands and diagnostics") {
  const Plan plan = plan_of("data.by = 'g'\nmodel.formula = 'y ~ a*exp(b*x)'");
  check_same_on_any_threads([&](const Resources& resources) {
    Column numbers(groups);
    Diagnostics diagnostics;
    const auto visit = [&](std::size_t index, Fitter& fitter) {
      numbers[index] = bands_on_grid(fitter).bands.back().upper;
    };
    const Fits fits = fit(plan, grouped_rows(), resources, visit, &diagnostics);
    std::ranges::copy(numbers_of(fits.fits), std::back_inserter(numbers));
    for (const GroupDiagnostics& group : diagnostics.chosen)
      numbers.push_back(group.fit_curves.at(0).profiles.at(0).points.at(0).y);
    return numbers;
  });
}

TEST_CASE("the Hessians of crossed effects, in closed form and by Laplace's method") {
  for (const bool is_linear : {true, false}) {
    const std::size_t rows = is_linear ? 16'000 : 320;  // enough for threads to be worth while
    const auto level = [&](std::size_t count) {
      return generate(rows, [=](std::size_t row) { return static_cast<double>(row % count); });
    };
    const Column g = level(is_linear ? 701 : 11);
    const Column h = level(10);
    const Column noise = weibull_sample(rows, 3, 2, 0, 1);
    const Column y = generate(rows, [&](std::size_t row) {
      return noise[row] * std::exp(0.3 * (std::sin(g[row]) + std::cos(3 * h[row])));
    });
    const Plan plan =
        plan_of(std::string("model.formula = 'y ~ a'\nparameters.a.random = ['g', 'h']\n") +
                "inference.intervals = 'wald'\n" +
                (is_linear ? "" : "model.distribution = 'weibull'\nmodel.link = 'log'"));
    check_same_on_any_threads([&](const Resources& resources) {
      return numbers_of(fit(plan, Table().add("y", y).add("g", g).add("h", h), resources).fits);
    });
  }
}

TEST_CASE("replications, which are watched in their order") {
  const Plan plan = parse_plan(R"(
    model.distribution = "shifted-weibull"
    inference.intervals = "wald"
    simulate = { truth = { shift = 3, scale = 1, shape = [1, 2] }, n = 16, replications = 80 })");
  check_same_on_any_threads([&](const Resources& resources) {
    Column numbers;
    const auto watch = [&](const Simulation& /*so_far*/, const Replication& replication) {
      numbers.push_back(replication.terms[0].estimate);
    };
    for (const SimulatedCell& cell : simulate(plan, resources, {.replication = watch}).cells)
      numbers.push_back(cell.terms[0].rmse.value);
    return numbers;
  });
}

}  // namespace
}  // namespace nestim::test
