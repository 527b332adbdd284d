// One strategy bound to a table, for tests that reach below a whole fit.
#pragma once

#include <nestim/model/problem/dataset.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/prepared.hpp>

#include "fixtures.hpp"

namespace nestim::test {

class Bench {
 public:
  Bench(const std::string& plan, Table table, const Registry& registry = {})
      : source_(open_table(std::move(table))),
        prepared_(plan_of(plan), *source_, registry),
        dataset_(prepared_.plan(), prepared_.columns(), *source_, registry),
        solver_(*prepared_.jobs()[0].problem, prepared_.jobs()[0].strategy) {
    solver_.solve(dataset_.sample(dataset_.groups()[0], storage_));
  }

  Solver& solver() { return solver_; }
  Estimation& estimation() { return solver_.estimation(); }

  // Compares the gradient and Hessian of a nesting's outermost level with central differences, at a
  // distance from the optimum, where no derivative vanishes.
  void check_derivatives(Nesting& nesting, double distance, double tolerance) {
    constexpr double step = 1e-4;
    const Space& space = solver_.conclusion().space;
    const auto moved = [&](Vector theta, std::size_t i, double by) {
      theta[i] = space[i].nearest_at(space[i].u_at(theta[i]) + by);
      return theta;
    };
    Vector theta = solver_.conclusion().at.theta;
    for (const std::size_t i : space.moving())
      theta = moved(theta, i, i % 2 == 0 ? distance : -distance);

    const Quadratic here = *nesting.expand(space, theta, with_hessian);
    for (std::size_t i = 0; i < here.size; ++i) {
      const std::size_t coefficient = nesting.variables()[i];
      const Quadratic above = *nesting.expand(space, moved(theta, coefficient, step), with_hessian);
      const Quadratic below =
          *nesting.expand(space, moved(theta, coefficient, -step), with_hessian);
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
