#include <algorithm>
#include <numeric>

#include "curves.hpp"

namespace nestim::test {
namespace {

// The residual sum of squares of y on some columns and a constant, by Gram and Schmidt.
double rss_on(std::vector<Column> columns, Column y) {
  const auto dot = [](const Column& a, const Column& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  columns.insert(columns.begin(), Column(y.size(), 1));
  columns.push_back(std::move(y));
  for (std::size_t i = 0; i + 1 < columns.size(); ++i) {
    const double length = dot(columns[i], columns[i]);
    for (std::size_t j = i + 1; length > 1e-18 && j < columns.size(); ++j) {
      const double share = dot(columns[i], columns[j]) / length;
      for (std::size_t row = 0; row < columns[j].size(); ++row)
        columns[j][row] -= share * columns[i][row];
    }
  }
  return dot(columns.back(), columns.back());
}

Column hinge(const Column& x, double knot) {
  return generate(x.size(), [&](std::size_t row) { return std::max(x[row] - knot, 0.0); });
}

template <class Curve>
Column scattered(const Column& x, std::uint64_t seed, Curve curve) {
  RandomStream random(seed);
  return generate(x.size(),
                  [&](std::size_t row) { return curve(x[row]) + standard_normal(random); });
}

double stick(double x) { return 1 + 0.2 * x + 0.8 * std::max(x - 9.3, 0.0); }

TEST_CASE("a knot ends in the best of all gaps, or on a row") {
  const Column x = grid(21, 0, 20);
  int corners = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    const Column y = scattered(x, seed, stick);
    std::pair best{infinity, 0.0};
    for (const double knot : grid(901, 1, 19))
      best = std::min(best, {rss_on({x, hinge(x, knot)}, y), knot});
    corners += std::abs(best.second - std::round(best.second)) < 1e-9 ? 1 : 0;
    for (const auto& [formula, start] : {std::pair{"y ~ a + b*x + c*abs(x - k)", ""},
                                         {"y ~ a + b*x + c*max(x, k)", "k.start = 2.5"},
                                         {"y ~ a + b*x + max(0, c*(x/k - 1))", ""}}) {
      CAPTURE(std::string(formula));
      const Fit fit = fit_one(curve_plan(formula, start), points(x, y));
      CHECK(fit.status == Status::converged);
      CHECK(fit.rss <= best.first * (1 + 1e-12));
      CHECK(fit.rss == near(best.first, 1e-4));
      CHECK(std::abs(fit.parameters[3].estimate - best.second) < 0.02);
    }
  }
  CHECK(corners > 0);
}

TEST_CASE("so does the place where two lines meet, though no parameter is the knot") {
  const Column x = grid(21, 0, 20);
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    const Column y = scattered(x, seed, stick);
    double least = infinity;
    for (const double knot : grid(901, 1, 19))
      least = std::min(least, rss_on({x, hinge(x, knot)}, y));
    const Fit fit = fit_one(curve_plan("y ~ max(a + b*x, c + d*x)"), points(x, y));
    CHECK(fit.status == Status::converged);
    CHECK(fit.rss <= least * (1 + 1e-8));
    CHECK(fit.rss == near(least, 1e-4));
  }
}

TEST_CASE("two knots are searched together") {
  const Column x = grid(21, 0, 20);
  const Column y = scattered(
      x, 3, [](double t) { return 2 * std::max(t - 6, 0.0) - 3 * std::max(t - 13, 0.0); });
  double least = infinity;
  for (const double first : grid(41, 1, 11))
    for (const double second : grid(41, 9, 19))
      least = std::min(least, rss_on({hinge(x, first), hinge(x, second)}, y));
  const Fit fit = fit_one(
      curve_plan("y ~ a + b*max(x - j, 0) + c*max(x - k, 0)", "j.start = 1.5\nk.start = 3.5"),
      points(x, y));
  CHECK(fit.status == Status::converged);
  CHECK(fit.rss <= least * (1 + 1e-12));
}

TEST_CASE("among many rows, no row is a better knot") {
  const Column x = grid(600, 0, 20);
  const Column y = scattered(x, 5, stick);
  double least = infinity;
  for (const double knot : x) least = std::min(least, rss_on({x, hinge(x, knot)}, y));
  const Fit fit = fit_one(curve_plan("y ~ a + b*x + c*abs(x - k)"), points(x, y));
  CHECK(fit.status == Status::converged);
  CHECK(fit.rss <= least * (1 + 1e-12));
}

TEST_CASE("a knot with a single row beyond it is not identified") {
  const Column x = grid(12, 0, 11);
  const Column y = noisy(x, 0.1, [](double t) { return t == 11 ? 30 : std::min(t, 9.5); });
  const Fit fit = fit_one(curve_plan("y ~ a + b*x + c*max(x - k, 0)"), points(x, y));
  CHECK(fit.status == Status::not_identified);
  CHECK(fit.message.starts_with("c and k trade off"));
  CHECK(fit.rss == near(rss_on({x, hinge(x, 10)}, y)));
}

TEST_CASE("a minimum is an optimum even where the Jacobian is singular") {
  const Column x = grid(15, 1, 15);
  const Column y = noisy(x, 0.3, [](double t) { return 4 - 0.1 * t; });
  const Fit flat = fit_one(curve_plan("y ~ c + a^2*x"), points(x, y));
  CHECK(flat.status == Status::converged);
  CHECK(flat.rss == near(rss_on({}, y)));
  CHECK(std::abs(flat.parameters[1].estimate) < 1e-6);
  CHECK(std::isnan(flat.parameters[1].std_error));
  CHECK(flat.parameters[0].std_error > 0);
  const Fit robust =
      fit_one("model.distribution = 'student'\n" + curve_plan("y ~ c + a^2*x", "df.fixed = 4"),
              points(x, y));
  CHECK(robust.status == Status::converged);
  CHECK(std::abs(robust.parameters[1].estimate) < 1e-4);
}

}  // namespace
}  // namespace nestim::test
