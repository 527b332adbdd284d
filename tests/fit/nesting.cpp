#include <nestim/optimize/profile.hpp>

#include "bench.hpp"
#include "weibull_reference.hpp"

namespace nestim::test {
namespace {

void check_levels(const std::string& levels, double tolerance, const std::string& parameters = "") {
  CAPTURE(levels);
  Bench bench(shifted_weibull + parameters +
                  "\nstrategy = [{ name = 's', minimizer = 'newton', levels = [" + levels + "] }]",
              table_of(weibull_sample(40, 2, 6)));

  bench.check_derivatives(bench.estimation().planned(), 0.15, tolerance);
}

}  // namespace

TEST_CASE("derivatives through levels of one criterion match differences") {
  check_levels("{ parameters = ['shift', 'scale', 'shape'] }", 1e-5);
  check_levels("{ parameters = ['shift'] }, { parameters = ['scale', 'shape'] }", 1e-5);
  check_levels(
      "{ parameters = ['shift', 'shape'] }, { parameters = ['scale'], minimizer = 'closed-form' }",
      1e-5);
  check_levels(
      "{ parameters = ['shift'] }, { parameters = ['shape'], minimizer = 'brent' }, { parameters = "
      "['scale'] }",
      1e-5);
}

TEST_CASE("an inner parameter on its bound does not follow the outer ones") {
  check_levels("{ parameters = ['shift'] }, { parameters = ['scale', 'shape'] }", 1e-5,
               "parameters.shape.upper = 1.3");
}

TEST_CASE("derivatives through levels of different criteria match differences") {
  check_levels("{ parameters = ['shift'], estimator = 'mps' }, { parameters = ['scale', 'shape'] }",
               1e-4);
  check_levels(
      "{ parameters = ['shift'], estimator = 'mps' }, { parameters = ['shape'] }, { parameters = "
      "['scale'] }",
      1e-4);
  check_levels(
      "{ parameters = ['shift'], estimator = 'mps' }, { parameters = ['shape'], estimator = 'pml' "
      "}, "
      "{ parameters = ['scale'] }",
      1e-3);
  check_levels(
      "{ parameters = ['shift'], estimator = 'pml' }, { parameters = ['shape'], estimator = 'pml' "
      "}, "
      "{ parameters = ['scale'], estimator = 'qmp' }",
      1e-3);
}

TEST_CASE("holding the shift gives its profile") {
  const Column x = weibull_sample(40, 2, 6);
  Bench bench(shifted_weibull, table_of(x));
  const Conclusion& fit = bench.solver().conclusion();
  Profile profile(bench.estimation().local().nesting(), fit.space, 0);
  for (const double gap : {0.1, 3.0, 40.0}) {
    CHECK(-profile.solve(fit.at.theta, fit.space[0].u_at(-gap), 1e-10)->value ==
          near(weibull_given_shift(x, std::ranges::min(x) - gap).loglik, 1e-10));
  }
}

}  // namespace nestim::test
