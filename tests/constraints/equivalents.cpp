// A constraint that a bound or a change of parameters can replace must give their fit: the same
// status, estimates, standard errors and intervals, by code that knows no constraints.
#include "samples.hpp"

namespace nestim::test {
namespace {

void check_same_term(const Estimate& own, const Estimate& due) {
  INFO(own.name);
  const double width = due.upper - due.lower;
  for (const auto figure :
       {&Estimate::estimate, &Estimate::std_error, &Estimate::lower, &Estimate::upper}) {
    INFO(own.*figure, " against ", due.*figure);
    CHECK(
        (own.*figure == due.*figure || (std::isnan(own.*figure) && std::isnan(due.*figure)) ||
         std::abs(own.*figure - due.*figure) < 1e-3 * std::fmin(width, 1 + std::abs(due.*figure))));
  }
}

void check_equivalent(const Response& response, const std::string& constrained,
                      const std::string& plain, std::size_t rows = 45) {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    INFO(constrained, " on seed ", seed);
    const Table data = rows_of(response, seed, rows);
    const Fit own = fitted(constrained, data);
    const Fit due = fitted(plain, data);
    REQUIRE(is_optimum(due.status));
    REQUIRE(name_of(own.status) == name_of(due.status));
    CHECK(own.aic == doctest::Approx(due.aic).epsilon(1e-8));
    for (const std::vector<Estimate>* terms : {&own.parameters, &own.derived})
      for (const Estimate& term : *terms) check_same_term(term, due[term.name]);
  }
}

double decay(double x, double /*z*/, double noise, double /*share*/) {
  return 3 * std::exp(-0.8 * x) + 1 + noise / 10;
}
double two_decays(double x, double /*z*/, double noise, double /*share*/) {
  return 3 * std::exp(-4 * x) + 2 * std::exp(-0.3 * x) + noise / 50;
}
double lifetime(double /*x*/, double /*z*/, double /*noise*/, double share) {
  return 2 + 5 * std::pow(-std::log(share), 0.4);
}

const std::string of_decay = "model.formula = 'y ~ a*exp(-k*x) + c'\n";

TEST_CASE("an equality is a parameter written in terms of the others") {
  const std::string written = "model.formula = 'y ~ a + b*x + (0.5 - b)*z'\n";
  const std::string ratio = "inference.derived.r = 'a/b'\n";
  const std::string follower = "inference.derived.c = '0.5 - b'\n";
  check_equivalent(plane, of_plane + under("'b + c = 0.5'") + ratio, written + follower + ratio);
  check_equivalent(plane, of_plane + under("'b + c = 0.5', '2*b = 1 - 2*c'"), written + follower);
  check_equivalent(decay, of_decay + under("'a*k = 2.4'"),
                   "model.formula = 'y ~ 2.4/k*exp(-k*x) + c'\ninference.derived.a = '2.4/k'");
}

TEST_CASE("so it is for another likelihood, on the logarithms of its parameters") {
  const std::string binomial = "model.distribution = 'binomial'\n";
  check_equivalent(
      [](double x, double z, double noise, double) { return (x - z) / 2 + noise > 1; },
      binomial + "model.formula = 'y ~ logistic(a + b*x + c*z)'\n" + under("'b + c = 0'"),
      binomial + "model.formula = 'y ~ logistic(a + b*x - b*z)'\ninference.derived.c = '-b'");
  const std::string gamma = "data.response = 'y'\nmodel.distribution = 'gamma'\n";
  check_equivalent(lifetime, gamma + under("'shape*scale = 6.5'"),
                   "model.log_density = '(shape - 1)*log(y) - y*shape/6.5 - lgamma(shape) - "
                   "shape*log(6.5/shape)'\n"
                   "inference.derived.scale = '6.5/shape'");
}

TEST_CASE(
    "an inequality of one parameter is a bound, whether it holds the optimum or an interval") {
  const std::string sum = "inference.derived.s = 'a + b'\n";
  check_equivalent(plane, of_plane + under("'b >= 2'") + sum,
                   of_plane + "parameters.b.lower = 2\n" + sum);
  check_equivalent(decay, of_decay + under("'0.9 <= c <= 1'"),
                   of_decay + "parameters.c = {lower = 0.9, upper = 1}");
  check_equivalent(decay, of_decay + under("'sd >= 0.18'"),
                   of_decay + "parameters.sd.lower = 0.18");
  const std::string shifted =
      "data.response = 'y'\nmodel.distribution = 'shifted-weibull'\ninference.derived.q = "
      "'quantile(0.1)'\n";
  check_equivalent(lifetime, shifted + under("'shift >= 2'"),
                   shifted + "parameters.shift.lower = 2");
  check_equivalent(lifetime, shifted + under("'shape >= 2.5'"),
                   shifted + "parameters.shape.lower = 2.5");
}

TEST_CASE("an inequality of several is a bound on their sum") {
  check_equivalent(plane, of_plane + under("'b + c <= 1'"),
                   "model.formula = 'y ~ a + b*x + (s - b)*z'\nparameters.s.upper = "
                   "1\ninference.derived.c = 's - b'");
}

TEST_CASE("a parameter with levels is constrained at each of them") {
  const std::string levels = of_plane + "parameters.a.per = 'g'\n";
  check_equivalent(plane, levels + under("'a >= 1'"), levels + "parameters.a.lower = 1");
}

TEST_CASE("a constraint may only choose among the labellings of one optimum") {
  const std::string curve = "model.formula = 'y ~ a*exp(-k*x) + b*exp(-m*x)'\n";
  check_equivalent(two_decays, curve + under("'k >= m'"),
                   curve + "parameters = {k.start = 4, m.start = 0.3}");
  check_equivalent(two_decays, curve + under("'k <= m'"),
                   curve + "parameters = {m.start = 4, k.start = 0.3}");

  const Table data = rows_of(
      [](double, double z, double noise, double) { return (z > 1 ? 9 : 0) + noise; }, 1, 120);
  const std::string mixture =
      "data.response = 'y'\nmodel.distribution = 'mixture(normal, normal)'\n";
  const Fit usual = fitted(mixture, data);
  const Fit reversed = fitted(mixture + under("'mean_1 >= mean_2'"), data);
  CHECK(reversed.status == Status::converged);
  CHECK(reversed["mean_1"].estimate == doctest::Approx(usual["mean_2"].estimate));
}

}  // namespace
}  // namespace nestim::test
