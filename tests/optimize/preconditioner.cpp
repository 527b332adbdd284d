#include <nestim/optimize/hessian_root.hpp>

#include "functions.hpp"

namespace nestim::test {
namespace {

// A line through (offset - 1, -1), (offset, 0) and (offset + 1, 1). The pivot of its slope is 2,
// beside a diagonal of 3e18.
constexpr double offset = 1e9;

Number distant_line(const Point& x) {
  return 1.5 * squared(x[0] + offset * x[1]) + squared(x[1] - 1);
}

Quadratic factored(Function& function, const Vector& theta) {
  Quadratic model = *function.evaluate(theta, with_hessian);
  model.root.resize(model.size * (model.size + 1));
  factor_hessian(model, [&](const Vector& step, Vector& gradient) {
    Vector beside = theta;
    for (std::size_t i = 0; i < step.size(); ++i) beside[i] += step[i];
    std::ranges::copy(function.evaluate(beside, NESTIM_GRADIENT)->gradient, gradient.begin());
    return true;
  });
  return model;
}

}  // namespace

TEST_CASE("a root and its remainder make up the Hessian, whatever its signs") {
  for (const double sign : {1.0, -1.0}) {
    Function function(3, [=](const Point& x) {
      return squared(x[0] + x[1]) + sign * squared(x[1] - 2 * x[2]) + exp_of(x[2]) + x[0] * x[2];
    });
    const Quadratic dense = *function.evaluate({1, 2, 3}, with_hessian);
    const Quadratic model = factored(function, {1, 2, 3});
    REQUIRE(model.has_root());
    const auto product = [&](std::size_t i, std::size_t j) {
      double sum = 0;
      for (std::size_t k = 0; k < 3; ++k)
        sum += model.root_matrix()(k, i) * model.root_matrix()(k, j);
      return sum;
    };
    for (std::size_t i = 0; i < 3; ++i) {
      CHECK(product(i, 3) == about(dense.gradient[i]));
      for (std::size_t j = 0; j < 3; ++j)
        CHECK(product(i, j) + model.hessian[3 * i + j] == about(dense.hessian[3 * i + j]));
    }
  }
}

TEST_CASE("curvature that a Hessian has rounded away is measured along the ridge") {
  Function function(2, distant_line);
  const Quadratic dense = *function.evaluate({0, 0}, with_hessian);
  REQUIRE(dense.hessian[3] == 3 * offset * offset);
  CHECK(factored(function, {0, 0}).root_matrix()(1, 1) == about(std::sqrt(2), 1e-6));
}

TEST_CASE("preconditioned coordinates are orthogonal, of like size, and keep a box") {
  Function function(2, distant_line);
  const Vector u{0, 0};
  const Quadratic model = factored(function, u);
  Space space = plain_space(2);
  space[1].set_bound(1, 0.3);
  const Preconditioner preconditioner(model, space, std::array<std::size_t, 2>{0, 1}, u.data(), 1);

  std::vector<double> x = preconditioner.centre();
  CHECK(preconditioner.u_at(0, x.data()) == 0);
  CHECK(preconditioner.u_at(1, x.data()) == 0);

  Vector gradient(2);
  Vector hessian(4);
  preconditioner.present(model, gradient.data(), {hessian.data(), 2});
  CHECK(hessian[1] == about(0, 1e-6));
  for (std::size_t i = 0; i < 2; ++i) {
    CHECK(std::abs(std::log2(hessian[3 * i])) < 1.001);  // scales are powers of two
    x[i] -= gradient[i] / hessian[3 * i];
  }
  CHECK(preconditioner.u_at(0, x.data()) == about(-offset, 1e-6));
  CHECK(preconditioner.u_at(1, x.data()) == about(1, 1e-6));

  x[1] = preconditioner.x_of_limit(1, 0.3);
  CHECK(preconditioner.u_at(1, x.data()) == 0.3);
}

TEST_CASE("a search in a collinear space follows the ridge to its minimum") {
  Function function(2, distant_line);
  Space space = plain_space(2);
  space.is_collinear = true;
  const Optimality end = LocalSearch(function, toolkit(), 1).descend(space, {0, 0});
  CHECK(end.is_minimum());
  CHECK(end.theta[1] == about(1, 1e-6));
}

}  // namespace nestim::test
