// The conditions of Karush, Kuhn and Tucker prove a convex program's solution, however it was
// found.
#include <nestim/sdk/quadratic_program.hpp>
#include <nestim/support/random.hpp>

#include "functions.hpp"

namespace nestim::test {
namespace {

struct RandomProgram {
  // The constraints all hold at one point. Many pass through it, and some repeat others.
  explicit RandomProgram(std::uint64_t seed) : random(seed), size(1 + random.below(6)) {
    root.resize(size * (size + 1));
    std::vector<double> inside(size);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = i; j <= size; ++j) root[i * (size + 1) + j] = signed_draw();
      root[i * (size + 2)] = 0.1 + random.uniform();
      inside[i] = signed_draw();
      lower.push_back(random.below(2) == 0 ? -infinity : inside[i] - slack());
      upper.push_back(random.below(2) == 0 ? +infinity : inside[i] + slack());
    }
    equalities = random.below(size + 1);
    for (std::size_t j = 0, count = equalities + random.below(8); j < count; ++j) {
      const bool repeats = j > 0 && random.below(4) == 0;
      for (std::size_t i = 0; i < size; ++i)
        rows.push_back(repeats ? 2 * rows[(j - 1) * size + i] : signed_draw());
      values.push_back(-dot(&rows[j * size], inside.data(), size) - (j < equalities ? 0 : slack()));
    }
  }

  double signed_draw() { return 4 * random.uniform() - 2; }
  double slack() { return random.below(3) == 0 ? 0 : random.uniform(); }
  bool solve(QuadraticProgram& program) {
    return program.solve({root.data(), size + 1},
                         {{rows.data(), size}, values, equalities, lower, upper});
  }
  // Of the function alone: R'(R x + z).
  std::vector<double> gradient(std::span<const double> x) const {
    std::vector<double> result(size);
    for (std::size_t k = 0; k < size; ++k) {
      const double* const row = &root[k * (size + 1)];
      for (std::size_t i = 0; i < size; ++i)
        result[i] += row[i] * (dot(row, x.data(), size) + row[size]);
    }
    return result;
  }

  RandomStream random;
  std::size_t size, equalities = 0;
  std::vector<double> root, rows, values, lower, upper;
};

TEST_CASE("a quadratic program's solution meets the conditions of an optimum") {
  constexpr double nil = 1e-7;
  QuadraticProgram program;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    INFO(seed);
    RandomProgram given(seed);
    REQUIRE(given.solve(program));
    const std::span x = program.x();
    const std::span forces = program.multipliers();
    std::vector<double> slopes = given.gradient(x);
    for (std::size_t j = 0; j < given.values.size(); ++j) {
      const double value = given.values[j] + dot(&given.rows[j * given.size], x.data(), given.size);
      CHECK((j < given.equalities || forces[j] != 0 ? std::abs(value) : value) < nil);
      CHECK((j < given.equalities || forces[j] > -nil));
      for (std::size_t i = 0; i < given.size; ++i)
        slopes[i] += forces[j] * given.rows[j * given.size + i];
    }
    for (std::size_t i = 0; i < given.size; ++i) {
      const double force = forces[given.values.size() + i];
      CHECK(x[i] == std::clamp(x[i], given.lower[i], given.upper[i]));
      CHECK((force == 0 || x[i] == (force < 0 ? given.lower : given.upper)[i]));
      CHECK(std::abs(slopes[i] + force) < nil * (1 + std::abs(force)));
    }
  }
}

TEST_CASE("a quadratic program tells when its constraints conflict") {
  QuadraticProgram program;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    RandomProgram given(seed);
    if (given.values.empty()) continue;
    for (std::size_t i = 0; i < given.size; ++i) given.rows.push_back(-given.rows[i]);
    given.values.push_back(0.01 - given.values[0]);
    CHECK_FALSE(given.solve(program));
  }
}

}  // namespace
}  // namespace nestim::test
