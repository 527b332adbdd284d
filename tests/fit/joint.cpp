// Random effects of several columns, and the closed form of linear models.
#include <set>

#include <nestim/model/random/marginal.hpp>
#include <nestim/model/random/sparse_cholesky.hpp>

#include "differences.hpp"
#include "joint_reference.hpp"

namespace nestim::test {
namespace {

// Its numbers come from sines, so that R can make them too.
struct TwoColumns {
  std::vector<std::uint32_t> g, h;
  Column x, y, counts, weights;

  static double noise(std::size_t i, double phase) {
    const auto at = static_cast<double>(i + 1);
    return std::numbers::sqrt2 * std::sin(phase * at * at);
  }

  explicit TwoColumns(bool is_nested = false) {
    for (std::uint32_t row = 0; row < 150; ++row) {
      g.push_back(row % 12);
      h.push_back(is_nested ? g.back() / 3 : (row / 12 + row % 3) % 7);
      x.push_back(noise(row, 1));
      const double line = 1 + 0.6 * noise(g.back(), 2) + 0.7 * noise(h.back(), 3) +
                          (0.4 + 0.3 * noise(g.back(), 4)) * x.back();
      y.push_back(line + 0.5 * noise(row, 5));
      counts.push_back(std::floor(std::exp(y.back())));
      weights.push_back((row + 1) % 5);
    }
  }

  // With the response in other units, and the rows taken at a stride.
  Table table(double unit = 1, std::size_t stride = 1) const {
    const auto taken = [&](const auto& column) {
      auto result = column;
      for (std::size_t row = 0; row < x.size(); ++row)
        result[row] = column[row * stride % x.size()];
      return result;
    };
    const auto factor = [&](const std::vector<std::uint32_t>& codes) {
      Factor result{{}, taken(codes)};
      for (std::uint32_t code = 0; code <= std::ranges::max(codes); ++code)
        result.levels.emplace_back(1, static_cast<char>('a' + code));
      return result;
    };
    const auto each = [&](auto value_at) { return taken(generate(x.size(), value_at)); };
    return Table()
        .add("g", factor(g))
        .add("h", factor(h))
        .add("side", factor({weights.begin(), weights.end()}))
        .add("x", taken(x))
        .add("y", each([&](auto i) { return unit * y[i]; }))
        .add("time", each([&](auto i) { return std::exp(y[i]); }))
        .add("seen", each([&](auto i) { return weights[i] > 0 ? 1 : 0; }))
        .add("sigma", each([&](auto i) { return 0.3 + weights[i] / 10; }))
        .add("counts", taken(counts))
        .add("weights", taken(weights));
  }
};

const std::string both_columns =
    "model.correlated = ['a', 'b']\nparameters.a.random = ['g', 'h']\nparameters.b.random = 'g'\n"
    "inference.intervals = 'wald'\n";
const std::string of_lines = both_columns + "model.formula = 'y ~ a + b*x'\n";
const std::string of_counts =
    both_columns + "model.distribution = 'poisson'\nmodel.formula = 'counts ~ exp(a + b*x)'\n";

using NamedValues = std::vector<std::pair<std::string_view, double>>;

RowLoss normal_loss(double residual, double x, double sd, double weight = 1) {
  const double bend = weight / (sd * sd);
  return {bend * residual * residual / 2 + weight * std::log(sd * std::sqrt(2 * std::numbers::pi)),
          {-bend * residual, -bend * residual * x},
          {bend, bend * x, bend * x * x}};
}

void check_modes(const std::vector<TermModes>& terms, const DenseLaplace& dense) {
  REQUIRE(terms.size() == 2);
  const std::size_t of_g = terms[0].modes.size();
  const auto close_to = [](double value) { return doctest::Approx(value).epsilon(1e-9); };
  for (std::size_t i = 0; i < of_g; ++i) {
    CHECK(terms[0].modes[i] == close_to(dense.modes[i]));
    for (std::size_t j = 0; j < 2; ++j)
      CHECK(terms[0].covariances[2 * i + j] == close_to(dense.covariance[i][i / 2 * 2 + j]));
  }
  for (std::size_t row = 0; row < dense.g.size(); ++row) {
    if (dense.loss(row, 0, 0).value == 0) continue;  // it has no count, so its levels need not meet
    const std::size_t h = dense.h[row];
    const std::size_t other = 2 * std::size_t{dense.g[row]} + row / 12 % 2;
    CHECK(terms[1].modes[h] == close_to(dense.modes[of_g + h]));
    CHECK(terms[1].covariances[h] == close_to(dense.covariance[of_g + h][of_g + h]));
    CHECK(terms[1].between(h, 0, other) == close_to(dense.covariance[of_g + h][other]));
  }
}

// Away from the optimum: the value and the modes against dense code, and the derivatives against
// differences of that value.
void check_joint(const std::string& plan, const TwoColumns& data, NamedValues values,
                 MarginalLikelihood::Method method, decltype(DenseLaplace::loss) loss,
                 const std::string& first = "a", const std::string& second = "b") {
  CAPTURE(plan);
  const std::array names{"sd(" + first + "|g)", "sd(" + second + "|g)",
                         "cor(" + first + "," + second + "|g)", "sd(" + first + "|h)"};
  const std::array spreads{0.7, 0.2, -0.4, 0.5};
  for (std::size_t i = 0; i < names.size(); ++i) values.emplace_back(names[i], spreads[i]);
  DenseLaplace dense{data.g,     data.h,     spreads[0],     spreads[1],
                     spreads[2], spreads[3], std::move(loss)};

  Bench bench(plan, data.table());
  Model& model = bench.estimation().model();
  CHECK(model.marginal()->method() == method);
  const Vector theta = theta_of(model, values);
  const Addend add = [&](const double* at, nestim_evaluation& total) {
    return model.likelihood().add_all(at, total);
  };
  // The product shrinks correlations by 1e-10, to keep clear of their edge.
  CHECK(std::abs(evaluated(add, theta, theta.size()).value - dense.minus_loglik()) < 1e-9);
  check_modes(model.marginal()->modes(theta.data()), dense);
  // Laplace's gradient has eleven digits, which a shorter step would use up.
  check_against_differences(add, theta, 3e-5);
}

// Blocks of three that each meet a few of the others, which fill in.
Square sparse_matrix(std::size_t blocks, std::size_t others) {
  RandomStream random(3);
  const std::size_t size = 3 * blocks + others;
  Square matrix(size, Column(size));
  const auto join = [&](std::size_t i, std::size_t j) {
    matrix[i][j] = matrix[j][i] = random.uniform() - 0.5;
    for (const std::size_t k : {i, j}) matrix[k][k] += 0.5;
  };
  for (std::size_t i = 0; i < size; ++i) matrix[i][i] = 1;
  for (std::size_t i = 0; i < 3 * blocks; ++i) {
    if (i % 3 > 0) join(i, i - 1);
    for (int k = 0; others > 0 && k < 3; ++k)
      join(i,
           3 * blocks + static_cast<std::size_t>(random.uniform() * static_cast<double>(others)));
  }
  return matrix;
}

}  // namespace

TEST_CASE("the sparse factor has the determinant, solutions and inverse of dense code") {
  SparseCholesky factor;
  for (const auto& [blocks, others] : {std::pair{0, 1}, {1, 0}, {20, 0}, {30, 5}, {60, 110}}) {
    CAPTURE(others);
    Square matrix = sparse_matrix(blocks, others);
    std::vector<SparseCholesky::Entry> entries;
    Column values;
    for (std::uint32_t i = 0; i < matrix.size(); ++i) {
      for (std::uint32_t j = 0; j <= i; ++j) {
        if (matrix[i][j] == 0) continue;
        entries.push_back({i, j});
        values.push_back(matrix[i][j]);
      }
    }
    REQUIRE(factor.analyze(matrix.size(), entries));
    REQUIRE(factor.factor(values));
    CHECK(std::abs(factor.log_determinant() - invert_densely(matrix)) < 1e-11);
    Column x(matrix.size());
    x[0] = 1;
    factor.solve(x);
    for (std::size_t i = 0; i < x.size(); ++i) CHECK(std::abs(x[i] - matrix[0][i]) < 1e-14);
    Column inverse(values.size());
    factor.invert(inverse);
    for (std::size_t k = 0; k < entries.size(); ++k)
      CHECK(std::abs(inverse[k] - matrix[entries[k].row][entries[k].column]) < 1e-14);
    for (double* diagonal : {&values.front(), &values.back()}) {
      const double own = std::exchange(*diagonal, -1);
      CHECK(!factor.factor(values));
      *diagonal = own;
    }
  }
}

TEST_CASE("a factor that would fill in too far is refused before it is made") {
  constexpr std::uint32_t levels = 25'000;
  RandomStream random(4);
  std::set<std::pair<std::uint32_t, std::uint32_t>> pairs;
  for (std::uint32_t i = 0; i < 2 * levels; ++i) {
    pairs.emplace(i, i);
    for (int k = 0; i < levels && k < 8; ++k)
      pairs.emplace(levels + static_cast<std::uint32_t>(random.uniform() * levels), i);
  }
  std::vector<SparseCholesky::Entry> entries;
  entries.reserve(pairs.size());
  for (const auto& [row, column] : pairs) entries.push_back({row, column});
  CHECK(!SparseCholesky().analyze(std::size_t{2} * levels, entries));
}

TEST_CASE("the closed form is the integral, with counts, known sigmas, levels and offsets") {
  constexpr auto closed = MarginalLikelihood::Method::closed_form;
  for (const bool is_nested : {false, true}) {
    const TwoColumns d(is_nested);
    const auto residual = [&](std::size_t i, double a, double b) {
      return d.y[i] - (0.8 + a) - (0.3 + b) * d.x[i];
    };
    check_joint(of_lines + "data.count = 'weights'", d, {{"a", 0.8}, {"b", 0.3}, {"sd", 0.6}},
                closed, [&](std::size_t i, double a, double b) {
                  return normal_loss(residual(i, a, b), d.x[i], 0.6, d.weights[i]);
                });
    check_joint(of_lines + "data.sigma = 'sigma'", d, {{"a", 0.8}, {"b", 0.3}}, closed,
                [&](std::size_t i, double a, double b) {
                  return normal_loss(residual(i, a, b), d.x[i], 0.3 + d.weights[i] / 10);
                });
    check_joint(both_columns +
                    "model.formula = 'y ~ a + b*x + c*x^2 + x^3/9'\n"
                    "parameters.c.per = 'side'",
                d,
                {{"a", 0.8},
                 {"b", 0.3},
                 {"sd", 0.6},
                 {"c[a]", 0},
                 {"c[b]", 0.1},
                 {"c[c]", 0.2},
                 {"c[d]", 0.3},
                 {"c[e]", 0.4}},
                closed, [&](std::size_t i, double a, double b) {
                  const double more = d.x[i] * d.x[i] * (d.weights[i] / 10 + d.x[i] / 9);
                  return normal_loss(residual(i, a, b) - more, d.x[i], 0.6);
                });
  }
}

TEST_CASE("a costly factor leaves the Hessian of the closed form as good") {
  constexpr std::uint32_t levels = 200;
  constexpr std::size_t rows = 3000;
  RandomStream random(5);
  std::array<Factor, 2> factors;
  Column y = generate(rows, [&](auto) { return standard_normal(random); });
  for (Factor& factor : factors) {
    const Column deviations = generate(levels, [&](auto) { return standard_normal(random); });
    for (std::uint32_t code = 0; code < levels; ++code)
      factor.levels.push_back(std::to_string(code));
    for (double& value : y) {
      factor.codes.push_back(static_cast<std::uint32_t>(random.uniform() * levels));
      value += deviations[factor.codes.back()];
    }
  }
  Bench bench(
      "data.response = 'y'\nmodel.distribution = 'normal'\nparameters.mean.random = ['g', 'h']",
      Table().add("y", y).add("g", factors[0]).add("h", factors[1]));
  Model& model = bench.estimation().model();
  const Vector theta =
      theta_of(model, {{"mean", 0}, {"sd", 0.8}, {"sd(mean|g)", 0.6}, {"sd(mean|h)", 0.7}});
  const Addend add = [&](const double* at, nestim_evaluation& total) {
    return model.likelihood().add_all(at, total);
  };
  const Quadratic here = evaluated(add, theta, 4);
  Vector moved = theta;
  moved[2] += 1e-5;
  const Quadratic above = evaluated(add, moved, 4);
  moved[2] -= 2e-5;
  const Quadratic below = evaluated(add, moved, 4);
  for (std::size_t i = 0; i < 4; ++i)
    CHECK(std::abs((above.gradient[i] - below.gradient[i]) / 2e-5 - here.hessian[8 + i]) <
          1e-6 * here.hessian[10]);
}

TEST_CASE("Laplace's method has the exact Hessian for counts, curves and censored lifetimes") {
  constexpr auto laplace = MarginalLikelihood::Method::laplace;
  for (const bool is_nested : {false, true}) {
    const TwoColumns d(is_nested);
    check_joint(of_counts, d, {{"a", 0.8}, {"b", 0.3}}, laplace,
                [&](std::size_t i, double a, double b) {
                  const double x = d.x[i];
                  const double mean = std::exp(0.8 + a + (0.3 + b) * x);
                  const double excess = mean - d.counts[i];
                  return RowLoss{mean - d.counts[i] * std::log(mean) + std::lgamma(d.counts[i] + 1),
                                 {excess, excess * x},
                                 {mean, mean * x, mean * x * x}};
                });
    check_joint(both_columns + "model.formula = 'y ~ a + exp(b*x)'", d,
                {{"a", 0.1}, {"b", 0.3}, {"sd", 0.6}}, laplace,
                [&](std::size_t i, double a, double b) {
                  const double curve = std::exp((0.3 + b) * d.x[i]);
                  RowLoss loss = normal_loss(d.y[i] - 0.1 - a - curve, d.x[i] * curve, 0.6);
                  loss.bends[2] += loss.slopes[1] * d.x[i];
                  return loss;
                });
    check_joint(
        "model = { distribution = 'weibull', correlated = ['scale', 'shape'] }\n"
        "data.response = 'time'\ndata.event = { column = 'seen', observed = 1 }\n"
        "parameters.scale.random = ['g', 'h']\nparameters.shape.random = 'g'",
        d, {{"scale", 3}, {"shape", 1.2}}, laplace,
        [&](std::size_t i, double a, double b) {
          const double seen = d.weights[i] > 0 ? 1 : 0;
          const double shape = 1.2 * std::exp(b);
          const double z = shape * (d.y[i] - std::log(3) - a);
          const double hazard = std::exp(z);
          const double bend = hazard * z + hazard - seen;
          return RowLoss{hazard - seen * (std::log(shape) + z - d.y[i]),
                         {shape * (seen - hazard), z * (hazard - seen) - seen},
                         {shape * shape * hazard, -shape * bend, z * bend}};
        },
        "scale", "shape");
  }
}

TEST_CASE("fits of several columns are those of lme4 and glmmTMB") {
  const auto check = [](const std::string& plan, bool is_nested, double loglik,
                        const NamedValues& estimates, double error_of_a = 0) {
    CAPTURE(plan);
    const Fit fit = fit_one(plan, TwoColumns(is_nested).table());
    REQUIRE(fit.status == Status::converged);
    CHECK(std::abs(fit.loglik - loglik) < 1e-6);
    for (const auto& [name, value] : estimates)
      CHECK(std::abs(fit[std::string(name)].estimate - value) <
            1e-3 * fit[std::string(name)].std_error);
    if (error_of_a > 0) CHECK(fit["a"].std_error == near(error_of_a, 1e-4));
  };
  check(of_lines, false, -146.11401764,
        {{"a", 1.035112},
         {"b", 0.303445},
         {"sd", 0.499418},
         {"sd(a|g)", 0.519319},
         {"sd(b|g)", 0.314541},
         {"cor(a,b|g)", -0.094718},
         {"sd(a|h)", 0.632564}});
  check(of_counts, false, -334.31795742,
        {{"a", 0.865043},
         {"b", 0.353090},
         {"sd(a|g)", 0.646329},
         {"sd(b|g)", 0.382333},
         {"cor(a,b|g)", -0.076875},
         {"sd(a|h)", 0.811205}},
        0.364816);
  check(of_lines, true, -139.73276561,
        {{"a", 0.859059},
         {"b", 0.302889},
         {"sd", 0.506098},
         {"sd(a|g)", 0.485820},
         {"sd(b|g)", 0.299033},
         {"cor(a,b|g)", 0.102652},
         {"sd(a|h)", 0.774840}});
  check(of_counts, true, -296.57780879,
        {{"a", 0.648092},
         {"b", 0.409832},
         {"sd(a|g)", 0.608629},
         {"sd(b|g)", 0.384490},
         {"cor(a,b|g)", -0.108409},
         {"sd(a|h)", 0.943686}},
        0.510769);
  check(
      "model = { formula = 'y ~ a + b*x', correlated = ['a', 'b'] }\n"
      "parameters = { a.random = 'g', b.random = 'g' }",
      false, -200.37769327,
      {{"a", 1.039798},
       {"b", 0.320684},
       {"sd", 0.847538},
       {"sd(a|g)", 0.454412},
       {"sd(b|g)", 0.206633},
       {"cor(a,b|g)", 0.115294}});
}

TEST_CASE("a fit of several columns does not depend on units or on the order of the rows") {
  const TwoColumns data;
  for (const std::string& plan : {of_lines, of_lines + "model.distribution = 'logistic'"}) {
    CAPTURE(plan);
    const Fit plain = fit_one(plan, data.table());
    for (const double unit : {1e-8, 1e8}) {
      const Fit other = fit_one(plan, data.table(unit, 77));
      CHECK(other.status == plain.status);
      CHECK(other.loglik + 150 * std::log(unit) == near(plain.loglik, 1e-8));
      CHECK(other["sd(a|h)"].estimate == near(unit * plain["sd(a|h)"].estimate, 1e-4));
      CHECK(other["sd(a|h)"].std_error == near(unit * plain["sd(a|h)"].std_error, 1e-4));
    }
  }
}

TEST_CASE("a small sd beside great ones is not left at 0") {
  const TwoColumns d;
  // The deviations of g and h are all but fixed levels, so their size is no matter to the rest.
  const auto fit_with = [&](double size) {
    const auto response = [&](std::size_t i) {
      return size * (TwoColumns::noise(d.g[i], 2) + TwoColumns::noise(d.h[i], 3)) + d.y[i] +
             0.2 * d.weights[i];
    };
    return fit_one("model.formula = 'great ~ a + b*x'\nparameters.a.random = ['g', 'h', 'side']",
                   d.table().add("great", generate(d.y.size(), response)));
  };
  const double expected = fit_with(10)["sd(a|side)"].estimate;
  CHECK(expected > 0.1);
  for (const double size : {30, 100, 300, 1000, 10000}) {
    CAPTURE(size);
    const Fit fit = fit_with(size);
    CHECK(fit.status == Status::converged);
    CHECK(fit["sd(a|side)"].estimate == near(expected, 0.01));
    CHECK(fit.evaluations < 300);
  }
}

TEST_CASE("two columns with the same levels cannot be told apart") {
  TwoColumns data;
  data.h = data.g;
  for (const std::string model :
       {"formula = 'y ~ a + b*x'", "distribution = 'poisson', formula = 'counts ~ exp(a + b*x)'"})
    CHECK(fit_one("model = { " + model + " }\nparameters.a.random = ['g', 'h']", data.table())
              .status == Status::not_identified);
}

}  // namespace nestim::test
