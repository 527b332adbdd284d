#include "indefinite_program.hpp"

#include <doctest/doctest.h>

#include <nestim/support/random.hpp>

namespace nestim::test {
namespace {

using Program = IndefiniteProgram<0>;

// Small whole numbers make many vertices degenerate. Some point of the box meets every limit.
Program::Terms random_terms(RandomStream& random, std::size_t size, std::size_t count) {
  const auto draw = [&] { return std::floor(5 * random.uniform()) - 2; };
  Program::Terms terms{
      {}, std::vector(size * size, 0.0), {}, std::vector(size, -2.0), std::vector(size, 2.0)};
  std::vector<double> inside;
  for (std::size_t i = 0; i < size; ++i) {
    terms.gradient.push_back(draw());
    inside.push_back(draw() / 2);
    for (std::size_t k = 0; k <= i; ++k)
      terms.hessian[i * size + k] = terms.hessian[k * size + i] = draw();
  }
  for (std::size_t j = 0; j < count; ++j) {
    for (std::size_t i = 0; i < size; ++i) terms.rows.push_back(draw());
    const double value = dot(&terms.rows[j * size], inside.data(), size);
    terms.lower.push_back(j == 0 ? value : -infinity);
    terms.upper.push_back(j == 0 ? value : value + std::max(draw(), 0.0));
  }
  return terms;
}

void check_first_order_conditions(const Program::Terms& terms, const Program& program) {
  constexpr double slack = 1e-9;
  const std::size_t size = terms.gradient.size();
  const double* const x = program.values().data();
  const std::span<const double> forces = program.multipliers();
  for (std::size_t e = 0; e < forces.size(); ++e) {
    const double value = e < size ? x[e] : dot(&terms.rows[(e - size) * size], x, size);
    CHECK(value > terms.lower[e] - slack);
    CHECK(value < terms.upper[e] + slack);
    if (std::abs(forces[e]) > slack)
      CHECK(std::abs(value - (forces[e] > 0 ? terms.upper : terms.lower)[e]) < slack);
  }
  for (std::size_t i = 0; i < size; ++i) {
    double slope = terms.gradient[i] + dot(&terms.hessian[i * size], x, size) + forces[i];
    for (std::size_t e = size; e < forces.size(); ++e)
      slope += forces[e] * terms.rows[(e - size) * size + i];
    CHECK(std::abs(slope) < slack);
  }
}

TEST_CASE("an indefinite program ends where the first-order conditions hold") {
  RandomStream random(1);
  for (std::size_t trial = 0; trial < 2000; ++trial) {
    CAPTURE(trial);
    const Program::Terms terms = random_terms(random, 1 + trial % 6, trial % 11);
    Program program;
    program.bind(terms);
    program.begin(1);
    program.approach_limits();
    program.minimize(1e-12);
    check_first_order_conditions(terms, program);
  }
}

}  // namespace
}  // namespace nestim::test
