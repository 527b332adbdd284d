// Simulated rows in groups, and their marginal likelihood by the trapezoid rule on a fine grid.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "../fit/bench.hpp"

namespace nestim::test {

using Deviations = std::array<double, 3>;

// Each group has the same x, from 0 to 1. `half` alternates between 0 and 1.
struct Grouped {
  // draw(x, the group's standard normals, random) gives a response.
  template <class Draw>
  Grouped(std::size_t group_count, std::size_t rows_of_each, std::uint64_t seed, Draw draw)
      : groups(group_count), size(rows_of_each) {
    RandomStream random(seed);
    for (std::size_t group = 0; group < groups; ++group) {
      Deviations z;
      for (double& each : z) each = standard_normal(random);
      for (std::size_t i = 0; i < size; ++i) {
        g.push_back(static_cast<double>(group));
        x.push_back(size == 1 ? random.uniform()
                              : static_cast<double>(i) / static_cast<double>(size - 1));
        half.push_back(static_cast<double>(i % 2));
        y.push_back(draw(x.back(), z, random));
      }
    }
  }

  Table table() const { return Table().add("g", g).add("x", x).add("half", half).add("y", y); }

  std::size_t groups, size;
  Column g, x, half, y;
};

inline double poisson_draw(double mean, RandomStream& random) {
  double count = 0;
  for (double time = -std::log(random.uniform()); time < mean; time -= std::log(random.uniform()))
    ++count;
  return count;
}

inline double log_poisson(double y, double mean) {
  return y * std::log(mean) - mean - std::lgamma(y + 1);
}

inline double log_normal(double y, double mean, double sd) {
  return -std::pow((y - mean) / sd, 2) / 2 - std::log(sd * std::sqrt(2 * std::numbers::pi));
}

using Named = std::map<std::string, double>;
// The log-likelihood of a row, at given coefficients and standard normals.
using RowLaw = std::function<std::function<double(std::size_t, double, double)>(const Named&)>;

inline double loglik_on_grid(const Grouped& data, std::size_t effects, const RowLaw& law,
                             const Named& at, int finer = 1) {
  const double second_step = 0.25;
  const double step = (effects == 1 ? 0.04 : second_step) / finer;
  const int reach = (effects == 1 ? 200 : 26) * finer;
  const int second_reach = effects == 1 ? 0 : 26;
  const auto of_row = law(at);
  double total = 0;
  for (std::size_t group = 0; group < data.groups; ++group) {
    double sum = 0;
    for (int i = -reach; i <= reach; ++i) {
      for (int j = -second_reach; j <= second_reach; ++j) {
        double log_term = log_normal(i * step, 0, 1) + std::log(step);
        if (effects == 2) log_term += log_normal(j * second_step, 0, 1) + std::log(second_step);
        for (std::size_t row = group * data.size; row < (group + 1) * data.size; ++row)
          log_term += of_row(row, i * step, j * second_step);
        if (std::isfinite(log_term)) sum += std::exp(log_term);
      }
    }
    total += std::log(sum);
  }
  return total;
}

inline Named estimates_of(const Fit& fit) {
  Named point;
  for (const Estimate& each : fit.parameters) point[each.name] = each.estimate;
  return point;
}

using Loglik = std::function<double(const Named&)>;

// That the fit has the value, the slope of 0 and the curvature of `slow`.
inline void check_is_maximum_of(const Fit& fit, const Loglik& slow) {
  REQUIRE(fit.status == Status::converged);
  CHECK(fit.message.empty());
  const Named best = estimates_of(fit);
  const double top = slow(best);
  CHECK(std::abs(fit.loglik - top) < 5e-4);
  constexpr double step = 0.03;  // in standard errors
  for (std::size_t i = 0; i < fit.parameters.size(); ++i) {
    if (!(fit.parameters[i].std_error > 0)) continue;
    // Along the profile of this coefficient.
    const auto aside = [&](double errors) {
      Named point = best;
      for (std::size_t j = 0; j < fit.parameters.size(); ++j)
        if (fit.parameters[j].std_error > 0)
          point[fit.parameters[j].name] +=
              errors * fit.covariance[i * fit.parameters.size() + j] / fit.parameters[i].std_error;
      return slow(point);
    };
    const double above = aside(step);
    const double below = aside(-step);
    CAPTURE(fit.parameters[i].name);
    CHECK(std::abs(above - below) / (2 * step) < 5e-3);
    CHECK((2 * top - above - below) / (step * step) == near(1, 0.02));
  }
}

inline Grouped grouped_counts(std::size_t groups, std::size_t size, std::uint64_t seed,
                              double sd = 0.7) {
  return {groups, size, seed, [=](double x, const Deviations& z, RandomStream& random) {
            return poisson_draw(std::exp(0.5 + sd * z[0] + 0.6 * x), random);
          }};
}

inline const std::string of_counts =
    "model = { distribution = 'poisson', formula = 'y ~ exp(a + b*x)' }\n"
    "parameters.a.random = 'g'\n";

inline RowLaw law_of_counts(const Grouped& data) {
  return [&](const Named& at) {
    return [&, a = at.at("a"), b = at.at("b"), sd = at.at("sd(a|g)")](std::size_t row, double z,
                                                                      double /*unused*/) {
      return log_poisson(data.y[row], std::exp(a + sd * z + b * data.x[row]));
    };
  };
}

}  // namespace nestim::test
