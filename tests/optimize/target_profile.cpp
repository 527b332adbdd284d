#include <nestim/optimize/crossing.hpp>
#include <nestim/optimize/target_profile.hpp>

#include "functions.hpp"

namespace nestim::test {
namespace {

class FormulaTarget final : public Target {
 public:
  explicit FormulaTarget(Formula formula) : formula_(std::move(formula)) {}

  const Indices& inputs() const override { return inputs_; }
  double evaluate(const Vector& theta, Vector& gradient) override {
    const Number target = formula_(variables_at(theta.data(), 2));
    gradient = {target.slope[0], target.slope[1]};
    return target.value;
  }

 private:
  Formula formula_;
  Indices inputs_{0, 1};
};

// Its contour at 2 is the circle of radius 2.
Number round_bowl(const Point& x) { return (x[0] * x[0] + x[1] * x[1]) / 2; }

End end_of_target(const Formula& formula, double direction, const Space& space = plain_space(2)) {
  Function function(2, round_bowl);
  FormulaTarget target(formula);
  TargetProfile profile(function, space, target, toolkit());
  const Contour contour{0, 2};
  profile.demand_evidence(contour);
  Path path;
  return find_end(profile, profile.solve({0, 0}, 0, 1e-8).value(), direction, contour, path);
}

}  // namespace

TEST_CASE("a target is held at t, with the slope, curvature and tangent of its profile") {
  // The distance from (3, 4), less 5: its profile is t^2 / 2, along a straight line.
  Function function(2, round_bowl);
  FormulaTarget target(
      [](const Point& x) { return exp_of(log_of(squared(x[0] - 3) + squared(x[1] - 4)) / 2) - 5; });
  TargetProfile profile(function, plain_space(2), target, toolkit());
  profile.demand_evidence({0, 2});
  CHECK(profile.target_at({3, 0}) == about(-1));
  for (const double t : {-2.0, 0.1, 0.7}) {
    const ProfilePoint point = profile.solve({0.5, 0}, t, 1e-14).value();
    CHECK(point.value == about(t * t / 2));
    CHECK(point.slope == about(t));
    CHECK(point.curvature == about(1, 1e-5));
    CHECK(point.theta[0] == about(-0.6 * t));
    CHECK(point.theta[1] == about(-0.8 * t));
    CHECK(point.tangent[0] == about(-0.6, 1e-5));
    CHECK(point.tangent[1] == about(-0.8, 1e-5));
  }
}

TEST_CASE("the ends of a curved target are its extremes on the contour") {
  // The distance from (3, 4), less 5; and a quantity that grows exponentially.
  const Formula distance = [](const Point& x) {
    return exp_of(log_of(squared(x[0] - 3) + squared(x[1] - 4)) / 2) - 5;
  };
  const Formula growing = [](const Point& x) { return exp_of(0.6 * x[0] + 0.8 * x[1]) - 1; };
  for (const double side : {-1.0, 1.0}) {
    const End even = end_of_target(distance, side);
    CHECK(even.kind == End::Kind::crossing);
    CHECK(even.t == about(2 * side, 1e-4));
    const End skewed = end_of_target(growing, side);
    CHECK(skewed.kind == End::Kind::crossing);
    CHECK(skewed.t == about(std::expm1(2 * side), 1e-4));
  }
}

TEST_CASE("a target ends where the bounds of its inputs let it go no further") {
  Space space = plain_space(2);
  space[0].set_bound(1, 1);
  space[1].set_bound(1, 0.5);
  const End end = end_of_target([](const Point& x) { return 0.6 * x[0] + 0.8 * x[1]; }, 1, space);
  CHECK(end.kind == End::Kind::bound);
  CHECK(end.t == about(1));
}

TEST_CASE("a target ends at its own least value, if that is inside") {
  const End end = end_of_target([](const Point& x) { return squared(x[0] + x[1] - 1) - 1; }, -1);
  CHECK(end.kind == End::Kind::bound);
  CHECK(end.t == about(-1));
}

}  // namespace nestim::test
