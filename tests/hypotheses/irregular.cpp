// Tests that need a bootstrap. With 19 resamples the least p-value is 0.05.
#include "samples.hpp"

namespace nestim::test {
namespace {

const std::string of_two = "model.formula = 'two ~ a*exp(-k*x) + b*exp(-l*x)'\n";

TestResult bootstrapped(const std::string& plan, const std::string& reason) {
  TestResult test = last_test(plan);
  INFO(plan, test.message);
  CHECK(name_of(test.kind) == "bootstrap");
  CHECK(test.message.find(reason) != std::string::npos);
  return test;
}

double loglik_of(const std::string& plan) { return fits_of(plan).fits.at(0).loglik; }

}  // namespace

TEST_CASE("an equality that only touches 0 is bootstrapped") {
  const std::string waves = "model.formula = 'line ~ m + a*cos(7*x) + b*sin(7*x)'\n";
  bootstrapped(waves + testing("'a^2 + b^2 = 0'"), "cannot pass");
  CHECK(last_test(waves + testing("'a^2 + b^2 = 0.04'")).kind == TestKind::f);
  CHECK(last_test(of_lines + testing("'a[a]*b = 0'")).kind == TestKind::f);
}

TEST_CASE("a hypothesis speaks of the components as the full fit numbers them") {
  const std::string mixture = of_values("apart", "mixture(normal, normal)");
  // The components are so far apart that their shares are a binomial's: 20 of 60 are in the second.
  const double ratio = 2 * (20 * std::log((1 / 3.0) / 0.7) + 40 * std::log((2 / 3.0) / 0.3));
  CHECK(last_test(mixture + testing("'weight_2 = 0.7'")).statistic == doctest::Approx(ratio));
  CHECK_FALSE(last_test(mixture + testing("'mean_1 = 200'")).p > 1e-6);
  CHECK_FALSE(last_test(of_two + testing("'k = 3'")).p * last_test(of_two + testing("'l = 3'")).p >
              1e-6);
}

TEST_CASE("an estimate that is 0 but for rounding is not taken to be without effect") {
  const Table rows = Table()
                         .add("x", std::vector{-3.0, -1.0, 0.5, 1.5, 2.0})
                         .add("y", std::vector{-0.3, -0.4, 0.1, 0.5, 0.1});
  const Fit fit =
      fits_of("model.formula = 'y ~ a + b*x'\n" + testing("'b = 0'"), 1, rows).fits.at(0);
  CHECK(fit.tests.back().kind == TestKind::f);
  CHECK(fit.tests.back().df == 1);
}

TEST_CASE("a test on a ridge has no degrees of freedom") {
  const TestResult test = last_test("model.formula = 'line ~ c + m[g]'\n" + testing("'equal(m)'"));
  CHECK(test.kind == TestKind::bootstrap);
  CHECK(std::isnan(test.df));
}

TEST_CASE("a test reads the single values of at") {
  const std::string plan = of_decay + "inference.derived.y = 'a*exp(-k*t)'\n";
  CHECK(last_test(plan + "inference.at.t = 1\n" + testing("'y = 1.3'")).p ==
        last_test(of_decay + testing("'a*exp(-k*1) = 1.3'")).p);
  CHECK_THROWS_WITH(fits_of(plan + "inference.at.t = [1, 2]\n" + testing("'y = 1.3'")),
                    doctest::Contains("several values"));
}

TEST_CASE("a restriction that leaves a parameter unidentified is bootstrapped") {
  const TestResult decay = bootstrapped(of_two + testing("'b = 0'"), "leaves l without effect");
  CHECK(decay.statistic == doctest::Approx(560.1119586));
  CHECK(decay.p == 0.05);
  CHECK(bootstrapped(of_two + testing("'k = l'"), "not identified").statistic ==
        doctest::Approx(560.1119586));

  bootstrapped(of_two + testing("'b = 0', 'l = 1'") + "data.sigma = 's'",
               "leaves l without effect");

  const std::string mixture = of_values("apart", "mixture(normal, normal)");
  const double ratio = 2 * (loglik_of(mixture) - loglik_of(of_values("apart", "normal")));
  CHECK(bootstrapped(mixture + testing("'weight_2 = 0'"), "mean_2 and sd_2").statistic ==
        doctest::Approx(ratio));
  CHECK(bootstrapped(mixture + testing("'mean_1 = mean_2', 'sd_1 = sd_2'"), "leaves weight_2")
            .statistic == doctest::Approx(ratio));
  CHECK(bootstrapped(mixture + testing("'weight_2 = 1'"), "does not hold").statistic ==
        doctest::Approx(ratio));
}

TEST_CASE("a restriction on an edge is bootstrapped") {
  CHECK(bootstrapped(of_values("count", "negative-binomial") + testing("'1/size = 0'"),
                     "range of size")
            .statistic == doctest::Approx(104.0936534));
  const std::string exgaussian = of_values("life", "exgaussian");
  CHECK(bootstrapped(exgaussian + testing("'tau = 0'"), "range of tau").statistic ==
        doctest::Approx(2 * (loglik_of(exgaussian) - loglik_of(of_values("life", "normal")))));
  bootstrapped(of_lines + "parameters.b.lower = 0\n" + testing("'b = 0'"), "range of b");
  bootstrapped(of_lines + "model.constraints = ['a[b] >= a[a]']\n" + testing("'a[a] = a[b]'"),
               "constraint");
  bootstrapped("model.formula = 'line ~ a + b^2*x'\n" + testing("'b = 0'"), "range of b");
  bootstrapped(of_values("u", "uniform") + testing("'high = 1'"), "range of high");

  // An estimate on the bound is no evidence at all; and a bound elsewhere changes nothing.
  CHECK(bootstrapped(of_lines + "parameters.b.upper = 0\n" + testing("'b = 0'"), "range").p == 1);
  CHECK(last_test(of_lines + "parameters.b.lower = -1\n" + testing("'b = 0'")).kind == TestKind::f);
}

TEST_CASE("a bootstrap agrees with the F law where that holds, on any number of threads") {
  const Plan plan = parse_plan(of_lines + testing("'equal(a)'") +
                               "inference.bootstrap_tests = true\ninference.intervals = 'none'");
  const auto p_on = [&](std::size_t threads) {
    return fit(plan, simulated_rows(), {shared_registry(), threads}).fits.at(0).tests.at(0).p;
  };
  const double p = p_on(1);
  CHECK(std::abs(p - 0.1845) < 3 * 0.0123);  // the Monte Carlo error of 1000 resamples
  CHECK(p_on(3) == p);
}

TEST_CASE("goodness of fit") {
  const std::string asked = "inference.goodness_of_fit = true\n";
  const TestResult normal = bootstrapped(of_values("line", "normal") + asked, "");
  CHECK(normal.statistic == doctest::Approx(0.3722239344).epsilon(1e-4));
  CHECK(normal.p > 0.1);
  const TestResult counts = bootstrapped(of_values("count", "poisson") + asked, "");
  CHECK(counts.statistic == doctest::Approx(18.09102398));
  CHECK(counts.p == 0.05);
  CHECK(bootstrapped(of_values("count", "negative-binomial") + asked, "").p > 0.05);
  CHECK(bootstrapped(of_lives + asked, "").p > 0.05);
  CHECK(bootstrapped(of_lives + asked + "parameters.shape.fixed = 0.7", "").p == 0.05);
}

}  // namespace nestim::test
