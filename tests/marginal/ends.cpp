// Random parameters that move an end of the support, against sums over the logarithm of the gap.
#include <fmt/format.h>

#include "groups.hpp"

namespace nestim::test {
namespace {

// The integral over a group's normal deviation u, below the edge where its first row has no gap.
// of_rows(gap) is the log-likelihood of its rows at u = edge - gap.
template <class OfRows>
double log_integral_below(double edge, double sd, OfRows of_rows, double step = 0.1) {
  double sum = 0;
  for (double t = 3; t > -40; t -= t > -12 ? step : 0.1) {
    const double gap = std::exp(t);
    sum += (t > -12 ? step : 0.1) * std::exp(t + log_normal(edge - gap, 0, sd) + of_rows(gap));
  }
  return std::log(sum);
}

// The log-likelihood of a row, from how far it is above its shift.
using GapLaw = std::function<double(double)>;

// The shift is `later` in every second row.
double loglik_of_shifts(const Grouped& data, double shift, double later, double sd,
                        const GapLaw& law, double step = 0.1) {
  double total = 0;
  for (std::size_t first = 0; first < data.y.size(); first += data.size) {
    const Column room = generate(data.size, [&](std::size_t i) {
      return data.y[first + i] - shift - later * data.half[first + i];
    });
    const double edge = std::ranges::min(room);
    const auto of_rows = [&](double gap) {
      double sum = 0;
      for (std::size_t i = 0; i < data.size; ++i) sum += law(room[i] - edge + gap);
      return sum;
    };
    total += log_integral_below(edge, sd, of_rows, step);
  }
  return total;
}

double log_weibull(double x, double scale, double shape) {
  return std::log(shape / x) + shape * std::log(x / scale) - std::pow(x / scale, shape);
}

Grouped shifted_weibulls(double shape, std::uint64_t seed, double later = 0) {
  std::size_t row = 0;
  return {8, 10, seed, [&](double /*x*/, const Deviations& z, RandomStream& random) {
            return 3 + 0.5 * z[0] + later * static_cast<double>(row++ % 2) +
                   std::pow(-std::log(random.uniform()), 1 / shape);
          }};
}

const std::string of_shifts =
    "data.response = 'y'\ninference.intervals = 'wald'\nmodel.distribution = 'shifted-weibull'\n";
const std::string random_shift = "parameters.shift.random = 'g'\n";

GapLaw weibull_at(const Named& at) {
  return [scale = at.at("scale"), shape = at.at("shape")](double above) {
    return log_weibull(above, scale, shape);
  };
}

TEST_CASE("a random shift, where the density has a pole, a jump or a corner") {
  for (const double shape : {0.6, 1.0, 2.0}) {
    CAPTURE(shape);
    const Grouped data = shifted_weibulls(shape, 1);
    const Fit fit = fit_one(
        of_shifts + random_shift + (shape == 1 ? "parameters.shape.fixed = 1" : ""), data.table());
    check_is_maximum_of(fit, [&](const Named& at) {
      return loglik_of_shifts(data, at.at("shift"), 0, at.at("sd(shift|g)"), weibull_at(at));
    });
    for (std::size_t group = 0; group < data.groups; ++group)
      CHECK(fit.effects[0].effects[group].estimate <
            std::ranges::min(std::span(data.y).subspan(group * data.size, data.size)));
  }
}

TEST_CASE("a random shift that differs between conditions, by levels or by a formula") {
  const Grouped data = shifted_weibulls(2, 2, 0.4);
  const Fit levels =
      fit_one(of_shifts + random_shift + "parameters.shift.per = 'half'", data.table());
  check_is_maximum_of(levels, [&](const Named& at) {
    return loglik_of_shifts(data, at.at("shift[0]"), at.at("shift[1]") - at.at("shift[0]"),
                            at.at("sd(shift|g)"), weibull_at(at));
  });
  const Fit formula =
      fit_one(of_shifts + "parameters.shift.formula = 'a + b*half'\nparameters.a.random = 'g'",
              data.table());
  check_is_maximum_of(formula, [&](const Named& at) {
    return loglik_of_shifts(data, at.at("a"), at.at("b"), at.at("sd(a|g)"), weibull_at(at));
  });
}

TEST_CASE("a shift whose logarithm deviates") {
  const Grouped data = shifted_weibulls(1.5, 3);
  const Fit fit = fit_one(
      of_shifts + "parameters.shift.formula = 'exp(a)'\nparameters.a.random = 'g'", data.table());
  check_is_maximum_of(fit, [&](const Named& at) {
    double total = 0;
    for (std::size_t first = 0; first < data.y.size(); first += data.size) {
      const auto values = std::span(data.y).subspan(first, data.size);
      const double least = std::ranges::min(values);
      total += log_integral_below(std::log(least) - at.at("a"), at.at("sd(a|g)"), [&](double gap) {
        double sum = 0;
        for (const double y : values)
          sum += log_weibull(y - least - least * std::expm1(-gap), at.at("scale"), at.at("shape"));
        return sum;
      });
    }
    return total;
  });
}

TEST_CASE("a random shift that is correlated with the scale") {
  const Grouped data(10, 10, 4, [](double /*x*/, const Deviations& z, RandomStream& random) {
    return 3 + 0.7 * z[0] +
           std::exp(0.3 * z[0] + 0.5 * z[1]) * std::sqrt(-std::log(random.uniform()));
  });
  const Fit fit =
      fit_one(of_shifts + random_shift +
                  "parameters.scale.random = 'g'\nmodel.correlated = ['scale', 'shift']",
              data.table());
  REQUIRE(fit.status == Status::converged);
  const Named at = estimates_of(fit);
  const double correlation = at.at("cor(scale,shift|g)");
  double total = 0;
  for (std::size_t first = 0; first < data.y.size(); first += data.size) {
    const auto values = std::span(data.y).subspan(first, data.size);
    const double least = std::ranges::min(values);
    const double edge = least - at.at("shift");
    total += log_integral_below(edge, at.at("sd(shift|g)"), [&](double gap) {
      double sum = 0;
      for (int j = -30; j <= 30; ++j) {
        const double z = correlation * (edge - gap) / at.at("sd(shift|g)") +
                         std::sqrt(1 - correlation * correlation) * 0.2 * j;
        const double scale = at.at("scale") * std::exp(at.at("sd(scale|g)") * z);
        double term = log_normal(0.2 * j, 0, 1);
        for (const double y : values) term += log_weibull(y - least + gap, scale, at.at("shape"));
        sum += 0.2 * std::exp(term);
      }
      return std::log(sum);
    });
  }
  CHECK(std::abs(fit.loglik - total) < 5e-4);
}

TEST_CASE("a random shift of rounded values") {
  Grouped data = shifted_weibulls(1.6, 5);
  for (double& y : data.y) y = std::round(10 * y) / 10;
  const Fit fit = fit_one(of_shifts + random_shift + "data.resolution = 0.1", data.table());
  check_is_maximum_of(fit, [&](const Named& at) {
    const auto survival = [scale = at.at("scale"), shape = at.at("shape")](double x) {
      return std::exp(-std::pow(std::max(x, 0.0) / scale, shape));
    };
    return loglik_of_shifts(
        data, at.at("shift") - 0.05, 0, at.at("sd(shift|g)"),
        [&](double above) { return std::log(survival(above - 0.1) - survival(above)); }, 0.02);
  });
}

TEST_CASE("a linear mean of counts ends at 0, where a count of 0 is still possible") {
  Grouped data(10, 4, 6, [](double x, const Deviations& z, RandomStream& random) {
    return poisson_draw(std::max(0.0, 3 + 2 * z[0]) + x, random);
  });
  std::fill_n(data.y.begin(), data.size, 0);
  const Fit fit = fit_one(
      "model = { distribution = 'poisson', formula = 'y ~ a + b*x' }\n"
      "parameters.a.random = 'g'\ninference.intervals = 'wald'",
      data.table());
  check_is_maximum_of(fit, [&](const Named& at) {
    const double b = at.at("b");
    const double least = std::min(0.0, b);
    double total = 0;
    for (std::size_t first = 0; first < data.y.size(); first += data.size)
      total += log_integral_below(at.at("a") + least, at.at("sd(a|g)"), [&](double gap) {
        double sum = 0;
        for (std::size_t row = first; row < first + data.size; ++row)
          sum += log_poisson(data.y[row], b * data.x[row] - least + gap);
        return sum;
      });
    return total;
  });
}

TEST_CASE("a linear probability lies between two ends") {
  const Grouped data(14, 6, 7, [](double /*x*/, const Deviations& z, RandomStream& random) {
    return random.uniform() < 0.5 + 0.4 * z[0] ? 1.0 : 0.0;
  });
  const Fit fit = fit_one(
      "model = { distribution = 'binomial', formula = 'y ~ a + 0.1*half' }\n"
      "parameters.a.random = 'g'\ninference.intervals = 'wald'",
      data.table());
  check_is_maximum_of(fit, [&](const Named& at) {
    constexpr int cells = 500;
    constexpr double step = 0.9 / cells;
    double total = 0;
    for (std::size_t first = 0; first < data.y.size(); first += data.size) {
      double sum = 0;
      for (int cell = 0; cell < cells; ++cell) {
        const double own = (cell + 0.5) * step;
        double term = step * std::exp(log_normal(own, at.at("a"), at.at("sd(a|g)")));
        for (std::size_t row = first; row < first + data.size; ++row)
          term *= std::abs(1 - data.y[row] - own - 0.1 * data.half[row]);
        sum += term;
      }
      total += std::log(sum);
    }
    return total;
  });
}

TEST_CASE("a random location of extremes, whose end is a function of all the parameters") {
  const Grouped data(8, 10, 8, [](double /*x*/, const Deviations& z, RandomStream& random) {
    return 4 * z[0] + (std::pow(-std::log(random.uniform()), -0.2) - 1) / 0.2;
  });
  const RowLaw law = [&](const Named& at) {
    return [&, location = at.at("location"), scale = at.at("scale"), shape = at.at("shape"),
            sd = at.at("sd(location|g)")](std::size_t row, double z, double /*unused*/) {
      const double log_base = std::log1p(shape * (data.y[row] - location - sd * z) / scale);
      return -std::log(scale) - (1 + 1 / shape) * log_base - std::exp(-log_base / shape);
    };
  };
  check_is_maximum_of(fit_one("data.response = 'y'\ninference.intervals = 'wald'\n"
                              "model.distribution = 'gev'\nparameters.location.random = 'g'",
                              data.table()),
                      [&](const Named& at) { return loglik_on_grid(data, 1, law, at, 2); });
}

TEST_CASE("shifts that do not differ leave the pooled fit, or its pole") {
  const auto fit_with = [](double shape) {
    std::size_t row = 0;
    const Grouped data(6, 10, 10, [&](double /*x*/, const Deviations& /*z*/, RandomStream& random) {
      const double share = (static_cast<double>(row++ % 10) + 0.3 + 0.01 * random.uniform()) / 10;
      return 3 + std::pow(-std::log1p(-share), 1 / shape);
    });
    return fit_one(of_shifts + random_shift + fmt::format("parameters.shape.fixed = {}", shape),
                   data.table());
  };
  CHECK(fit_with(2.5).status == Status::at_bound);
  CHECK(says(fit_with(1).message, "remove its `random`"));
  const Fit pole = fit_with(0.6);
  CHECK(pole.status == Status::unbounded);
  CHECK(says(pole.message, "sd(shift|g) goes to 0"));
}

TEST_CASE("a random end is refused where the integral cannot be taken up to it") {
  const auto mistake = [](const std::string& plan) {
    return mistake_in(of_shifts + plan, shifted_weibulls(2, 9).table());
  };
  CHECK(says(mistake("parameters.shift.random = ['g', 'half']"), "Laplace's method"));
  CHECK(says(mistake(random_shift + "parameters.scale.random = 'half'"), "Laplace's method"));
  CHECK(says(mistake("parameters.shift.formula = 'a + b*x'\n"
                     "parameters.a.random = 'g'\nparameters.b.random = 'g'"),
             "so does another random parameter"));
}

}  // namespace
}  // namespace nestim::test
