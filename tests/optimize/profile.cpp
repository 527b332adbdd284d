#include <nestim/optimize/profile.hpp>

#include "functions.hpp"

namespace nestim::test {
namespace {

// That of the first of two variables.
struct FirstProfile {
  explicit FirstProfile(const Formula& formula) : function(2, formula) {}

  Ending trace_from(const Vector& start, double length, double until) {
    path = {profile.solve(start, start[0], tolerance).value()};
    return trace(profile, path, 1, [&](const Path& so_far) {
      return Step{std::min(length, until - so_far.back().t), tolerance};
    });
  }

  static constexpr double tolerance = 1e-10;
  Function function;
  Space space = plain_space(2);
  LocalSearch search{function, toolkit(), 1};
  Profile profile{search.nesting(), space, 0};
  Path path;
};

// It has no value from 2 on.
Number walled(const Point& x) { return squared(x[1] - x[0]) + x[0] + 0 * log_of(2 - x[0]); }

Correction towards_value(const ProfilePoint& point, double value) {
  return {point.value < value, (value - point.value) / point.slope,
          std::abs(point.value - value) < 1e-9};
}

}  // namespace

TEST_CASE("a trace takes the steps of its pace, along a curved ridge") {
  FirstProfile traced(rosenbrock);
  CHECK(traced.trace_from({1, 1}, 0.5, 4) == Ending::stopped);
  REQUIRE(traced.path.size() == 7);
  for (const ProfilePoint& point : traced.path) {
    CHECK(point.theta[1] == about(point.t * point.t));
    CHECK(point.value == about(std::pow(point.t - 1, 2)));
    CHECK(point.slope == about(2 * (point.t - 1)));
    CHECK(point.tangent[1] == about(2 * point.t));
  }
}

TEST_CASE("a trace tells a bound from a range limit, and both from the loss of values") {
  FirstProfile traced(rosenbrock);
  traced.space[0].set_bound(1, 2.2);
  CHECK(traced.trace_from({1, 1}, 0.5, 4) == Ending::bound);
  CHECK(traced.path.back().t == 2.2);
  traced.space[0].set_range(1, 2.2);
  CHECK(traced.trace_from({1, 1}, 0.5, 4) == Ending::range_limit);

  FirstProfile blocked(walled);
  CHECK(blocked.trace_from({0, 0}, 0.7, 4) == Ending::lost);
  CHECK(blocked.path.back().t < 2);
  CHECK(blocked.path.back().t > 1.99);
}

TEST_CASE("a point on the mirror image of a branch is a jump") {
  FirstProfile traced([](const Point& x) { return squared(x[1] * x[1] - squared(2 + x[0])); });
  Profile& profile = traced.profile;
  const ProfilePoint from = profile.solve({0, 2}, 0, 1e-10).value();
  const ProfilePoint mirror = profile.solve({0, -2}, 1, 1e-10).value();
  const ProfilePoint next = advance(profile, from, 0, 1, {1, 1e-10}).value();
  CHECK(mirror.theta[1] == about(-3, 1e-6));
  CHECK(profile.has_jumped(from, mirror));
  CHECK(next.theta[1] == about(3));
  CHECK_FALSE(profile.has_jumped(from, next));
}

TEST_CASE("closing in finds a root, by bisection where Newton's method would leave") {
  FirstProfile traced(rosenbrock);
  traced.trace_from({1, 1}, 5, 6);
  const ProfilePoint& flat = traced.path.front();
  const auto with_newton = [](const ProfilePoint& point) { return towards_value(point, 2); };
  const auto misled = [](const ProfilePoint& point) {
    Correction correction = towards_value(point, 2);
    correction.step *= -100;
    return correction;
  };
  Bracket first{flat, traced.path.back(), 6};
  Bracket second = first;
  CHECK(close_in(traced.profile, first, flat, 1e-12, 1e-10, with_newton).value().t ==
        about(1 + std::sqrt(2)));
  CHECK(close_in(traced.profile, second, flat, 1e-12, 1e-10, misled).value().t ==
        about(1 + std::sqrt(2)));
}

TEST_CASE("closing in on a wall gives no root, and a narrow bracket about the wall") {
  FirstProfile blocked(walled);
  const ProfilePoint start = blocked.profile.solve({0, 0}, 0, 1e-10).value();
  Bracket bracket{start, std::nullopt, 7};
  CHECK_FALSE(close_in(blocked.profile, bracket, start, 1e-6, 1e-10,
                       [](const ProfilePoint& point) { return towards_value(point, 5); }));
  CHECK(bracket.before.t == about(2, 1e-6));
  CHECK_FALSE(bracket.beyond);
}

}  // namespace nestim::test
