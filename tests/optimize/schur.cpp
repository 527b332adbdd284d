#include <nestim/support/random.hpp>

#include "functions.hpp"

namespace nestim::test {
namespace {

using Positions = std::vector<std::size_t>;
using Matrix = std::vector<Vector>;

// Gauss-Jordan, of the Hessian's block for some variables.
Matrix slow_inverse(const Quadratic& model, const Positions& chosen) {
  const std::size_t size = chosen.size();
  Matrix rows(size, Vector(2 * size));
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      rows[i][j] = model.hessian[chosen[i] * model.size + chosen[j]];
    rows[i][size + i] = 1;
  }
  for (std::size_t k = 0; k < size; ++k) {
    const Vector pivot = rows[k];
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = (rows[i][k] - (i == k ? 1 : 0)) / pivot[k];
      for (std::size_t j = 0; j < 2 * size; ++j) rows[i][j] -= factor * pivot[j];
    }
  }
  for (Vector& row : rows) row = Vector(row.begin() + std::ssize(chosen), row.end());
  return rows;
}

// Minus the inverse of that block, times those entries of a column.
Vector slow_solve(const Quadratic& model, const Positions& chosen, const double* column) {
  Vector result;
  for (const Vector& row : slow_inverse(model, chosen)) {
    result.push_back(0);
    for (std::size_t j = 0; j < chosen.size(); ++j) result.back() -= row[j] * column[chosen[j]];
  }
  return result;
}

double along(const Vector& move, const Positions& chosen, const double* column) {
  double sum = 0;
  for (std::size_t i = 0; i < chosen.size(); ++i) sum += move[i] * column[chosen[i]];
  return sum;
}

// Linear in four variables. If `is_dependent`, x[2] acts as x[0] - 2 x[1] does.
Squares::Residual random_residual(std::uint64_t seed, bool is_dependent = false) {
  return [=](const Point& x, std::size_t row) {
    RandomStream random(seed, row);
    std::array<double, 5> a{};
    for (double& entry : a) entry = std::floor(16 * random.uniform()) - 8;
    if (is_dependent) a[2] = a[0] - 2 * a[1];
    return a[0] * x[0] + a[1] * x[1] + a[2] * x[2] + a[3] * x[3] - a[4];
  };
}

double whole_hessian(const Quadratic& model, std::size_t i, std::size_t j) {
  double sum = model.filled & NESTIM_HESSIAN ? model.hessian[i * model.size + j] : 0;
  for (std::size_t k = 0; model.has_root() && k <= std::min(i, j); ++k)
    sum += model.root_matrix()(k, i) * model.root_matrix()(k, j);
  return sum;
}

void check_elimination(const Quadratic& model, const Quadratic& dense, const Positions& inner,
                       const Positions& outer) {
  SchurComplement schur;
  schur.run(model, inner, outer);
  REQUIRE(std::ranges::equal(schur.kept(), inner));

  const Vector step = slow_solve(dense, inner, dense.gradient.data());
  const Matrix inverse = slow_inverse(dense, inner);
  Vector found(inner.size());
  schur.step(found.data());
  CHECK(schur.gain() == about(-along(step, inner, dense.gradient.data()) / 2, 1e-11));
  CHECK(schur.pivot(inner.size() - 1) == about(1 / inverse.back()[inner.size() - 1], 1e-11));
  for (std::size_t i = 0; i < inner.size(); ++i) {
    CHECK(found[i] == about(step[i], 1e-11));
    for (std::size_t j = 0; j < inner.size(); ++j)
      CHECK(schur.inverse()[i * inner.size() + j] == about(inverse[i][j], 1e-11));
  }

  Quadratic rest(outer.size(), true);
  rest.filled = model.filled;
  schur.reduce(rest);
  const auto column = [&](std::size_t k) { return &dense.hessian[outer[k] * dense.size]; };
  for (std::size_t k = 0; k < outer.size(); ++k) {
    const Vector sensitivity = slow_solve(dense, inner, column(k));
    schur.sensitivity(k, found.data());
    for (std::size_t i = 0; i < inner.size(); ++i) CHECK(found[i] == about(sensitivity[i], 1e-11));
    CHECK(rest.gradient[k] ==
          about(dense.gradient[outer[k]] + along(step, inner, column(k)), 1e-11));
    for (std::size_t m = 0; m < outer.size(); ++m)
      CHECK(whole_hessian(rest, k, m) ==
            about(column(m)[outer[k]] + along(sensitivity, inner, column(m)), 1e-11));
  }
}

}  // namespace

TEST_CASE("the Schur complement of a Hessian or a root is that of a slow inverse") {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    Squares function(4, 9, random_residual(seed));
    const Quadratic dense = *function.evaluate({1, -2, 0.5, 3}, with_hessian);
    const Quadratic root = *function.evaluate({1, -2, 0.5, 3}, with_root);
    for (const Quadratic* model : {&dense, &root}) {
      CAPTURE(model->has_root());
      check_elimination(*model, dense, {0, 1, 2, 3}, {});
      check_elimination(*model, dense, {0, 1}, {2, 3});
      check_elimination(*model, dense, {3, 1}, {2, 0});
      check_elimination(*model, dense, {2}, {0});
    }
  }
}

TEST_CASE("a variable that others explain is held, and the rest are solved without it") {
  Squares function(4, 9, random_residual(1, true));
  const Quadratic dense = *function.evaluate({1, -2, 0.5, 3}, with_hessian);
  const Quadratic root = *function.evaluate({1, -2, 0.5, 3}, with_root);
  const Positions others{0, 1, 3};
  const Vector step = slow_solve(dense, others, dense.gradient.data());
  for (const Quadratic* model : {&dense, &root}) {
    SchurComplement schur;
    schur.run(*model, Positions{0, 1, 2, 3}, {});
    CHECK(std::ranges::equal(schur.dependent(), Positions{2}));
    REQUIRE(std::ranges::equal(schur.kept(), others));
    CHECK(schur.gain() == about(-along(step, others, dense.gradient.data()) / 2, 1e-11));
    CHECK(std::ranges::is_permutation(schur.moving_with(*model, 2, others), Positions{0, 1, 2}));
  }
}

TEST_CASE("a variable with negative curvature is held") {
  Function saddle(2, [](const Point& x) { return squared(x[1] - 3) - squared(x[0]); });
  SchurComplement schur;
  schur.run(*saddle.evaluate({1, 1}, with_hessian), Positions{0, 1}, {});
  CHECK(std::ranges::equal(schur.dependent(), Positions{0}));
  CHECK(schur.gain() == about(4));
}

TEST_CASE("with its remainder, a root gives Newton's step and not Gauss-Newton's") {
  Squares function(2, 2, [](const Point& x, std::size_t k) {
    return k == 0 ? x[0] * x[0] + x[1] - 4 : x[1] - 0.1 * x[0];
  });
  const Positions both{0, 1};
  const auto exact_gain = [&](const Vector& theta, Vector& step) {
    const Quadratic model = *function.evaluate(theta, with_root | with_hessian);
    SchurComplement schur;
    schur.run(model, both, {});
    return schur.exact_step(model, step.data());
  };
  const Quadratic dense = *function.evaluate({3, 1}, with_hessian);
  const Vector newton = slow_solve(dense, both, dense.gradient.data());
  Vector step(2);
  CHECK(exact_gain({3, 1}, step) == about(-along(newton, both, dense.gradient.data()) / 2));
  CHECK(step[0] == about(newton[0]));
  CHECK(step[1] == about(newton[1]));
  CHECK(std::isnan(exact_gain({0.1, 0}, step)));
}

}  // namespace nestim::test
