// Laplace's method over several columns on dense matrices, sharing no code with the product.
#pragma once

#include <array>
#include <functional>

#include "fixtures.hpp"

namespace nestim::test {

using Square = std::vector<Column>;

// By Gauss and Jordan, of a positive definite matrix. Gives its log-determinant.
inline double invert_densely(Square& a) {
  double log_determinant = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double pivot = std::exchange(a[k][k], 1);
    log_determinant += std::log(pivot);
    for (double& value : a[k]) value /= pivot;
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (i == k || a[i][k] == 0) continue;
      const double factor = std::exchange(a[i][k], 0);
      for (std::size_t j = 0; j < a.size(); ++j) a[i][j] -= factor * a[k][j];
    }
  }
  return log_determinant;
}

// Minus the log-density of a row in its two deviations, with its derivatives.
struct RowLoss {
  double value;
  std::array<double, 2> slopes;
  std::array<double, 3> bends;  // in the first twice, in both, and in the second twice
};

// Each level of g has two correlated deviations, and each of h adds to the first. They are numbered
// by g's level and effect, and then by h's level.
struct DenseLaplace {
  std::vector<std::uint32_t> g, h;
  double sd_first, sd_second, correlation, sd_of_h;
  std::function<RowLoss(std::size_t row, double first, double second)> loss;

  Column modes{};
  Square covariance{};

  double minus_loglik() {
    const std::size_t of_g = 2 * std::size_t{std::ranges::max(g) + 1};
    const std::size_t size = of_g + std::ranges::max(h) + 1;
    Square prior(size, Column(size));
    for (std::size_t i = 0; i < size; ++i)
      prior[i][i] = std::pow(i < of_g ? std::array{sd_first, sd_second}[i % 2] : sd_of_h, 2);
    for (std::size_t i = 0; i < of_g; ++i) prior[i][i ^ 1U] = correlation * sd_first * sd_second;
    const double of_prior = invert_densely(prior) / 2;

    modes.assign(size, 0);
    for (int steps = 0; steps < 1000; ++steps) {
      Column slopes(size);
      double value = of_prior + expand(prior, of_g, slopes);
      value += invert_densely(covariance) / 2;
      // Where it is not convex, a short way downhill.
      const Column step = generate(size, [&](auto i) {
        return std::isnan(value) ? slopes[i] / 1000 : inner(covariance[i], slopes);
      });
      const double length = std::sqrt(inner(step, slopes));
      if (length < 1e-12) return value;
      for (std::size_t i = 0; i < size; ++i) modes[i] -= step[i] / (1 + length);
    }
    return std::nan("");
  }

 private:
  static double inner(const Column& a, const Column& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  }

  // Leaves the Hessian in `covariance`.
  double expand(const Square& prior, std::size_t of_g, Column& slopes) {
    covariance = prior;
    for (std::size_t i = 0; i < modes.size(); ++i) slopes[i] = inner(prior[i], modes);
    double value = inner(slopes, modes) / 2;
    for (std::size_t row = 0; row < g.size(); ++row) {
      const std::array<std::size_t, 3> at{2 * std::size_t{g[row]}, 2 * std::size_t{g[row]} + 1,
                                          of_g + h[row]};
      const RowLoss own = loss(row, modes[at[0]] + modes[at[2]], modes[at[1]]);
      value += own.value;
      for (std::size_t i = 0; i < 3; ++i) {
        slopes[at[i]] += own.slopes[i % 2];
        for (std::size_t j = 0; j < 3; ++j) covariance[at[i]][at[j]] += own.bends[i % 2 + j % 2];
      }
    }
    return value;
  }
};

}  // namespace nestim::test
