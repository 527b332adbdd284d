// The arguments of each row, and the two forms of a likelihood.
#include "differences.hpp"
#include "families.hpp"

namespace nestim::test {
namespace {

// More rows than one block holds.
constexpr std::size_t many_rows = 2 * block_rows + 37;

Table growth_table() {
  RandomStream random(7);
  const Column z = waves(many_rows);
  return Table()
      .add("x", generate(many_rows,
                         [&](auto i) { return 3 * std::exp(z[i] / 2) + standard_normal(random); }))
      .add("z", z)
      .add("s", generate(many_rows, [](auto i) { return 1 + static_cast<double>(i % 3); }))
      .add("n", generate(many_rows, [](auto i) { return static_cast<double>(i % 4); }))
      .add("g", alternating(many_rows));
}

}  // namespace

TEST_CASE("the chain rule carries derivatives through curves that share a coefficient") {
  Bench bench(plan_for("student",
                       "parameters.location.formula = 'a*exp(b*z)'\n"
                       "parameters.scale.formula = 'exp(c + b*b*z)'\n"
                       "parameters.a.per = 'g'"),
              growth_table());
  Model& model = bench.estimation().model();
  const Vector theta =
      theta_of(model, {{"a[a]", 2}, {"a[b]", 4}, {"b", 0.7}, {"c", -0.2}, {"df", 1.5}});
  const Column z = waves(many_rows);
  RowArguments arguments(model.problem(), 3);
  const double* const predictor = z.data();
  arguments.bind({.rows = many_rows, .predictors = &predictor});

  // The sum over the rows of location * scale * df, at the second level.
  const auto product = [&](const double* at, nestim_evaluation& total) {
    Column columns(column_count(3, 2) * block_rows);
    const auto add_block = [&](std::size_t /*first*/, std::size_t count) {
      for (std::size_t row = 0; row < count; ++row) {
        const auto value = [&](std::size_t k) { return arguments.value(k % 3, row); };
        columns[row] = value(0) * value(1) * value(2);
        for (std::size_t k = 0; k < 3; ++k) {
          columns[(1 + k) * block_rows + row] = value(k + 1) * value(k + 2);
          for (std::size_t m = 0; m < k; ++m)
            columns[second_column(3, k, m) * block_rows + row] = value(3 - k - m);
        }
      }
      arguments.accumulate(columns.data(), count, 2);
      return true;
    };
    const bool is_finite = arguments.set(at, model.layout().cells[1]) &&
                           arguments.each_block(0, many_rows, 2, add_block);
    arguments.add_to(total, model.size(), 1);
    return is_finite;
  };
  double sum = 0;
  for (const double each : z) sum += 4 * std::exp(0.7 * each) * std::exp(0.49 * each - 0.2) * 1.5;
  CHECK(evaluated(product, theta, model.size()).value == near(sum, 1e-12));
  check_against_differences(product, theta);
}

TEST_CASE("least squares is the density, with the sd known or at its best") {
  for (const char* data : {"", "data.count = 'n'", "data.sigma = 's'"}) {
    CAPTURE(data);
    Bench bench(std::string("model.formula = 'x ~ a*exp(b*z)'\nparameters.a.per = 'g'\n") + data,
                growth_table());
    Model& model = bench.estimation().model();
    REQUIRE(model.likelihood().least_squares());
    const auto evaluate = [](Likelihood& form, const Vector& theta) {
      return evaluated([&](auto at, auto& total) { return form.add_all(at, total); }, theta,
                       form.size());
    };
    Vector theta = bench.solver().conclusion().at.theta;
    for (const std::size_t i : model.free()) theta[i] *= 1.2;
    model.likelihood().complete(theta);
    const Quadratic squares = evaluate(model.likelihood(), theta);
    const Quadratic density = evaluate(model.density(), theta);

    CHECK(squares.value == near(density.value, 1e-12));
    for (std::size_t i = 0; i < squares.size; ++i)
      CHECK(squares.gradient[i] == near(density.gradient[i], 1e-10));
    CHECK(density.size == squares.size + (model.concentrated() ? 1 : 0));
    if (model.concentrated()) CHECK(std::abs(density.gradient.back()) < 1e-9);
    check_against_differences(
        [&](auto at, auto& total) { return model.density().add_all(at, total); }, theta);
  }
}

}  // namespace nestim::test
