// The QR root, the projection and the standard errors, against normal equations in long double.
#include <functional>

#include "curves.hpp"

namespace nestim::test {
namespace {

using Vector = std::vector<long double>;

struct Reference {
  Vector step, std_errors;
  long double rss = 0;
};

// `row_of` gives one row of the Jacobian and then its residual, both weighted.
Reference gauss_newton(std::size_t rows, const std::function<Vector(std::size_t)>& row_of) {
  const std::size_t size = row_of(0).size() - 1;
  Reference result;
  std::vector<Vector> a(size, Vector(2 * size + 1));  // [J'J, J'r, I]
  for (std::size_t row = 0; row < rows; ++row) {
    const Vector values = row_of(row);
    result.rss += values[size] * values[size];
    for (std::size_t i = 0; i < size; ++i)
      for (std::size_t j = 0; j <= size; ++j) a[i][j] += values[i] * values[j];
  }
  for (std::size_t i = 0; i < size; ++i) a[i][size + 1 + i] = 1;
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t i = 0; i < size; ++i) {
      const long double factor = i == pivot ? 0 : a[i][pivot] / a[pivot][pivot];
      for (std::size_t j = 0; j <= 2 * size; ++j) a[i][j] -= factor * a[pivot][j];
    }
  }
  for (std::size_t i = 0; i < size; ++i) {
    result.step.push_back(a[i][size] / a[i][i]);
    result.std_errors.push_back(std::sqrt(a[i][size + 1 + i] / a[i][i] * result.rss /
                                          static_cast<long double>(rows - size)));
  }
  return result;
}

void check_against(const Fit& fit, const Reference& reference) {
  REQUIRE(fit.status == Status::converged);
  CHECK(fit.rss == near(static_cast<double>(reference.rss), 1e-9));
  for (std::size_t i = 0; i < reference.step.size(); ++i) {
    CHECK(std::abs(reference.step[i]) < 1e-7 * reference.std_errors[i]);
    CHECK(fit.parameters[i].std_error == near(static_cast<double>(reference.std_errors[i])));
  }
}

Reference of_decay(const Fit& fit, const Column& x, const Column& y) {
  return gauss_newton(x.size(), [&](std::size_t row) {
    const long double a = fit["a"].estimate;
    const long double decay = std::exp(-static_cast<long double>(fit["k"].estimate) * x[row]);
    return Vector{decay, -a * x[row] * decay, 1, y[row] - a * decay - fit["c"].estimate};
  });
}

TEST_CASE("projected and flat searches end at the optimum, whatever the rows leave of a block") {
  for (const std::size_t rows : {5, 8, 63, 257, 1030, 5000}) {
    const Column x = grid(rows, 0, 8);
    const Column y = noisy(x, 0.02, [](double t) { return 3 * std::exp(-0.6 * t) + 1; });
    const std::string plan = curve_plan("y ~ a*exp(-k*x)+c");
    const Fit fit = fit_one(plan, points(x, y));
    check_against(fit, of_decay(fit, x, y));
    const Fit flat =
        fit_one(plan + "[[strategy]]\nminimizer = 'levenberg-marquardt'", points(x, y));
    CHECK(flat.status == Status::converged);
    CHECK(flat["k"].estimate == near(fit["k"].estimate, 1e-6));
  }
}

TEST_CASE("a coefficient of 1e-16 beside one of 1e3 has its standard error") {
  const Column x = grid(30, 0, 4e16);
  const Column y = noisy(x, 5, [](double t) { return 1e3 * std::exp(-1e-16 * t) + 40; });
  const Fit fit = fit_one(curve_plan("y ~ a*exp(-k*x)+c"), points(x, y));
  CHECK(fit["k"].estimate == near(1e-16, 0.05));
  check_against(fit, of_decay(fit, x, y));
}

TEST_CASE("a coefficient whose best value is zero has its standard error") {
  const Column x{-3, -2, -1, 0, 1, 2, 3};
  const Column y{0.2, 0.9, 3.2, 4.9, 3.2, 0.9, 0.2};
  for (const char* start : {"", "m.start = 0\ns.start = 1", "m.start = 1\ns.start = 1"}) {
    const Fit fit = fit_one(curve_plan("y ~ a*exp(-((x-m)/s)^2)", start), points(x, y));
    CHECK(std::abs(fit["m"].estimate) < 1e-10);
    check_against(
        fit, gauss_newton(x.size(), [&](std::size_t row) {
          const long double s = fit["s"].estimate;
          const long double z = (x[row] - fit["m"].estimate) / s;
          const long double peak = fit["a"].estimate * std::exp(-z * z);
          return Vector{std::exp(-z * z), 2 * z * peak / s, 2 * z * z * peak / s, y[row] - peak};
        }));
  }
}

TEST_CASE("a cubic in calendar years is the cubic in years from their middle") {
  const Column x = grid(41, 1980, 2020);
  const Column y = noisy(x, 0.5, [](double t) { return 1e-3 * std::pow(t - 1995, 3) + 7; });
  const Fit raw = fit_one(curve_plan("y ~ a+b*x+c*x^2+d*x^3"), points(x, y));
  const Fit centred = fit_one(curve_plan("y ~ a+b*x+c*x^2+d*x^3"), points(grid(41, -20, 20), y));
  REQUIRE(raw.status == Status::converged);
  CHECK(raw.rss == near(centred.rss));
  CHECK(raw["d"].estimate == near(centred["d"].estimate));
  CHECK(raw["d"].std_error == near(centred["d"].std_error));
}

TEST_CASE("a count stands for repeated rows") {
  const Column x = grid(12, 0, 8);
  const Column y = noisy(x, 0.05, [](double t) { return 3 * std::exp(-0.6 * t) + 1; });
  const Column n = generate(12, [](std::size_t row) { return static_cast<double>(row % 4); });
  Column all_x;
  Column all_y;
  for (std::size_t row = 0; row < x.size(); ++row) {
    all_x.insert(all_x.end(), row % 4, x[row]);
    all_y.insert(all_y.end(), row % 4, y[row]);
  }
  const Fit fit =
      fit_one(curve_plan("y ~ a*exp(-k*x)+c", "[data]\ncount = 'n'"), points(x, y).add("n", n));
  check_against(fit, of_decay(fit, all_x, all_y));
}

}  // namespace
}  // namespace nestim::test
