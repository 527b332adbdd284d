// Tests that cannot be made say why.
#include "samples.hpp"

namespace nestim::test {
namespace {

void check_refused(const std::string& plan, const char* words) {
  INFO(plan);
  CHECK_THROWS_WITH(fits_of(plan), doctest::Contains(words));
}

void check_no_p(const TestResult& test, const char* words) {
  INFO(test.message);
  CHECK(test.kind == TestKind::none);
  CHECK(std::isnan(test.p));
  CHECK(test.message.find(words) != std::string::npos);
}

}  // namespace

TEST_CASE("what would be no likelihood, or no point of the design, is refused") {
  check_refused(of_decay + "parameters.sd.formula = 'c*decay^p'", "holds the response 'decay'");
  const std::string squares = "data.compute.xx = 'x^2'\nmodel.formula = 'line ~ a + b*x + c*xx'\n";
  const std::string inverse = "inference.derived.i = 'inverse(2)'\n";
  check_refused(squares + inverse + "inference.at.xx = 4", "cannot vary 'x' while 'xx' stays put");
  check_refused("data.compute.far = 'x > 2'\nmodel.formula = 'line ~ a[far] + b*x'\n" + inverse,
                "while 'far' stays put");
  check_refused(
      "data.compute.xx = 'x^2'\nmodel.formula = 'line ~ a + c*xx'\n"
      "inference.derived.m = 'mean()'\ninference.at = { x = 1, xx = 4 }",
      "gives both 'xx'");
  check_refused(
      "model = { distribution = 'gompertz', link = 'log', formula = 'life ~ a + b*x' }\n" + inverse,
      "is a rate");
}

TEST_CASE("a test that suits no fit is an error") {
  check_refused(of_lines + testing(""), "is empty");
  check_refused(of_lines + testing("'c = 0'"), "no parameter 'c'");
  check_refused(of_lines + testing("'x = 0'"), "is a column");
  check_refused(of_lines + testing("'b >= 0'"), "inequality");
  check_refused(of_lines + testing("'equal(b)'"), "'b' has none");
  check_refused(of_lines + testing("'equal(a, b)'"), "takes one parameter");
  check_refused(of_lines + testing("'a[d] = 0'"), "a[d], which these rows do not have");
  check_refused(of_lines + testing("'b = 0', 'b = 1'"), "contradicts");
  check_refused(of_lines + testing("'b = b'"), "restricts no");
  check_refused(of_lines + testing("'sd = -1'"), "outside its range");
  check_refused(of_lines + testing("'b = 0'") + "parameters.b.fixed = 1", "restricts no parameter");
  check_refused(of_lives + testing("'q = 1'") +
                    "inference.derived.q = 'quantile(0.1)'\ninference.at = { x = 1, g = 'a' }",
                "no plain formula");
  check_refused(of_decay + "data.sigma = 's'\ninference.tests.fit = 'k = 1'", "another name");
  check_refused(
      of_values("life", "weibull") + testing("'shape = 1'") + "strategy = [{ estimator = 'mps' }]",
      "another criterion");
  check_refused("model.log_density = '-(line - m)^2'\ninference.goodness_of_fit = true", "cdf");
}

TEST_CASE("a test applies to the models and strategies that can have it") {
  const Fits fits = fits_of(
      "data.response = 'life'\nmodel.distribution = ['weibull', 'normal']\n"
      "strategy = [{ name = 'ml' }, { name = 'mps', estimator = 'mps' }]\n" +
      testing("'shape = 1'"));
  CHECK(fits.fits.at(0).tests.at(0).kind == TestKind::likelihood_ratio);
  check_no_p(fits.fits.at(1).tests.at(0), "no likelihood");
  CHECK(fits.fits.at(2).tests.empty());
}

TEST_CASE("a group without a test leaves the others") {
  const Fits fits = fits_of(of_lives + "data.by = 'h'\ndata.where = \"h == 'q' or g != 'c'\"\n" +
                            testing("'a[c] = a[a]'"));
  check_no_p(fits.fits.at(0).tests.at(0), "a[c]");
  CHECK(fits.fits.at(1).tests.at(0).kind == TestKind::likelihood_ratio);
}

TEST_CASE("a restricted fit without an optimum has no p-value") {
  check_no_p(last_test(of_decay + testing("'a^2 + k^2 = -1'")), "restricted fit is");
  check_no_p(last_test(of_values("life", "shifted-lognormal") + testing("'shift = 3'")),
             "restricted fit is");
  check_no_p(last_test(of_values("line", "normal") + testing("'sd = 0'")), "");
}

TEST_CASE("a restricted fit that beats the full one moves it, or says so") {
  const std::string wave =
      "model.formula = 'sin(9*x) + u ~ a*sin(w*x) + c'\nparameters.w.start = 1\n" +
      testing("'w = 9'");
  const Fit moved = fits_of(wave).fits.at(0);
  CHECK(moved["w"].estimate == doctest::Approx(9).epsilon(0.01));
  CHECK(moved.tests.at(0).kind == TestKind::f);
  check_no_p(last_test(wave + "strategy = [{ minimizer = 'levenberg-marquardt' }]"),
             "better than the full one");
}

}  // namespace nestim::test
