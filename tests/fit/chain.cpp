#include "bench.hpp"
#include "weibull_reference.hpp"

namespace nestim::test {
namespace {

void check_levels(const std::string& levels, double tolerance, const std::string& parameters = "") {
  CAPTURE(levels);
  Bench bench(shifted_weibull + parameters +
                  "\nstrategy = [{ name = 's', minimizer = 'newton', levels = [" + levels + "] }]",
              table_of(weibull_sample(40, 2, 6)));
  bench.step_aside(0.15);
  bench.check_derivatives(bench.landscape().planned(), tolerance);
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

TEST_CASE("a held chain gives the profile") {
  const Column x = weibull_sample(40, 2, 6);
  Bench bench(shifted_weibull, table_of(x));
  Chain& profile = bench.landscape().profile(0);
  profile.set_tolerance(1e-10);
  for (const double gap : {0.1, 3.0, 40.0}) {
    bench.landscape().point().move_to_theta(0, -gap);
    CHECK(-profile.evaluate(0)->value ==
          near(weibull_given_shift(x, std::ranges::min(x) - gap).loglik, 1e-10));
  }
}

}  // namespace nestim::test
