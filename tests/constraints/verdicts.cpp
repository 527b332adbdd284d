// What a fit says of its constraints, and of mistakes in them.
#include <fmt/format.h>

#include <nestim/support/error.hpp>

#include "samples.hpp"

namespace nestim::test {
namespace {

using doctest::Approx;
using doctest::Contains;

TEST_CASE("a multiplier is the rate at which the best objective follows the right side") {
  const Table data = rows_of(plane, 1);
  for (const char* typed : {"'b^2 + c^2 <= {}'", "'b^2 + c^2 = {}'", "'b - c >= 1 + {}'"}) {
    const auto at = [&](double side) {
      return fitted(of_plane + under("'a <= 50', " + fmt::format(fmt::runtime(typed), side)), data);
    };
    const Fit fit = at(3);
    REQUIRE(fit.constraints.size() == 2);
    CHECK_FALSE(fit.constraints[0].active);
    CHECK(fit.constraints[0].value == Approx(fit["a"].estimate - 50));
    CHECK(fit.constraints[1].active);
    CHECK(fit.constraints[1].value == Approx(0).epsilon(1e-12));
    CHECK(fit.constraints[1].multiplier ==
          Approx((at(3.001).objective - at(2.999).objective) / 0.002));
  }
}

TEST_CASE("constraints settle what the data leave open") {
  const Table data = rows_of(plane, 2);
  const std::string effects = "model.formula = 'y ~ m + e'\nparameters.e.per = 'g'\n";
  CHECK(fitted(effects, data).status == Status::not_identified);
  const Fit centred = fitted(effects + under("'e[a] + e[b] + e[c] = 0'"), data);
  const Fit means = fitted("model.formula = 'y ~ e'\nparameters.e.per = 'g'", data);
  CHECK(centred.status == Status::converged);
  CHECK(centred.aic == Approx(means.aic));
  CHECK(centred["m"].std_error == Approx(means["e[a]"].std_error / std::sqrt(3.0)));
  CHECK(fitted(effects + under("'e[a] = e[b]'"), data).status == Status::not_identified);

  const Table separated = rows_of([](double x, double, double, double) { return x > 2.5; }, 1, 8);
  const std::string logistic =
      "model.distribution = 'binomial'\nmodel.formula = 'y ~ logistic(a + b*x)'\n";
  CHECK(fitted(logistic + under("'b^2 <= 9'"), separated)["b"].estimate == Approx(3));
  CHECK(fitted(logistic + under("'b >= 1'"), separated).status == Status::unbounded);
}

TEST_CASE("a ridge that ends on an inequality is still a ridge") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed)
    CHECK(
        fitted("model.formula = 'y ~ a + b + c*x'\n" + under("'a - b >= 5'"), rows_of(plane, seed))
            .status == Status::not_identified);
}

TEST_CASE("components that constraints make equal leave their weight open") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Fit fit = fitted("model.distribution = 'mixture(normal, normal)'\ndata.response = 'y'\n" +
                               under("'mean_1 = mean_2', 'sd_1 = sd_2'"),
                           rows_of(plane, seed));
    CHECK(fit.status == Status::not_identified);
  }
}

TEST_CASE("an offset of the response leaves a constraint its force") {
  const auto at = [](double offset) {
    const Table data = rows_of(
        [&](double x, double z, double noise, double) { return offset + plane(x, z, noise, 0); },
        4);
    return fitted(of_plane + under(fmt::format("'a >= {} + 3'", offset)), data);
  };
  const Fit plain = at(0);
  for (const double offset : {1e7, 1.7e9, 1e11}) {
    CAPTURE(offset);
    const Fit fit = at(offset);
    CHECK(fit.status == Status::at_bound);
    CHECK(fit["a"].estimate - offset == Approx(3).epsilon(1e-4));
    CHECK(fit["a"].upper - offset == Approx(plain["a"].upper).epsilon(1e-3));
    CHECK(fit["b"].estimate == Approx(plain["b"].estimate).epsilon(1e-4));
    CHECK(fit["b"].upper == Approx(plain["b"].upper).epsilon(1e-3));
  }
}

TEST_CASE("a parameter that constraints fix has no error, and its value as its interval") {
  const Fit fit = fitted(of_plane + under("'b = 2', 'c = 1 - b'"), rows_of(plane, 3));
  CHECK(fit.status == Status::converged);
  CHECK(std::isnan(fit["c"].std_error));
  CHECK(fit["c"].lower == fit["c"].estimate);
  CHECK(fit["c"].upper == Approx(-1));
}

TEST_CASE("every strategy reaches the default search's optimum") {
  const Table data = rows_of(plane, 4);
  const std::string plan = of_plane + under("'b^2 + c^2 <= 4'");
  const Fit usual = fitted(plan, data);
  CHECK(usual.status == Status::at_bound);
  for (const char* strategy :
       {"minimizer = 'sqp'", "minimizer = 'newton'", "minimizer = 'levenberg-marquardt'",
        "levels = [{parameters = ['b'], minimizer = 'brent'}, {parameters = ['a', 'c']}]"}) {
    INFO(strategy);
    const Fit fit = fitted(plan + "strategy." + strategy, data);
    CHECK(fit.status == Status::at_bound);
    CHECK(fit["c"].estimate == Approx(usual["c"].estimate).epsilon(1e-4));
  }
}

TEST_CASE("constraints that conflict are named") {
  const Fit fit =
      fitted(of_plane + under("'b >= 3', 'a <= 99', 'b + c <= 1', 'c >= 0'"), rows_of(plane, 1));
  CHECK(fit.status == Status::not_converged);
  CHECK(fit.message.c_str() == Contains("the constraints 'b >= 3', 'b + c <= 1' and 'c >= 0'"));
  CHECK(std::isnan(fit["b"].estimate));
}

TEST_CASE("a mistake in a constraint has its cause and remedy") {
  const Table data = rows_of(plane, 1);
  for (const auto& [typed, words] : {std::pair{"'b < 1'", "Write <="},
                                     {"'b + c'", "expected =, <= or >="},
                                     {"'b >= x'", "'x' is a column"},
                                     {"'bb >= 0'", "no parameter 'bb'"},
                                     {"'1 <= 2'", "has no parameter in it"}})
    CHECK_THROWS_WITH_AS(fitted(of_plane + under(typed), data), Contains(words), Error);

  const Fit absent = fitted(of_plane + "parameters.a.per = 'g'\n" + under("'a[d] = 0'"), data);
  CHECK(absent.status == Status::refused);
  CHECK(absent.message.c_str() == Contains("names a[d]"));
}

}  // namespace
}  // namespace nestim::test
