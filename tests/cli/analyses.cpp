// The plans of examples/analyses, against what the R scripts of benchmarks/analyses print.
#include "cli/results.hpp"

namespace nestim {
namespace {

json analysis(const std::string& name) {
  const Terminal terminal;
  const Outcome outcome =
      terminal.nestim("fit --format json '" NESTIM_EXAMPLES "/analyses/" + name + ".toml'");
  INFO(outcome.err);
  REQUIRE(outcome.exit == 0);
  return json::parse(outcome.out);
}

void check_as_in_r(const json& object, const std::string& path, double expected) {
  CAPTURE(path);
  const double value = object.at(json::json_pointer(path));
  CHECK(value == doctest::Approx(expected).epsilon(1e-4).scale(0));
}

TEST_CASE("the effects of word frequency are R's") {
  const json result = analysis("words");
  check_as_in_r(result, "/fits/0/parameters/tau[low]/estimate", 0.196012);
  check_as_in_r(result, "/fits/1/parameters/drift[low]/estimate", 1.74069);
  check_as_in_r(result, "/summary/0/derived/tau_effect/lower", 0.0398189);
  check_as_in_r(result, "/summary/1/derived/drift_effect/upper", -0.568432);
  check_as_in_r(result, "/overall_tests/0/statistic", 62.4263);
  check_as_in_r(result, "/overall_tests/1/statistic", 162.060);
}

TEST_CASE("the capacitors' lives are R's") {
  const json fits = analysis("capacitors").at("fits");
  check_as_in_r(fits, "/0/derived/b10/estimate", 180015);
  check_as_in_r(fits, "/0/derived/b10/lower", 68860.8);
  check_as_in_r(fits, "/0/derived/mean_life/estimate", 574485);
  check_as_in_r(fits, "/0/derived/mean_life/upper", 1710101);
  check_as_in_r(fits, "/1/aic", 1575.85);
  check_as_in_r(fits, "/2/derived/mean_life/lower", 199586);
  check_as_in_r(fits, "/3/tests/same_shape/p", 0.0338727);
}

TEST_CASE("the assay's potency and unknowns are R's") {
  const json fits = analysis("assay").at("fits");
  check_as_in_r(fits, "/0/parameters/p/estimate", 0.873796);
  check_as_in_r(fits, "/0/derived/potency/estimate", 0.413781);
  check_as_in_r(fits, "/0/derived/potency/lower", 0.386995);
  check_as_in_r(fits, "/0/derived/potency/upper", 0.442172);
  check_as_in_r(fits, "/0/derived/unknown[3000]/estimate", 0.590087);
  check_as_in_r(fits, "/0/derived/unknown[35000]/upper", 42.5295);
  check_as_in_r(fits, "/1/tests/parallelism/p", 0.233517);
}

TEST_CASE("silver's half-lives and chi-squares are R's") {
  const json fits = analysis("silver").at("fits");
  check_as_in_r(fits, "/0/tests/fit/statistic", 487.000);
  check_as_in_r(fits, "/1/tests/fit/p", 0.929307);
  check_as_in_r(fits, "/1/derived/half_life1/estimate", 24.5329);
  check_as_in_r(fits, "/1/derived/half_life2/std_error", 11.6390);
  check_as_in_r(fits, "/1/tests/one_component/statistic", 446.576);
  check_as_in_r(fits, "/1/tests/one_component/p", 1.0 / 1001);
}

}  // namespace
}  // namespace nestim
