// The caller's functions as objectives and minimizers.
#include <thread>

#include "library/samples.hpp"

namespace nestim::test {
namespace {

using Point = std::span<const double>;

double banana(Point x) { return 100 * std::pow(x[1] - x[0] * x[0], 2) + std::pow(1 - x[0], 2); }

void banana_slopes(Point x, std::span<double> slopes) {
  slopes[0] = -400 * x[0] * (x[1] - x[0] * x[0]) - 2 * (1 - x[0]);
  slopes[1] = 200 * (x[1] - x[0] * x[0]);
}

Fit minimum_of(const CallableObjective& objective, const std::string& more = "") {
  return fit(parse_plan("model.objective = 'function'\n" + more), {with({}, objective)}).fits.at(0);
}

TEST_CASE("a function is minimized from its values, its gradient or its residuals") {
  const auto residuals = [](Point x, Numbers& r) { r = {10 * (x[1] - x[0] * x[0]), 1 - x[0]}; };
  for (CallableObjective objective : {CallableObjective{.value = banana},
                                      CallableObjective{.value = banana, .gradient = banana_slopes},
                                      CallableObjective{.residuals = residuals}}) {
    objective.start = {-1.2, 1};
    const Fit free = minimum_of(objective);
    CHECK(free.status == Status::converged);
    CHECK(free["x2"].estimate == near(1, 1e-6));
    CHECK(minimum_of(objective, "model.constraints = 'x1 <= 0.5'").objective == near(0.25, 1e-6));
    objective.upper = {0.5, infinity};
    objective.variables = {"u", "v"};
    const Fit bounded = minimum_of(objective);
    CHECK(bounded.status == Status::at_bound);
    CHECK(bounded["v"].estimate == near(0.25, 1e-6));
    objective.lower = {0.5, -infinity};
    const Fit held = minimum_of(objective);
    CHECK(held.status == Status::converged);
    CHECK(held["u"].fixed);
    CHECK(held["v"].estimate == near(0.25, 1e-6));
  }
  CHECK_THROWS_AS(with({}, CallableObjective{.start = {1}}), Error);
  CHECK_THROWS_AS(with({}, CallableObjective{.start = {1}, .lower = {0, 0}, .value = banana}),
                  Error);
}

// Steps along each variable, and halves the step when none helps.
bool compass(Terrain& terrain, std::span<double> x) {
  double least = terrain.value(x);
  for (double step = 1; step > 1e-8;) {
    const double before = least;
    for (double& variable : x)
      for (const double move : {step, -step}) {
        const double kept = std::exchange(variable, variable + move);
        const double value = terrain.value(x);
        if (!(value < least)) variable = kept;
        least = std::min(least, value);
      }
    if (least == before) step /= 2;
  }
  return true;
}

TEST_CASE("a Hessian from a gradient is right beside a bound, and far from zero") {
  for (const double offset : {0.0, 1e7}) {
    Numbers hessian(4);
    const CallableObjective objective{
        .start = {offset + 0.5, 2},
        .lower = {offset + 0.5, -infinity},
        .value = [=](Point x) { return std::exp((x[0] - offset) * x[1]); },
        .gradient =
            [=](Point x, std::span<double> slopes) {
              slopes[0] = x[1] * std::exp((x[0] - offset) * x[1]);
              slopes[1] = (x[0] - offset) * std::exp((x[0] - offset) * x[1]);
            }};
    const CallableMinimizer looker{"look", [&](Terrain& terrain, std::span<double> x) {
                                     terrain.value(x, {}, hessian);
                                     return false;
                                   }};
    fit(parse_plan("model.objective = 'function'\nstrategy = { minimizer = 'look', raw = true }"),
        {with(with({}, objective), looker)});
    for (std::size_t i = 0; const double factor : {4.0, 2.0, 2.0, 0.25})
      CHECK(hessian[i++] == near(factor * std::exp(1), 1e-6));
  }
}

TEST_CASE("a caller's minimizer is ranked beside ours, on the caller's thread") {
  bool is_elsewhere = false;
  const auto watching = [&, caller = std::this_thread::get_id()](Terrain& terrain,
                                                                 std::span<double> x) {
    is_elsewhere = is_elsewhere || std::this_thread::get_id() != caller;
    return compass(terrain, x);
  };
  Registry registry = with({}, CallableMinimizer{"my:compass", watching});
  registry =
      with(registry, CallableMinimizer{"liar", [](Terrain&, std::span<double>) { return true; }});
  registry = with(registry, CallableMinimizer{"stray", [](Terrain& terrain, std::span<double> x) {
                                                x[0] = not_a_number;
                                                while (terrain.value(x) == infinity) continue;
                                                return true;
                                              }});
  const Comparison comparison =
      compare({parse_plan("model.distribution = 'weibull'\ndata = { response = 'y', by = 'lot' }")},
              {data_of(lots())},
              {.minimizers = {"my:*", "liar", "stray", "newton"}, .budget = 2000}, {registry, 4});
  const auto standing = [&](std::size_t contender) {
    return *std::ranges::find(comparison.ranking, contender, &Standing::contender);
  };
  CHECK(comparison.contenders.at(0).label == "my:compass");
  CHECK(standing(0).solved == 3);
  CHECK(standing(1).false_claims == 3);
  CHECK(standing(2).solved + standing(2).false_claims == 0);
  CHECK(comparison.ranking.front().contender == 3);
  CHECK_FALSE(is_elsewhere);
  CHECK_THROWS_AS(with({}, CallableMinimizer{"Newton", compass}), Error);
}

TEST_CASE("a minimizer that uses up its budget leaves its best point") {
  const Plan plan = parse_plan(R"(
    model.minimize = "(u - 1)^2 + (v - 2)^2"
    parameters = { u.start = 0, v.start = 0 }
    strategy = { minimizer = { name = "compass", max_evaluations = 3 }, raw = true })");
  const Fit cut = fit(plan, {with({}, CallableMinimizer{"compass", compass})}).fits.at(0);
  CHECK(cut.status == Status::not_converged);
  CHECK(cut.objective == near(4, 1e-14));
}

TEST_CASE("what a callable throws comes back whole, and it is not called again") {
  int calls = 0;
  const CallableObjective failing{.start = {-1.2, 1}, .value = [&](Point x) {
                                    if (++calls >= 30) throw Foreign{calls};
                                    return banana(x);
                                  }};
  const Plan plan = parse_plan("model.objective = 'function'");
  const Resources resources{with(with({}, failing), CallableMinimizer{"compass", compass})};
  const std::vector<std::function<void()>> runs{
      [&] { fit(plan, resources); },
      [&] {
        compare({plan}, {.minimizers = {"newton", "nlopt:LN_BOBYQA"}}, resources);
      },
      [&] {
        fit(parse_plan("model.objective = 'function'\nstrategy.minimizer = 'compass'"), resources);
      }};
  for (const auto& run : runs) {
    calls = 0;
    CHECK(mark_thrown_by(run) == 30);
    CHECK(calls == 30);
  }

  const Resources thrower{with(
      {},
      CallableMinimizer{"mine", [](Terrain&, std::span<double>) -> bool { throw Foreign{5}; }})};
  const Plan named = formula_plan("y ~ a*x^b", "strategy.minimizer = 'mine'");
  const Table table = lots();
  CHECK(mark_thrown_by([&] { compare({named}, {data_of(table)}, {}, thrower); }) == 5);
  CHECK(
      mark_thrown_by([&] {
        Refitter(named, {"x", "y"}, thrower.registry).fit({table.numbers("x"), table.numbers("y")});
      }) == 5);
}

TEST_CASE("a callable lasts as long as its registry, and may itself fit") {
  auto inner = std::make_shared<Table>(lots());
  const std::weak_ptr<Table> watch = inner;
  const double mean = Line(column_of(*inner, "x"), column_of(*inner, "y")).mean_y;
  CallableObjective objective{
      .start = {1}, .value = [table = std::move(inner)](Point x) {
        const Plan plan = parse_plan("model.distribution = 'normal'\ndata.response = 'y'");
        return std::pow(x[0] - fit(plan, *table).fits[0]["mean"].estimate, 2);
      }};
  std::optional<Analysis> analysis(std::in_place, parse_plan("model.objective = 'function'"),
                                   Data(), Resources{with({}, std::exchange(objective, {}))});
  CHECK(analysis->fits().fits.at(0)["x1"].estimate == near(mean));
  CHECK_FALSE(watch.expired());
  analysis.reset();
  CHECK(watch.expired());
}

}  // namespace
}  // namespace nestim::test
