// Searches, tests and profiles under constraints, on functions whose answers are known.
#include <nestim/optimize/profile.hpp>

#include "functions.hpp"

namespace nestim::test {
namespace {

class Constrained final : public AugmentedFunction, private Constraints {
 public:
  Constrained(ObjectiveFunction& function, std::size_t equalities, std::vector<Formula> formulas)
      : AugmentedFunction(function, function.size()),
        equalities_(equalities),
        formulas_(std::move(formulas)) {
    for (std::size_t i = 0; i < size(); ++i) inputs_.push_back(i);
  }

  bool add(const double* theta, nestim_evaluation& total) override {
    return base().add(theta, total);
  }
  Constraints* constraints() override { return this; }

 private:
  Number at(std::size_t j, const double* theta) const {
    return formulas_[j](variables_at(theta, size()));
  }
  std::size_t count() const override { return formulas_.size(); }
  std::size_t equalities() const override { return equalities_; }
  std::span<const std::size_t> inputs(std::size_t /*j*/) const override { return inputs_; }
  double evaluate(std::size_t j, const double* theta, double* slopes) override {
    const Number result = at(j, theta);
    if (slopes) std::copy_n(result.slope.begin(), size(), slopes);
    return result.value;
  }
  double rounding(std::size_t /*j*/, const double* /*theta*/) override { return epsilon; }
  void add_hessian(std::size_t j, const double* theta, double factor, MatrixView to) override {
    const Number result = at(j, theta);
    for (std::size_t a = 0; a < size(); ++a)
      for (std::size_t b = 0; b < size(); ++b) to(a, b) += factor * result.bend[a][b];
  }

  std::size_t equalities_;
  std::vector<Formula> formulas_;
  Indices inputs_;
};

Number sum_of_three(const Point& x) { return x[0] + 2 * x[1] + 2 * x[2]; }
Number outside_ball(const Point& x) { return squared(x[0]) + squared(x[1]) + squared(x[2]) - 9; }

TEST_CASE("a plane is least where it touches a ball, with the multiplier of the geometry") {
  Function plane(3, sum_of_three);
  for (const std::size_t equalities : {0, 1}) {
    Constrained function(plane, equalities, {outside_ball});
    const Optimality at = LocalSearch(function, toolkit(), 0).descend(plain_space(3), {4, 1, 0});
    CHECK(at.is_certified);
    CHECK(at.value == about(-9));
    CHECK(at.theta[1] == about(-2));
    CHECK(at.multipliers[0] == about(0.5));
  }
}

TEST_CASE(
    "the test refuses a point off the constraints, a maximum, and a multiplier's wrong sign") {
  Function plane(3, sum_of_three);
  Constrained sphere(plane, 1, {outside_ball});
  LocalSearch on_sphere(sphere, toolkit(), 0);
  CHECK_FALSE(on_sphere.test(plain_space(3), {-1, -2, -2.0001}).exists());
  CHECK_FALSE(on_sphere.test(plain_space(3), {1, 2, 2}).is_definite);
  CHECK_FALSE(on_sphere.test(plain_space(3), {-2, -1, -2}).is_stationary());

  Function bowl(3, outside_ball);
  Constrained ball(bowl, 0, {outside_ball});
  const Optimality edge = LocalSearch(ball, toolkit(), 0).test(plain_space(3), {1, 2, 2});
  CHECK(edge.multipliers[0] == 0);
  CHECK(edge.gain == about(9));
}

TEST_CASE("constraints that repeat each other or a bound change nothing") {
  Function bowl(2, [](const Point& x) { return squared(x[0] - 3) + squared(x[1] - 3); });
  const Formula line = [](const Point& x) { return x[0] + x[1] - 2; };
  Constrained function(bowl, 2, {line, line, line, [](const Point& x) { return x[0] - 0.5; }});
  Space space = plain_space(2);
  space[0].set_bound(1, 0.5);
  const Optimality at = LocalSearch(function, toolkit(), 0).descend(space, {0, 0});
  CHECK(at.is_certified);
  CHECK(at.theta[1] == about(1.5));
}

TEST_CASE("a profile under a constraint has the derivatives of its closed form, and its extreme") {
  Function plane(3, sum_of_three);
  Constrained function(plane, 0, {outside_ball});
  LocalSearch search(function, toolkit(), 0);
  const Space space = plain_space(3);
  Profile profile(search.nesting(), space, 0);
  for (const double t : {-2.0, 0.5, 2.5}) {
    const double rest = std::sqrt(9 - t * t);
    const auto point = profile.solve({0, -1, -1}, t, 1e-12);
    REQUIRE(point);
    CHECK(point->value == about(t - std::sqrt(8.0) * rest));
    CHECK(point->slope == about(1 + std::sqrt(8.0) * t / rest));
    CHECK(point->curvature == about(std::sqrt(8.0) * 9 / std::pow(rest, 3), 1e-6));
    CHECK(point->tangent[1] == about(t / rest / std::sqrt(2.0), 1e-6));
    CHECK(profile.extreme_near(*point, 1).value().t == about(3));
  }
  CHECK_FALSE(profile.solve({0, -1, -1}, 3.01, 1e-12));
}

TEST_CASE("the coordinates of a search do not change a constrained optimum") {
  Function volume(3, [](const Point& x) { return 0 - x[0] * x[1] * x[2]; });
  Constrained function(volume, 0, {[](const Point& x) { return sum_of_three(x) - 6; }});
  Space space = plain_space(3);
  for (Transform& transform : space.transforms) transform = positive_from(0.3);
  const Optimality at = LocalSearch(function, toolkit(), 0).descend(space, {0.3, 0.3, 0.3});
  CHECK(at.is_certified);
  CHECK(at.theta[0] == about(2));
  CHECK(at.multipliers[0] == about(1));
}

TEST_CASE("a minimizer that takes no constraints reaches the same point, alone or in a level") {
  Function plane(3, sum_of_three);
  Constrained function(plane, 1, {outside_ball});
  const Minimizer* const newton = &toolkit().newton;
  for (const std::vector<Level>& levels :
       {std::vector<Level>{{{0, 1, 2}, &function, newton}},
        {{{0}, &function, newton}, {{1, 2}, &function, newton}}}) {
    const Solution end = Nesting(levels, 0).minimize(plain_space(3), {0, -1, -1}, close_effort);
    CHECK(end.value == about(-9));
    CHECK(end.theta[0] == about(-1, 1e-4));
  }
}

}  // namespace
}  // namespace nestim::test
