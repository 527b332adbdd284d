// How a plan names a distribution that is made of others.
#include <algorithm>

#include "fit/families.hpp"
#include "registry/check_error.hpp"

namespace nestim::test {
namespace {

Distribution named(const std::string& name) { return test_families().distribution(name, "plan:2"); }

std::string parameters_of(const std::string& name) {
  const Distribution made = named(name);
  std::string list;
  for (const nestim_parameter& parameter : made.parameters())
    list += std::string(list.empty() ? "" : " ") + parameter.name;
  return list;
}

std::string nested(int depth) {
  return depth == 0 ? "poisson" : "mixture(" + nested(depth - 1) + ", poisson)";
}

}  // namespace

TEST_CASE("parts are numbered, and a name has one spelling") {
  CHECK(parameters_of("mixture(normal, weibull)") == "mean_1 sd_1 scale_2 shape_2 weight_2");
  CHECK(parameters_of("minimum(exponential, shifted-exponential)") == "scale_1 shift_2 scale_2");
  CHECK(parameters_of("shifted-minimum(exponential, exponential)") == "shift scale_1 scale_2");
  CHECK(parameters_of("zero-inflated(" + nested(2) + ")") ==
        "mean_1_1 mean_2_1 weight_2_1 mean_2 weight_2 zero");
  CHECK(named(" Mixture ( NORMAL,normal ) ").name == "mixture(normal, normal)");
  CHECK(named("bare-gamma(shape = 2)").name == "bare-gamma");
  CHECK(named("bare-real(kind = 'kink')").name == "bare-real(kind = kink)");
  CHECK(named("mixture(bare-gamma(shape=3), bare-gamma(shape=3))").exchange_count() == 1);
  CHECK(named("mixture(bare-gamma(shape=3), bare-gamma)").exchange_count() == 0);
  CHECK(std::ranges::count(test_families().combinators(), "mixture") == 1);
  CHECK(std::ranges::count(test_families().combinators(), "bare-gamma") == 0);
}

TEST_CASE("a name that cannot be read is refused at its place") {
  CHECK_ERROR(named("mixture(normal,, normal)"),
              "plan:2: expected a distribution or an option here\n"
              "    mixture(normal,, normal)\n"
              "                   ^");
  CHECK_ERROR(named("mixture(normal, normal"), "expected ',' or ')' here");
  CHECK_ERROR(named("normal, gamma"), "Write several as a list");
  CHECK_ERROR(named("mixtur(normal, normal)"), "Did you mean 'mixture'?");
  CHECK_ERROR(named("mixture(normal, weibul)"), "Did you mean 'weibull'?");
  CHECK_ERROR(named("bare-gamma(shap = 3)"), "Did you mean 'shape'?");
  CHECK_ERROR(named("bare-gamma(shape = -1)"), "must be a number from 0");
  CHECK_ERROR(named("bare-gamma(shape = 3, shape = 4)"), "given twice");
  CHECK_ERROR(named(nested(9)), "nest at most 8 deep");
  CHECK_ERROR(named(nested(200)), "too long");
}

TEST_CASE("a combination that makes no sense is refused with the reason") {
  CHECK_ERROR(named("mixture"), "plan:2: cannot make the distribution 'mixture': it needs two");
  CHECK_ERROR(named("minimum(weibull)"), "two or more parts");
  CHECK_ERROR(named("gamma(normal)"), "takes no parts");
  CHECK_ERROR(named("mixture(normal, poisson)"), "poisson has a mass and normal a density");
  CHECK_ERROR(named("mixture(zero-inflated(gamma), gamma)"), "Put zero-inflated outside");
  CHECK_ERROR(named("zero-inflated(normal)"), "normal may give values below 0");
  CHECK_ERROR(named("zero-inflated(zero-inflated(poisson))"), "two parameters named 'zero'");
  CHECK_ERROR(named("minimum(wiener, wiener)"), "has a choice");
  CHECK_ERROR(named("shifted-mixture(normal, gamma)"), "has no shifted form");
  CHECK_ERROR(named("mixture(" + nested(5) + "," + nested(5) + "," + nested(5) + ")"),
              "more than 32 parameters");
}

}  // namespace nestim::test
