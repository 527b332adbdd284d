#include "functions.hpp"

namespace nestim::test {

TEST_CASE("a domain with one edge is searched in the logarithm of the distance from it") {
  for (const auto& [domain, start] :
       {std::pair(Interval{2, infinity}, 5.0), std::pair(Interval{-infinity, 2}, -1.0)}) {
    const Transform transform = Transform::over(domain, start, 7);
    CHECK(transform.is_logarithmic);
    CHECK(transform.u_at(start) == 0);
    CHECK(transform.theta_at(std::log(2)) == about(2 + 2 * (start - 2)));
    for (const double u : {-5.0, 0.3, 8.0}) {
      const double theta = transform.theta_at(u);
      CHECK(transform.u_at(theta) == about(u));
      CHECK(transform.slope_at(theta) ==
            about((transform.theta_at(u + 1e-5) - transform.theta_at(u - 1e-5)) / 2e-5));
    }
    CHECK(transform.direction_of(1) == (start > 2 ? 1 : -1));
    // The edge itself is never reached.
    CHECK((transform.nearest(2) - 2) / (start - 2) > 0);
    CHECK(transform.nearest_at(-1000) == transform.nearest(2));
  }
}

TEST_CASE("any other domain is searched in units of a scale, which is at most its width") {
  const Transform line = Transform::over({}, 5, 10);
  CHECK(line.u_at(30) == 3);
  CHECK(line.nearest(-1e300) == -1e300);
  CHECK(line.size_at(0.1) == 1);
  CHECK(line.size_at(-40) == 40);

  const Transform share = Transform::over({0, 0.5}, 0.2, 10);
  CHECK(share.u_at(0.25) == 0.5);
  CHECK(share.nearest(-1) > 0);
  CHECK(share.nearest(1) < 0.5);
  CHECK(share.nearest(1) == about(0.5));
  CHECK_FALSE(share.upper.is_bound);
}

TEST_CASE("a bound is met to the last bit, on the side that it has in theta") {
  Transform falling = Transform::over({-infinity, 0}, -3, 1);
  falling.set_bound(1, -0.1);
  CHECK(falling.lower.is_bound);
  CHECK_FALSE(falling.upper.is_bound);
  CHECK(falling.nearest_at(-20) == -0.1);
  CHECK(falling.theta_at(falling.u_at(-0.1)) == -0.1);

  Transform rising = positive_from(1);
  rising.set_bound(-1, 0);
  CHECK_FALSE(rising.lower.is_bound);
}

TEST_CASE("widening moves range limits, and leaves bounds") {
  Transform transform = positive_from(3);
  transform.set_bound(-1, 0.5);
  transform.widen();
  CHECK(transform.lower.theta == 0.5);
  CHECK(transform.upper.theta > 1e100);
  CHECK(std::isfinite(transform.upper.theta * transform.upper.theta));
}

TEST_CASE("a prediction is not trusted over many decades") {
  CHECK(positive_from(1).extrapolate(1, 2) == 3);
  CHECK(positive_from(1).extrapolate(1, 20) == 1);
  CHECK(Transform().extrapolate(1, 20) == 21);
  CHECK(Transform().extrapolate(1, not_a_number) == 1);
}

TEST_CASE("a space holds variables, and brings points within its limits and off its edges") {
  Space space{{positive_from(1), positive_from(1), Transform(), Transform()}};
  space[2].set_bound(1, 4);
  const Space held = space.holding({1});
  CHECK(held.moving() == Indices{0, 2, 3});
  CHECK(space.moving().size() == 4);
  CHECK(held.nearest({2, 2, 9, not_a_number}, {5, 6, 7, 8}) == Vector{2, 6, 4, 8});

  const Vector off = space.off_edges({1e-12, 1e-12, -50, 0}, 1);
  CHECK(off[0] > 1e-3);
  CHECK(off == Vector{off[0], 1e-12, -50, 0});
}

}  // namespace nestim::test
