#include <cmath>
#include <numeric>

#include <doctest/doctest.h>

#include <nestim/formula/tape.hpp>

#include "random_formula.hpp"

namespace nestim::testing {
namespace {

void run_at(Tape& tape, const std::vector<double>& point, unsigned order) {
  for (std::size_t i = 0; i < point.size(); ++i) tape.set(i, point[i]);
  REQUIRE(tape.run(order));
}

TEST_CASE("a tape's derivatives match differences, in whatever order they are asked for") {
  constexpr double step = 1e-5;
  const auto near = [](double value) { return doctest::Approx(value).epsilon(1e-6); };
  std::mt19937 random(7);
  for (int trial = 0; trial < 200; ++trial) {
    const std::string text = random_formula(random, 3);
    CAPTURE(text);
    const Formula formula = parse_formula(text, "");
    const std::size_t size = formula.symbols.size();
    std::vector<double> point(size);
    for (double& each : point) each = std::uniform_real_distribution(0.7, 1.3)(random);
    std::vector<std::size_t> places(size);
    std::iota(places.begin(), places.end(), 0);

    Tape tape(formula);
    Tape above(formula);
    Tape below(formula);
    for (const unsigned order : {0U, 2U, 1U}) run_at(tape, point, order);
    CHECK(tape.value() == near(formula.evaluate(point)));
    std::vector<double> hessian(size * size);
    tape.add_hessian(1, places, {hessian.data(), size});
    for (std::size_t i = 0; i < size; ++i) {
      std::vector<double> moved = point;
      moved[i] = point[i] + step;
      run_at(above, moved, 1);
      moved[i] = point[i] - step;
      run_at(below, moved, 1);
      CHECK(tape.slope(i) == near((above.value() - below.value()) / (2 * step)));
      for (std::size_t k = 0; k < size; ++k)
        CHECK(hessian[i * size + k] == near((above.slope(k) - below.slope(k)) / (2 * step)));
    }
  }
}

TEST_CASE("a tape's rounding error covers what cancels") {
  for (const char* zero : {"(x + 1e8) - 1e8 - x", "sin(1e8 + x)^2 + cos(1e8 + x)^2 - 1",
                           "log(exp(x/1e8))*1e8 - x", "1/(1/(x + 1e8)) - 1e8 - x"}) {
    CAPTURE(zero);
    Tape tape(parse_formula(zero, ""));
    run_at(tape, {0.7}, 0);
    CHECK(std::abs(tape.value()) <= tape.rounding());
    CHECK(tape.rounding() < 1e-6);
  }
}

}  // namespace
}  // namespace nestim::testing
