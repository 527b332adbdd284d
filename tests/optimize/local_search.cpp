#include "functions.hpp"

namespace nestim::test {
namespace {

// x[0] + x[1] exp(-x[2] t), against a curve with 2, 5 and 0.7, and a wobble about that.
Squares::Residual decay_with(double wobble) {
  return [=](const Point& x, std::size_t row) {
    const double t = 0.4 * static_cast<double>(row);
    return x[0] + x[1] * exp_of(-x[2] * t) - 2 - 5 * std::exp(-0.7 * t) - wobble * std::sin(9 * t);
  };
}

}  // namespace

TEST_CASE("a descent follows Rosenbrock's ridge, as a function or as squares") {
  Function function(2, rosenbrock);
  Squares squares(2, 2, [](const Point& x, std::size_t row) {
    return row == 0 ? 10 * (x[1] - x[0] * x[0]) : 1 - x[0];
  });
  for (ObjectiveFunction* objective : std::array<ObjectiveFunction*, 2>{&function, &squares}) {
    LocalSearch search(*objective, toolkit(), 1);
    for (const Vector& start : {Vector{-1.2, 1}, Vector{6, -4}}) {
      const Optimality end = search.descend(plain_space(2), start);
      CHECK(end.is_certified);
      // The last step is left to the caller.
      CHECK(end.theta[0] + end.step[0] == about(1, 1e-7));
      CHECK(end.theta[1] + end.step[1] == about(1, 1e-7));
    }
  }
}

TEST_CASE("variable projection needs no start for the linear variables") {
  Squares squares(3, 12, decay_with(0), {0, 1});
  LocalSearch search(squares, toolkit(), 1);
  CHECK(search.nesting().depth(plain_space(3)) == 2);
  for (const double wild : {0.0, -1e6, 1e12}) {
    const Optimality end = search.descend(plain_space(3), {wild, -wild, 2});
    CHECK(end.is_certified);
    CHECK(end.theta[0] == about(2));
    CHECK(end.theta[1] == about(5));
    CHECK(end.theta[2] == about(0.7));
  }
}

TEST_CASE("with large residuals, projection ends where the gradient of the whole vanishes") {
  Squares squares(3, 12, decay_with(1.5), {0, 1});
  const Optimality end = LocalSearch(squares, toolkit(), 1).descend(plain_space(3), {0, 0, 2});
  CHECK(end.is_certified);
  CHECK(end.value > 1);
  for (const double slope : squares.evaluate(end.theta, NESTIM_GRADIENT)->gradient)
    CHECK(slope == about(0, 1e-7));
}

TEST_CASE("a search's value is the function's, or infinity") {
  Function function(1, [](const Point& x) { return log_of(x[0]); });
  LocalSearch search(function, toolkit(), 1);
  CHECK(search.value(plain_space(1), {2}) == std::log(2));
  CHECK(search.value(plain_space(1), {-2}) == infinity);
}

}  // namespace nestim::test
