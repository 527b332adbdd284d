// Tests whose statistic has a known law. The values are R's: anova, nls and survreg.
#include "samples.hpp"

namespace nestim::test {
namespace {

void check_test(const std::string& plan, TestKind kind, double statistic, double df, double p) {
  const TestResult test = last_test(plan);
  INFO(plan, test.message);
  CHECK(name_of(test.kind) == name_of(kind));
  CHECK(test.statistic == doctest::Approx(statistic).epsilon(1e-5));
  CHECK(test.df == df);
  CHECK(test.p / p == doctest::Approx(1).epsilon(1e-4));
}

}  // namespace

TEST_CASE("least squares has F tests") {
  using enum TestKind;
  check_test(of_lines + testing("'equal(a)'"), f, 1.7422406622, 2, 0.1844852892);
  check_test(of_lines + testing("'equal(a)', 'b = 0'"), f, 5.358736839, 3, 0.002577271297);
  check_test(of_lines + testing("'a[a] = a[c]'"), f, 0.3630094099, 1, 0.5492717074);
  check_test(of_values("line", "normal") + "parameters.mean.per = 'g'\n" + testing("'equal(mean)'"),
             f, 1.5479323220, 2, 0.2214943368);
  check_test(of_decay + testing("'a*k = 2.5'"), f, 6.0132302483, 1, 0.01722984222);
  check_test(of_decay + "inference.derived.slope = 'a*k'\n" + testing("'slope = 2.5'"), f,
             6.0132302483, 1, 0.01722984222);
  CHECK(last_test(of_lines + testing("'b = 0'")).residual_df == 56);
}

TEST_CASE("other models have likelihood-ratio tests") {
  using enum TestKind;
  check_test(of_lives + testing("'equal(a)'"), likelihood_ratio, 7.20472718438, 2, 0.02725921657);
  check_test(of_lives + testing("'b = 0'"), likelihood_ratio, 1.6863961340, 1, 0.1940767201);
  for (const char* const restriction : {"'shape = 1'", "'log(shape) = 0'"})
    check_test(of_lives + testing(restriction), likelihood_ratio, 12.35711266, 1, 4.393095779e-4);
  check_test(of_lives + "parameters.shape.per = 'g'\n" + testing("'equal(shape)'"),
             likelihood_ratio, 0.1871614060, 2, 0.9106645211);
}

TEST_CASE("the degrees of freedom are the rank, however the restrictions are written") {
  for (const std::string& restrictions :
       {testing("'a[a] = a[b]', 'a[b] = a[c]', 'a[c] = a[a]'"), testing("'a = a[b]'"),
        testing("'a[a] + a[b] = 2*a[c]', 'a[a] = a[b]', 'a[a]/a[c] = 1'"),
        testing("'equal(a)'") +
            "parameters.a.reference = 'a'\nmodel.formula = 'line ~ m + a + b*x'",
        testing("'equal(a)'") + "model.constraints = ['a[a] <= 100']"}) {
    const bool has_formula = restrictions.find("formula") != std::string::npos;
    check_test((has_formula ? "parameters.a.per = 'g'\n" : of_lines) + restrictions, TestKind::f,
               1.7422406622, 2, 0.1844852892);
  }
  CHECK(last_test(of_lines + testing("'a = 1'")).df == 3);
  CHECK(last_test(of_lines + "model.constraints = ['a[a] = a[c]']\n" + testing("'equal(a)'")).df ==
        1);
}

TEST_CASE("a restriction of the sd is a likelihood-ratio test") {
  const Fit free = fits_of(of_lines).fits.at(0);
  const Fit held = fits_of(of_lines + "parameters.sd.fixed = 1.2").fits.at(0);
  for (const char* const restriction : {"'sd = 1.2'", "'sd^2 = 1.44'"}) {
    const TestResult test = last_test(of_lines + testing(restriction));
    CHECK(test.kind == TestKind::likelihood_ratio);
    CHECK(test.df == 1);
    CHECK(test.statistic == doctest::Approx(2 * (free.loglik - held.loglik)));
  }
}

TEST_CASE("a test does not depend on units, or on the order of the rows") {
  const double statistic = last_test(of_lives + testing("'equal(a)', 'b = 0.2'")).statistic;
  const Fits reversed =
      fits_of(of_lives + testing("'equal(a)', 'b = 0.2'"), 1, simulated_rows(true));
  CHECK(reversed.fits.at(0).tests.at(0).statistic == doctest::Approx(statistic));
  CHECK(last_test("model.formula = '1e9*decay ~ a*exp(-k*x/1e6)'\n" + testing("'a*k = 2.5e15'"))
            .statistic == doctest::Approx(6.0132302483));
}

TEST_CASE("a fit with known errors has a chi-square") {
  check_test(of_decay + "data.sigma = 's'", TestKind::chi_square, 62.9974017895, 58, 0.3040384316);
  const TestResult mean = last_test(of_values("line", "normal") + "data.sigma = 's'");
  CHECK(mean.name == "fit");
  CHECK(mean.statistic == doctest::Approx(8428.815591));
  CHECK(mean.df == 59);
  CHECK(fits_of(of_decay).fits.at(0).tests.empty());
}

TEST_CASE("the groups' chi-squares add up, and F statistics do not") {
  const Fits fits = fits_of(of_lives + "data.by = 'h'\n" + testing("'equal(a)'"));
  REQUIRE(fits.overall_tests.size() == 1);
  const TestResult& sum = fits.overall_tests[0].test;
  CHECK(fits.overall_tests[0].groups == 2);
  CHECK(sum.statistic == fits.fits[0].tests[0].statistic + fits.fits[1].tests[0].statistic);
  CHECK(sum.df == 4);
  CHECK(sum.p == doctest::Approx(std::exp(-sum.statistic / 2) * (1 + sum.statistic / 2)));
  CHECK(fits_of(of_lines + "data.by = 'h'\n" + testing("'equal(a)'")).overall_tests.empty());
}

}  // namespace nestim::test
