#include "functions.hpp"

namespace nestim::test {
namespace {

// Its minimum is 0, at (1, e, 2).
Number chained_bowl(const Point& x) {
  return squared(x[0] - 1) + squared(log_of(x[1]) - x[0]) + squared(x[2] - 2 * x[0]) +
         squared(squared(x[2] - 2));
}

Space space_of_bowl() { return {{Transform::over({}, 0, 2), positive_from(1.5), Transform()}}; }

std::vector<Level> levels_of(ObjectiveFunction& function,
                             const std::vector<std::vector<std::size_t>>& groups) {
  std::vector<Level> levels;
  levels.reserve(groups.size());
  for (const auto& group : groups) levels.push_back({group, &function, &toolkit().newton});
  return levels;
}

const std::vector<std::vector<std::vector<std::size_t>>> groupings{
    {{0, 1, 2}}, {{0}, {1, 2}}, {{2, 1}, {0}}, {{1}, {2}, {0}}};
constexpr Effort thorough{1e-14, 500};

}  // namespace

TEST_CASE("every nesting of one function finds the same minimum") {
  Function function(3, chained_bowl);
  for (const auto& groups : groupings) {
    Nesting nesting(levels_of(function, groups), 1);
    CHECK(nesting.depth(space_of_bowl()) == groups.size());
    const Solution end = nesting.minimize(space_of_bowl(), {-1, 1.5, 0}, thorough);
    CHECK(end.has_converged());
    CHECK(end.value == about(0, 1e-12));
    CHECK(end.theta[0] == about(1, 1e-6));
    CHECK(end.theta[1] == about(std::exp(1), 1e-6));
    CHECK(end.theta[2] == about(2, 1e-6));
  }
}

TEST_CASE("an outer level sees the function with the inner ones at their best") {
  // The best y is x^2, which leaves (1 - x)^2.
  Function function(2, rosenbrock);
  Nesting nesting(levels_of(function, {{0}, {1}}), 1);
  const Quadratic* model = nesting.expand(plain_space(2), {3, 0}, with_hessian);
  REQUIRE(model);
  CHECK(model->value == about(4));
  CHECK(model->gradient[0] == about(4));
  CHECK(model->hessian[0] == about(2));
}

TEST_CASE("an inner level may have a function of its own") {
  // The inner one sets y = x^2, so the outer one is (x - 3)^2 + x^4, which is least at 1.
  Function outer(2, [](const Point& x) { return squared(x[0] - 3) + squared(x[1]); });
  Function inner(2, [](const Point& x) { return squared(x[1] - x[0] * x[0]); });
  Nesting nesting({{{0}, &outer, &toolkit().newton}, {{1}, &inner, &toolkit().newton}}, 1);
  const Quadratic* model = nesting.expand(plain_space(2), {2, 0}, with_hessian);
  REQUIRE(model);
  CHECK(model->value == about(17));
  CHECK(model->gradient[0] == about(30));
  CHECK(model->hessian[0] == about(50, 1e-4));  // by differences

  const Solution end = nesting.minimize(plain_space(2), {2, 0}, thorough);
  CHECK(end.value == about(5));
  CHECK(end.theta[0] == about(1, 1e-6));
  CHECK(end.theta[1] == about(1, 1e-6));
}

TEST_CASE("a variable that is held, or in no level, stays as it starts") {
  Function function(2, rosenbrock);
  Nesting both(levels_of(function, {{0}, {1}}), 1);
  Nesting one(levels_of(function, {{1}}), 1);
  CHECK(both.depth(plain_space(2).holding({0})) == 1);
  for (const Solution& end : {both.minimize(plain_space(2).holding({0}), {3, 0}, thorough),
                              one.minimize(plain_space(2), {3, 0}, thorough)}) {
    CHECK(end.theta[0] == 3);
    CHECK(end.theta[1] == about(9));
  }
  CHECK(both.minimize(plain_space(2).holding({0, 1}), {3, 0}, thorough).value == 8104);
}

TEST_CASE("a bound holds at any level") {
  Function function(2, [](const Point& x) { return squared(x[0] - x[1]) + squared(x[0] - 4); });
  Space space = plain_space(2);
  space[1].set_bound(1, 2);
  for (const auto& levels : {levels_of(function, {{0, 1}}), levels_of(function, {{0}, {1}}),
                             levels_of(function, {{1}, {0}})}) {
    const Solution end = Nesting(levels, 1).minimize(space, {0, 0}, thorough);
    CHECK(end.theta[0] == about(3));
    CHECK(end.theta[1] == 2);
  }
}

TEST_CASE("a search says that it has no value, or has spent its budget") {
  Function nowhere(1, [](const Point& x) { return log_of(-1 - squared(x[0])); });
  Nesting lost(levels_of(nowhere, {{0}}), 1);
  CHECK_FALSE(lost.minimize(plain_space(1), {0}, thorough).exists());
  CHECK(lost.expand(plain_space(1), {0}, 0) == nullptr);
  CHECK_FALSE(lost.profile(plain_space(1), {0}, 0, 1, thorough));

  Function function(2, rosenbrock);
  const Solution end =
      Nesting(levels_of(function, {{0, 1}}), 1).minimize(plain_space(2), {-1.2, 1}, {1e-9, 4});
  CHECK(end.stop == Solution::Stop::out_of_budget);
  CHECK(end.value < 24.2);
}

TEST_CASE("a profile's slope, curvature and tangent are those of differences") {
  constexpr double step = 1e-3;
  Function function(3, chained_bowl);
  const Space space = space_of_bowl();
  for (const auto& groups : groupings) {
    Nesting nesting(levels_of(function, groups), 1);
    for (std::size_t variable = 0; variable < 3; ++variable) {
      CAPTURE(variable);
      const auto at = [&](double t) {
        return nesting.profile(space, {1, 2, 2}, variable, t, thorough).value();
      };
      const ProfilePoint here = at(-0.4);
      const ProfilePoint above = at(-0.4 + step);
      const ProfilePoint below = at(-0.4 - step);
      CHECK(here.theta[variable] == space[variable].theta_at(-0.4));
      CHECK(here.is_curvature_exact);
      CHECK(here.slope == about((above.value - below.value) / (2 * step), 1e-5));
      CHECK(here.curvature == about((above.slope - below.slope) / (2 * step), 1e-5));
      for (std::size_t i = 0; i < 3; ++i) {
        const double move = space[i].u_at(above.theta[i]) - space[i].u_at(below.theta[i]);
        if (i != variable) CHECK(here.tangent[i] == about(move / (2 * step), 1e-5));
      }
    }
  }
}

TEST_CASE("no call of a nesting depends on an earlier one") {
  Function function(3, chained_bowl);
  const Space space = space_of_bowl();
  const Vector start{-1, 1.5, 0};
  constexpr Effort rough{1e-3};  // so that a warm start would show
  for (const auto& groups : groupings) {
    const std::vector<Level> levels = levels_of(function, groups);
    Nesting used(levels, 1);
    const auto disturb = [&] {
      used.profile(space, {4, 9, -3}, 1, 2, thorough);
      used.minimize(space.holding({2}), {5, 0.1, 7}, thorough);
      used.minimize(space, {3, 20, 1}, rough);
    };
    disturb();
    CHECK(used.minimize(space, start, rough).theta ==
          Nesting(levels, 1).minimize(space, start, rough).theta);
    disturb();
    CHECK(used.profile(space, start, 1, 0.3, rough).value().theta ==
          Nesting(levels, 1).profile(space, start, 1, 0.3, rough).value().theta);
    disturb();
    CHECK(used.expand(space, start, with_hessian)->gradient ==
          Nesting(levels, 1).expand(space, start, with_hessian)->gradient);
  }
}

}  // namespace nestim::test
