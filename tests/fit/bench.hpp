// One strategy bound to a table, for tests that reach below a whole fit.
#pragma once

#include <nestim/model/problem/dataset.hpp>
#include <nestim/search/solver.hpp>
#include <nestim/study/prepared.hpp>

#include "fixtures.hpp"

namespace nestim::test {

class Bench {
 public:
  Bench(const std::string& plan, Table table)
      : source_(open_table(std::move(table))),
        prepared_(plan_of(plan), *source_, Registry()),
        dataset_(prepared_.plan(), prepared_.columns(), *source_, Registry()),
        solver_(*prepared_.jobs()[0].problem, prepared_.jobs()[0].strategy) {
    solver_.solve(dataset_.sample(dataset_.groups()[0], storage_));
  }

  Solver& solver() { return solver_; }
  Landscape& landscape() { return solver_.landscape(); }

  // Moves every free coefficient off the optimum, where no derivative vanishes.
  void step_aside(double distance) {
    for (const std::size_t coefficient : landscape().model().free()) {
      Point& point = landscape().point();
      point.move(coefficient, point.u(coefficient) + (coefficient % 2 == 0 ? distance : -distance));
    }
  }

  // Compares the gradient and Hessian of a chain's outermost level with central differences.
  void check_derivatives(Chain& chain, double tolerance) {
    constexpr double step = 1e-4;
    Point& point = landscape().point();
    chain.forget();
    chain.set_tolerance(1e-13);
    const Local here = *chain.evaluate(with_hessian);
    for (std::size_t i = 0; i < here.size; ++i) {
      const std::size_t coefficient = chain.coefficients()[i];
      const double u = point.u(coefficient);
      point.move(coefficient, u + step);
      const Local above = *chain.evaluate(with_hessian);
      point.move(coefficient, u - step);
      const Local below = *chain.evaluate(with_hessian);
      point.move(coefficient, u);
      const auto size_of = [&](std::size_t k) {
        return std::sqrt(std::abs(here.hessian[k * (here.size + 1)])) + std::abs(here.gradient[k]);
      };
      CAPTURE(i);
      CHECK(std::abs((above.value - below.value) / (2 * step) - here.gradient[i]) <
            tolerance * size_of(i));
      for (std::size_t j = 0; j < here.size; ++j) {
        const double bend = (above.gradient[j] - below.gradient[j]) / (2 * step);
        CHECK(std::abs(bend - here.hessian[i * here.size + j]) <
              tolerance * size_of(i) * size_of(j));
      }
    }
  }

 private:
  std::unique_ptr<Source> source_;
  PreparedPlan prepared_;
  Dataset dataset_;
  SampleStorage storage_;
  Solver solver_;
};

}  // namespace nestim::test
