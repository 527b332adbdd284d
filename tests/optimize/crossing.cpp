#include <nestim/optimize/crossing.hpp>

#include "functions.hpp"

namespace nestim::test {
namespace {

// An end's last step is not checked, and leaves about this share of the way.
constexpr double end_error = 1e-4;

// Where the profile of the first variable has risen by 2 from its value at `start`.
End end_of(const Formula& formula, const Vector& start, double direction,
           const Space& space = plain_space(2)) {
  Function function(2, formula);
  LocalSearch search(function, toolkit(), 1);
  Profile profile(search.nesting(), space, 0);
  const ProfilePoint from = profile.solve(start, profile.target_at(start), 1e-10).value();
  const Contour contour{from.value, 2};
  profile.demand_evidence(contour);
  Path path;
  return find_end(profile, from, direction, contour, path);
}

// Its profile levels off at this height.
Formula levelling_at(double height) {
  return [=](const Point& x) {
    return height * x[0] * x[0] / (1 + x[0] * x[0]) + squared(x[1] - x[0] / (1 + x[0] * x[0]));
  };
}

}  // namespace

TEST_CASE("a profile crosses on both sides of a curved ridge") {
  for (const double side : {-1.0, 1.0}) {
    const End end = end_of(rosenbrock, {1, 1}, side);
    CHECK(end.kind == End::Kind::crossing);
    CHECK(end.t == about(1 + side * std::sqrt(2), end_error));
  }
}

TEST_CASE("a skewed profile crosses at its height, in a logarithm too") {
  const Formula skewed = [](const Point& x) {
    return x[0] - 1 - log_of(x[0]) + squared(x[1] - x[0]);
  };
  for (const Space& space : {plain_space(2), Space{{positive_from(1), Transform()}}}) {
    for (const double side : {-1.0, 1.0}) {
      const End end = end_of(skewed, {1, 1}, side, space);
      CHECK(end.kind == End::Kind::crossing);
      // The two roots of x - log x = 3.
      CHECK(space[0].theta_at(end.t) == about(side < 0 ? 0.0524691 : 4.5052415, end_error));
    }
  }
}

TEST_CASE("an end is a bound only if that comes before the crossing") {
  Space space = plain_space(2);
  space[0].set_bound(1, 2.2);
  space[0].set_bound(-1, -0.43);
  const End upper = end_of(rosenbrock, {1, 1}, 1, space);
  CHECK(upper.kind == End::Kind::bound);
  CHECK(upper.t == 2.2);
  CHECK(end_of(rosenbrock, {1, 1}, -1, space).kind == End::Kind::crossing);
}

TEST_CASE("an end is open only if the profile levels off below the height") {
  CHECK(end_of(levelling_at(1.9), {0, 0}, 1).kind == End::Kind::open);
  const End far = end_of(levelling_at(2.02), {0, 0}, 1);
  CHECK(far.kind == End::Kind::crossing);
  CHECK(far.t == about(10, 1e-2));
}

TEST_CASE("a profile that rises only as a logarithm crosses, however far out") {
  const End end = end_of(
      [](const Point& x) { return 0.1 * log_of(1 + x[0] * x[0]) + squared(x[1]); }, {0, 0}, 1);
  CHECK(end.kind == End::Kind::crossing);
  CHECK(end.t == about(std::sqrt(std::expm1(20)), 1e-2));
}

TEST_CASE("an end is a pole where the other variable falls without limit first") {
  // The best y is 1 - x, and from x = 1 on the function has no minimum.
  const Formula sinking = [](const Point& x) {
    return x[1] - (1 - x[0]) * log_of(x[1]) + 0.5 * x[0] * x[0];
  };
  const End end = end_of(sinking, {0.5, 0.5}, 1, {{Transform(), positive_from(0.5)}});
  CHECK(end.kind == End::Kind::pole);
  CHECK(end.t == about(1, 0.02));
}

TEST_CASE("a trace finds the obstacle where values cease inside") {
  const End end =
      end_of([](const Point& x) { return squared(x[0]) + squared(x[1]) + 0 * log_of(1 - x[0]); },
             {0, 0}, 1);
  CHECK(end.kind == End::Kind::obstacle);
  CHECK(end.t == about(1, 0.01));
}

TEST_CASE("overflow is no crossing") {
  const Formula overflowing = [](const Point& x) {
    const Number huge = exp_of(100 * x[0]);
    return 0.02 * x[0] * x[0] + squared(x[1]) + (std::isinf(huge.value) ? huge : 0);
  };
  const End end = end_of(overflowing, {0, 0}, 1);
  CHECK(end.kind == End::Kind::obstacle);
  CHECK(end.t == about(7.1, 0.01));
}

TEST_CASE("a trace passes a single value at which the function is singular") {
  // The first step lands on 0.
  const End end = end_of(
      [](const Point& x) {
        return squared(x[0] - 1) / 2 + squared(x[1]) + 0 * log_of(x[0] * x[0]);
      },
      {1, 0}, -1);
  CHECK(end.kind == End::Kind::crossing);
  CHECK(end.t == about(-1, end_error));
}

TEST_CASE("a profile is followed along a corner, and along a wall") {
  const auto absolute = [](const Number& x) { return x.value < 0 ? 0 - x : x; };
  // The best y is 1 until x is 3, and in the other 0 from x = 1 on.
  const Formula cornered = [&](const Point& x) {
    return x[0] * x[0] / 2 + 3 * absolute(x[1] - 1) + x[0] * (x[1] - 1);
  };
  const Formula walled = [](const Point& x) {
    return x[0] * x[0] / 4 + squared(x[1] + x[0] - 1) + 0 * log_of(x[1]);
  };
  for (const End& end : {end_of(cornered, {0, 1}, 1), end_of(walled, {0, 1}, 1)}) {
    CHECK(end.kind == End::Kind::crossing);
    CHECK(end.t == about(2, end_error));
  }
}

TEST_CASE("an end is that of the branch, and not of its higher mirror image") {
  // With y = 2 + 3 exp(-x) the profile is x^2 / 8. It is higher by 1.5 where y is negative.
  const Formula mirrored = [](const Point& x) {
    const Number ratio = x[1] / (2 + 3 * exp_of(-x[0]));
    return 10 * squared(ratio * ratio - 1) + 0.375 * squared(ratio - 1) + x[0] * x[0] / 8;
  };
  const End end = end_of(mirrored, {0, 5}, 1);
  CHECK(end.kind == End::Kind::crossing);
  CHECK(end.t == about(4, end_error));
  CHECK(end.last.theta[1] > 0);
}

TEST_CASE("no end is found from a point outside") {
  Function function(2, levelling_at(5));
  LocalSearch search(function, toolkit(), 1);
  const Space space = plain_space(2);
  Profile profile(search.nesting(), space, 0);
  const Contour contour{0, 2};
  profile.demand_evidence(contour);
  const ProfilePoint from = profile.solve({3, 0}, 3, 1e-10).value();
  Path path;
  for (const double direction : {-1.0, 1.0})
    CHECK(find_end(profile, from, direction, contour, path).kind == End::Kind::unknown);
}

}  // namespace nestim::test
