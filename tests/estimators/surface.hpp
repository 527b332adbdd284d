// An estimator's criterion as a function of the parameters, as users see both.
#pragma once

#include <functional>

#include <nestim/model/problem/dataset.hpp>
#include <nestim/solve/start.hpp>
#include <nestim/study/prepared.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {

using SlowCriterion = std::function<double(const Column& parameters)>;

inline std::string with_estimator(const std::string& plan, const std::string& estimator) {
  return plan + "\n[[strategy]]\nname = 'it'\nestimator = " + estimator + "\n";
}

inline std::string regression(const std::string& formula, const std::string& estimator,
                              const std::string& more = "") {
  return with_estimator("model.formula = '" + formula + "'\ninference.intervals = 'none'\n" + more,
                        estimator);
}

inline Table points(const Column& x, const Column& y) { return Table().add("x", x).add("y", y); }

class Surface {
 public:
  Surface(const std::string& plan, Table table)
      : source_(open_table(std::move(table))),
        prepared_(parse_plan(plan, "plan.toml", {Override::text("data.file", "memory", "table")}),
                  *source_, registry_),
        dataset_(prepared_.plan(), prepared_.columns(), *source_, registry_),
        sample_(dataset_.sample(dataset_.groups()[0], storage_)),
        estimation_(*job().problem, job().strategy, lay_out(*job().problem, sample_)) {
    REQUIRE(!estimation_.model().bind(sample_));
    Guess guess;
    Guesser(estimation_).guess(guess);
    estimation_.bind_criteria(guess.pilot);
    pilot.assign(guess.pilot.theta.begin(), guess.pilot.theta.end());
  }

  Column pilot;  // the fit by least squares, if the estimator asks for one

  Quadratic at(const Column& parameters, unsigned wanted = with_hessian) {
    Vector theta(parameters.begin(), parameters.end());
    for (std::size_t i = 0; i < theta.size(); ++i) theta[i] -= estimation_.model().origin(i);

    auto& criterion = estimation_.criterion();
    const Quadratic* found = criterion.evaluate(theta, wanted);
    REQUIRE(found != nullptr);
    Quadratic local = *found;
    local.value *= criterion.scale();
    for (Column* derivatives : {&local.gradient, &local.hessian})
      for (double& entry : *derivatives) entry *= criterion.scale();
    return local;
  }
  double value_at(const Column& parameters) { return at(parameters, 0).value; }

  // Against central differences, each in the units that the Hessian's diagonal gives it.
  void check_derivatives(const Column& parameters, double tolerance = 1e-6, double share = 1e-6) {
    const Quadratic here = at(parameters);
    const std::size_t size = parameters.size();
    const auto stiffness = [&](std::size_t i) {
      return std::sqrt(std::abs(here.hessian[i * (size + 1)]));
    };
    for (std::size_t i = 0; i < size; ++i) {
      const double step = share * std::abs(parameters[i]);
      const auto moved = [&](double by) {
        Column there = parameters;
        there[i] += by;
        return at(there, NESTIM_GRADIENT);
      };
      const Quadratic up = moved(step);
      const Quadratic down = moved(-step);
      CAPTURE(i);
      CHECK(here.gradient[i] == doctest::Approx((up.value - down.value) / (2 * step))
                                    .epsilon(tolerance)
                                    .scale(stiffness(i) * std::sqrt(std::abs(here.value))));
      for (std::size_t j = 0; j < size; ++j)
        CHECK(here.hessian[i * size + j] ==
              doctest::Approx((up.gradient[j] - down.gradient[j]) / (2 * step))
                  .epsilon(tolerance)
                  .scale(stiffness(i) * stiffness(j)));
    }
  }

  void check(const Column& parameters, const SlowCriterion& slow, double relative = 1e-10) {
    CHECK(value_at(parameters) == near(slow(parameters), relative));
    check_derivatives(parameters);
  }

 private:
  const Job& job() const { return prepared_.jobs().front(); }

  Registry registry_;
  std::unique_ptr<Source> source_;
  PreparedPlan prepared_;
  Dataset dataset_;
  SampleStorage storage_;
  const Sample& sample_;
  Estimation estimation_;
};

}  // namespace nestim::test
