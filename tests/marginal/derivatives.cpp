// The marginal likelihood and its derivatives, against sums over a grid and their differences.
#include <nestim/model/random/marginal.hpp>

#include "groups.hpp"

namespace nestim::test {
namespace {

// One model's likelihood, at points that are given by name.
class Marginal {
 public:
  Marginal(const std::string& plan, Table table, std::size_t nodes)
      : bench_(plan + "\nstrategy.nodes = 1", std::move(table)),
        model_(bench_.estimation().model()) {
    model_.marginal()->set_nodes(nodes);
  }

  struct Result {
    double value;
    Column gradient, hessian;
  };

  // Of the log-likelihood itself.
  Result at(const Named& point, unsigned wanted = with_hessian) {
    const std::size_t size = model_.size();
    const Column theta =
        generate(size, [&](std::size_t i) { return point.at(model_.name(i)) - model_.origin(i); });
    Result result{0, Column(size), Column(size * size)};
    nestim_evaluation total{.size = sizeof(total),
                            .wanted = wanted,
                            .gradient = result.gradient.data(),
                            .hessian = result.hessian.data()};
    REQUIRE(model_.likelihood().add_all(theta.data(), total));
    result.value = -total.value;
    for (Column* each : {&result.gradient, &result.hessian})
      for (double& entry : *each) entry = -entry;
    return result;
  }

  // Along a direction for each coefficient, and along some that mix them all.
  void compare(const Named& point, const Loglik& slow, double tolerance = 1e-5) {
    constexpr double step = 4e-3;
    const Result own = at(point);
    const double middle = slow(point);
    CHECK(std::abs(own.value - middle) < tolerance);
    CHECK(at(point, 0).value == near(own.value, 1e-13));
    const std::size_t size = model_.size();
    RandomStream random(1);
    for (std::size_t k = 0; k < size + 2; ++k) {
      const Column way = generate(size, [&](std::size_t i) {
        const double share = k < size ? static_cast<double>(i == k) : random.uniform() - 0.5;
        return share / std::sqrt(1 + std::abs(own.hessian[i * (size + 1)]));
      });
      const auto slow_at = [&](double distance) {
        Named moved = point;
        for (std::size_t i = 0; i < size; ++i) moved[model_.name(i)] += distance * way[i];
        return slow(moved);
      };
      double slope = 0;
      double bend = 0;
      for (std::size_t i = 0; i < size; ++i) {
        slope += way[i] * own.gradient[i];
        for (std::size_t j = 0; j < size; ++j) bend += way[i] * way[j] * own.hessian[i * size + j];
      }
      const double above = slow_at(step);
      const double below = slow_at(-step);
      CAPTURE(k);
      CHECK(std::abs((above - below) / (2 * step) - slope) < 3 * tolerance);
      CHECK(std::abs((above + below - 2 * middle) / (step * step) - bend) < 30 * tolerance);
    }
  }

  void compare_with_own_values(const Named& point) {
    compare(point, [this](const Named& other) { return at(other, 0).value; });
  }

 private:
  Bench bench_;
  Model& model_;
};

Loglik on_grid(const Grouped& data, std::size_t effects, const RowLaw& law) {
  return [&data, effects, law](const Named& at) { return loglik_on_grid(data, effects, law, at); };
}

TEST_CASE("quadrature gives the integral over an intercept, with its derivatives") {
  const Grouped data = grouped_counts(8, 4, 1);
  Marginal marginal(of_counts, data.table(), 31);
  for (const double sd : {0.9, 0.05, 0.0})
    marginal.compare({{"a", 0.3}, {"b", 0.8}, {"sd(a|g)", sd}},
                     on_grid(data, 1, law_of_counts(data)));
}

TEST_CASE("one node is Laplace's method") {
  const Grouped data = grouped_counts(8, 4, 2);
  const auto laplace = [&](const Named& at) {
    const double variance = std::pow(at.at("sd(a|g)"), 2);
    double total = 0;
    for (std::size_t first = 0; first < data.y.size(); first += data.size) {
      double u = 0;
      double value = 0;
      for (int step = 0; step < 50; ++step) {
        double slope = -u / variance;
        double bend = 1 / variance;
        value = -u * u / (2 * variance);
        for (std::size_t row = first; row < first + data.size; ++row) {
          const double mean = std::exp(at.at("a") + u + at.at("b") * data.x[row]);
          value += log_poisson(data.y[row], mean);
          slope += data.y[row] - mean;
          bend += mean;
        }
        value -= std::log(bend * variance) / 2;
        u += slope / bend;
      }
      total += value;
    }
    return total;
  };
  Marginal(of_counts, data.table(), 1).compare({{"a", 0.3}, {"b", 0.8}, {"sd(a|g)", 0.9}}, laplace);
}

const std::string of_two_effects =
    "model = { distribution = 'poisson', formula = 'y ~ exp(a + b*x)', correlated = ['b', 'a'] }\n"
    "parameters = { a.random = 'g', b.random = 'g' }\n";

TEST_CASE("correlated effects") {
  const Grouped data = grouped_counts(4, 3, 3);
  const RowLaw law = [&](const Named& at) {
    return [&, a = at.at("a"), b = at.at("b"), sd_a = at.at("sd(a|g)"), sd_b = at.at("sd(b|g)"),
            r = at.at("cor(b,a|g)")](std::size_t row, double z, double w) {
      const double slope = b + sd_b * (r * z + std::sqrt(1 - r * r) * w);
      return log_poisson(data.y[row], std::exp(a + sd_a * z + slope * data.x[row]));
    };
  };
  Named point{{"a", 0.3}, {"b", 0.8}, {"sd(a|g)", 0.6}, {"sd(b|g)", 0.4}, {"cor(b,a|g)", -0.5}};
  Marginal marginal(of_two_effects, data.table(), 15);
  marginal.compare(point, on_grid(data, 2, law));

  // On the bound the slope is that from inside.
  const auto slow_at = [&](double r) {
    point["cor(b,a|g)"] = r;
    return loglik_on_grid(data, 2, law, point);
  };
  const double slope = (slow_at(1 - 2e-3) - 4 * slow_at(1 - 1e-3) + 3 * slow_at(1)) / 2e-3;
  point["cor(b,a|g)"] = 1;
  CHECK(marginal.at(point).gradient.back() == near(slope, 1e-4));
}

TEST_CASE("with few nodes the derivatives are those of the rule's own value") {
  const Grouped data = grouped_counts(6, 3, 4);
  for (const std::size_t nodes : {1, 2, 3})
    Marginal(of_two_effects, data.table(), nodes)
        .compare_with_own_values(
            {{"a", -0.3}, {"b", 0.8}, {"sd(a|g)", 1.6}, {"sd(b|g)", 0.9}, {"cor(b,a|g)", 0.4}});
}

TEST_CASE("three correlations, where they are possible and beyond") {
  const Grouped data = grouped_counts(6, 4, 5);
  Marginal marginal(
      "model = { distribution = 'poisson', formula = 'y ~ exp(a + b*x + c*half)', "
      "correlated = ['a', 'b', 'c'] }\n"
      "parameters = { a.random = 'g', b.random = 'g', c.random = 'g' }\n",
      data.table(), 1);
  for (const double last : {0.1, 0.7})
    marginal.compare_with_own_values({{"a", 0.2},
                                      {"b", 0.5},
                                      {"c", 0.1},
                                      {"sd(a|g)", 0.6},
                                      {"sd(b|g)", 0.4},
                                      {"sd(c|g)", 0.3},
                                      {"cor(a,b|g)", 0.6},
                                      {"cor(a,c|g)", -0.5},
                                      {"cor(b,c|g)", last}});
}

TEST_CASE("a positive parameter deviates on its logarithm, with censoring, truncation and counts") {
  const Grouped data(6, 5, 6, [](double /*x*/, const Deviations& z, RandomStream& random) {
    return 1 + 5 * std::exp(0.5 * z[0]) * std::sqrt(-std::log(random.uniform()));
  });
  const Column seen = generate(data.y.size(), [](std::size_t row) { return row % 3 > 0 ? 1 : 0; });
  const Column count = generate(data.y.size(), [](std::size_t row) { return row % 4 > 0 ? 1 : 2; });
  const RowLaw law = [&](const Named& at) {
    return [&, medians = std::array{at.at("scale[0]"), at.at("scale[1]")}, shape = at.at("shape"),
            sd = at.at("sd(scale|g)")](std::size_t row, double z, double /*unused*/) {
      const double scale = medians[data.half[row] > 0 ? 1 : 0] * std::exp(sd * z);
      const double hazard = std::pow(data.y[row] / scale, shape);
      return count[row] * (seen[row] * std::log(shape * hazard / data.y[row]) - hazard +
                           std::pow(1 / scale, shape));
    };
  };
  Marginal(
      "data = { response = 'y', count = 'count', event = { column = 'seen', observed = 1 }, "
      "truncate.lower = 1 }\nmodel.distribution = 'weibull'\n"
      "parameters.scale = { random = 'g', per = 'half' }\n",
      data.table().add("seen", seen).add("count", count), 41)
      .compare({{"scale[0]", 5}, {"scale[1]", 7}, {"shape", 1.7}, {"sd(scale|g)", 0.4}},
               on_grid(data, 1, law));
}

TEST_CASE("a probability deviates on its logit") {
  const Grouped data(8, 5, 7, [](double /*x*/, const Deviations& z, RandomStream& random) {
    return random.uniform() < 1 / (1 + std::exp(-z[0])) ? 1.0 : 0.0;
  });
  const RowLaw law = [&](const Named& at) {
    return [&, p = at.at("probability"), sd = at.at("sd(probability|g)")](std::size_t row, double z,
                                                                          double /*no*/) {
      const double odds = p / (1 - p) * std::exp(sd * z);
      return data.y[row] * std::log(odds) - std::log1p(odds);
    };
  };
  Marginal(
      "data.response = 'y'\nmodel.distribution = 'binomial'\n"
      "parameters.probability.random = 'g'\n",
      data.table(), 41)
      .compare({{"probability", 0.4}, {"sd(probability|g)", 1.3}}, on_grid(data, 1, law));
}

TEST_CASE("a location and a spread that both deviate, in rounded values far from 0") {
  const Grouped data(4, 3, 8, [](double /*x*/, const Deviations& z, RandomStream& random) {
    return std::round(1000 + 2 * z[0] + 3 * standard_normal(random));
  });
  const RowLaw law = [&](const Named& at) {
    return [&, mean = at.at("mean"), sd = at.at("sd"), of_mean = at.at("sd(mean|g)"),
            of_sd = at.at("sd(sd|g)")](std::size_t row, double z, double w) {
      const double gap = std::abs(data.y[row] - mean - of_mean * z);
      const double unit = std::numbers::sqrt2 * sd * std::exp(of_sd * w);
      return std::log((std::erfc((gap - 0.5) / unit) - std::erfc((gap + 0.5) / unit)) / 2);
    };
  };
  Marginal(
      "data = { response = 'y', resolution = 1 }\nmodel.distribution = 'normal'\n"
      "parameters = { mean.random = 'g', sd.random = 'g' }\n",
      data.table(), 21)
      .compare({{"mean", 1001}, {"sd", 3.5}, {"sd(mean|g)", 1.5}, {"sd(sd|g)", 0.2}},
               on_grid(data, 2, law));
}

TEST_CASE("a curve that bends in its effect, typed or compiled") {
  const Grouped data(6, 5, 9, [](double x, const Deviations& z, RandomStream& random) {
    return 10 * (1 - std::exp(-(2 + 0.4 * z[0]) * x)) + 0.5 * standard_normal(random);
  });
  const RowLaw law = [&](const Named& at) {
    return [&, top = at.at("b1"), rate = at.at("b2"), sd = at.at("sd"), spread = at.at("sd(b2|g)")](
               std::size_t row, double z, double /*unused*/) {
      return log_normal(data.y[row], top * (1 - std::exp(-(rate + spread * z) * data.x[row])), sd);
    };
  };
  for (const std::string model : {"formula = 'y ~ b1*(1 - exp(-b2*x))'", "curve = 'boxbod'"})
    Marginal("model." + model + "\nparameters.b2.random = 'g'\n", data.table(), 21)
        .compare({{"b1", 9.5}, {"b2", 2.2}, {"sd", 0.6}, {"sd(b2|g)", 0.3}}, on_grid(data, 1, law));
}

TEST_CASE("a value does not depend on those before it") {
  const Grouped data = grouped_counts(8, 4, 10);
  Marginal marginal(of_counts, data.table(), 5);
  const Named point{{"a", 0.3}, {"b", 0.8}, {"sd(a|g)", 0.9}};
  const auto first = marginal.at(point);
  marginal.at({{"a", 4}, {"b", -3}, {"sd(a|g)", 5}});
  CHECK(marginal.at(point).value == first.value);
  CHECK(marginal.at(point).hessian == first.hessian);
}

}  // namespace
}  // namespace nestim::test
