#include "functions.hpp"

namespace nestim::test {
namespace {

Optimality tested(const Formula& formula, const Vector& theta,
                  const Space& space = plain_space(2)) {
  Function function(2, formula);
  Nesting nesting({{{0, 1}, &function, &toolkit().newton}}, 1);
  return OptimalityTest(nesting)(space, theta);
}

Number tilted_bowl(const Point& x) { return squared(x[0] - x[1]) + squared(x[1] - 4); }

}  // namespace

TEST_CASE("a minimum is certified, and a point beside it has the step and gain to there") {
  CHECK(tested(tilted_bowl, {4, 4}).is_certified);

  const Optimality beside = tested(tilted_bowl, {1, 2});
  CHECK(beside.is_definite);
  CHECK_FALSE(beside.is_stationary());
  CHECK_FALSE(beside.is_certified);
  CHECK(beside.gain == about(5));
  CHECK(beside.step[0] == about(3));
  CHECK(beside.step[1] == about(2));
}

TEST_CASE(
    "a bound is active only if the slope presses on it, and a range limit certifies nothing") {
  Space space = plain_space(2);
  space[1].set_bound(1, 2);
  const Optimality pressed = tested(tilted_bowl, {2, 2}, space);
  CHECK(pressed.is_certified);
  REQUIRE(pressed.active.size() == 1);
  CHECK(pressed.active[0].variable == 1);
  CHECK(pressed.active[0].direction == 1);

  space[1].set_range(1, 2);
  CHECK(tested(tilted_bowl, {2, 2}, space).is_minimum());
  CHECK_FALSE(tested(tilted_bowl, {2, 2}, space).is_certified);

  space = plain_space(2);
  space[1].set_bound(-1, 2);
  const Optimality pulled = tested(tilted_bowl, {2, 2}, space);
  CHECK(pulled.active.empty());
  CHECK(pulled.gain == about(4));
}

TEST_CASE("a saddle is stationary, but no minimum") {
  const Optimality at = tested([](const Point& x) { return x[0] * x[0] - x[1] * x[1]; }, {0, 0});
  CHECK(at.is_stationary());
  CHECK_FALSE(at.is_minimum());
  CHECK(at.dependent == Indices{1});
  CHECK(at.loosest == 1);
}

TEST_CASE("no point on or beside a ridge is certified") {
  const Formula hyperbola = [](const Point& x) { return squared(x[0] * x[1] - 6); };
  for (const double miss : {0.0, 1e-5, -1e-5}) {
    const Optimality at = tested(hyperbola, {2, 3 + miss});
    CHECK(at.is_stationary());
    CHECK_FALSE(at.is_certified);
  }

  Function function(3, [&](const Point& x) { return hyperbola(x) + squared(x[2]); });
  Nesting nesting({{{0, 1, 2}, &function, &toolkit().newton}}, 1);
  OptimalityTest test(nesting);
  const Optimality at = test(plain_space(3), {2, 3, 0});
  REQUIRE(at.dependent.size() == 1);
  CHECK(std::ranges::is_permutation(test.moving_with(at.dependent[0]), Indices{0, 1}));
}

TEST_CASE("on the way to infinity the gain vanishes, but nothing is certified") {
  const Formula tail = [](const Point& x) { return squared(x[0]) + exp_of(-x[1]); };
  for (const double far : {14.0, 30.0, 300.0}) {
    const Optimality at = tested(tail, {0, far});
    CHECK(at.is_minimum());
    CHECK_FALSE(at.is_certified);
    CHECK(at.loosest == 1);
  }
  CHECK(tested(tail, {0, 30}).is_flat());
}

TEST_CASE("a point without a value is not tested") {
  const Optimality at = tested([](const Point& x) { return log_of(x[0]); }, {-1, 0});
  CHECK_FALSE(at.exists());
  CHECK_FALSE(at.is_tested());
  CHECK_FALSE(at.is_certified);
}

}  // namespace nestim::test
