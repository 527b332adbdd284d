// A covariate far from 0, as a year or a time stamp is.
#include <fmt/format.h>

#include "groups.hpp"

namespace nestim::test {
namespace {

constexpr double time_stamp = 1.7e9;

// The covariate d is 0 to 4, plus the offset. Each group has a line, and counts that follow it.
Table shifted_rows(double offset, std::uint64_t seed = 41, double sd_of_slopes = 0.3) {
  const Grouped data(10, 5, seed, [=](double x, const Deviations& z, RandomStream& random) {
    const double slope = 0.2 + sd_of_slopes * (0.6 * z[0] + 0.8 * z[1]);
    return poisson_draw(std::exp(2 + 0.5 * z[0] + slope * (4 * x - 2)), random);
  });
  const std::size_t rows = data.y.size();
  return data.table()
      .add("d", generate(rows, [&](std::size_t row) { return offset + 4 * data.x[row]; }))
      .add("h", generate(rows, [](std::size_t row) { return static_cast<double>(row % 3); }))
      .add("r", generate(rows, [&](std::size_t row) { return std::sqrt(data.y[row]); }));
}

const std::string counts_on_d =
    "model.distribution = 'poisson'\nmodel.formula = 'y ~ exp(a + b*d)'\n";
const std::string line_on_d = "model.formula = 'r ~ a + b*d'\n";
const std::string both_vary =
    "model.correlated = ['a', 'b']\nparameters.a.random = 'g'\nparameters.b.random = 'g'\n";

void check_alike(const Estimate& term, const Estimate& other) {
  CAPTURE(term.name);
  const double leeway = 2e-3 * (other.upper - other.lower);
  for (const auto figure :
       {&Estimate::estimate, &Estimate::std_error, &Estimate::lower, &Estimate::upper})
    CHECK_MESSAGE((std::abs(term.*figure - other.*figure) < leeway ||
                   (std::isnan(term.*figure) && std::isnan(other.*figure))),
                  term.*figure, " and ", other.*figure);
  CHECK(std::isfinite(leeway));
}

void check_shift(const std::string& plan, std::initializer_list<const char*> terms,
                 const std::function<Table(double)>& rows_at, double offset) {
  CAPTURE(plan);
  CAPTURE(offset);
  const Fit plain = fit_one(plan, rows_at(0));
  const Fit far = fit_one(plan, rows_at(offset));
  REQUIRE(is_optimum(plain.status));
  CHECK(far.status == plain.status);
  CHECK(std::abs(far.loglik - plain.loglik) < 3e-4);
  for (const char* name : terms) check_alike(far[name], plain[name]);
}

TEST_CASE("a shift of a covariate leaves the likelihood, the status and the slope's terms alone") {
  const auto usual = [](double offset) { return shifted_rows(offset); };
  for (const double offset : {2000.0, -time_stamp})
    check_shift(line_on_d + both_vary, {"b", "sd(b|g)", "sd"}, usual, offset);
  check_shift(counts_on_d + both_vary, {"b", "sd(b|g)"}, usual, time_stamp);
  for (const char* columns : {"'g'", "['g', 'h']"})
    check_shift(counts_on_d + "parameters.a.random = " + columns, {"b", "sd(a|g)"}, usual,
                time_stamp);
  check_shift(
      "model.distribution = 'poisson'\nmodel.formula = 'y ~ exp(c*d^2 + b*d + a)'\n"
      "parameters.a.random = ['g', 'h']",
      {"c", "sd(a|g)"}, usual, 20000);
}

TEST_CASE("so it does where the groups hardly differ in their slopes") {
  for (const std::uint64_t seed : {1, 2, 3})
    check_shift(
        line_on_d + both_vary, {"b", "sd(b|g)"},
        [=](double offset) { return shifted_rows(offset, seed, 0); }, 2000);
}

TEST_CASE(
    "the intercept's spreads are those at 0, with the intervals of a fit that is not centred") {
  const std::string plan = line_on_d + both_vary + "inference.derived.ratio = 'sd(a|g)/sd'\n";
  const Fit centred = fit_one(plan, shifted_rows(60, 41, 0.8));
  // What the plan says of a spread keeps it users' own in the search too.
  const Fit own = fit_one(plan + "parameters.'sd(a|g)'.upper = 1e6", shifted_rows(60, 41, 0.8));
  for (const char* name : {"a", "sd(a|g)", "cor(a,b|g)", "ratio"})
    check_alike(centred[name], own[name]);
  for (std::size_t i = 0; i < own.covariance.size(); ++i) {
    const double errors = own.parameters[i / own.parameters.size()].std_error *
                          own.parameters[i % own.parameters.size()].std_error;
    CHECK(std::isnan(centred.covariance[i]) == std::isnan(errors));
    CHECK_FALSE(std::abs(centred.covariance[i] - own.covariance[i]) > 5e-3 * errors);
  }
  for (std::size_t i = 0; i < own.effects[0].effects.size(); ++i) {
    const Effect& effect = centred.effects[0].effects[i];
    const Effect& other = own.effects[0].effects[i];
    CHECK(std::abs(effect.estimate - other.estimate) < 1e-3 * other.std_error);
    CHECK(effect.std_error == near(other.std_error, 5e-3));
  }
}

TEST_CASE("what cannot be centred has the right errors, or says why it has none") {
  const std::string of_halves = R"toml(
      model = { distribution = 'poisson', formula = 'y ~ exp(a + w + b*d)' }
      parameters = { a.random = ['g', 'h'], b.per = 'half', w = { per = 'half', reference = '0' } }
      inference.intervals = 'wald')toml";
  check_shift(
      of_halves, {"b[0]", "b[1]"}, [](double offset) { return shifted_rows(offset); }, 1e6);
  CHECK(fit_one(of_halves, shifted_rows(time_stamp)).status == Status::refused);

  const std::string bounded =
      line_on_d + both_vary + "parameters.'sd(a|g)'.upper = 1e12\ninference.intervals = 'wald'";
  const double error = fit_one(bounded, shifted_rows(0))["sd(b|g)"].std_error;
  for (const double offset : {2e3, 2e4, 2e5})
    CHECK_FALSE(std::abs(fit_one(bounded, shifted_rows(offset))["sd(b|g)"].std_error / error - 1) >
                0.01);
}

TEST_CASE("a group's prediction, a test and the bootstrap do not feel a time stamp") {
  const auto at = [](double offset, const std::string& inference) {
    return fit_one(line_on_d + both_vary +
                       fmt::format("[inference]\nderived.m = 'mean()'\n"
                                   "at = {{ d = {:.1f}, g = '3' }}\n{}",
                                   offset + 3, inference),
                   shifted_rows(offset));
  };
  const std::string tested = "intervals = 'wald'\ntests.flat = 'b = 0'";
  const Fit plain = at(0, tested);
  const Fit far = at(time_stamp, tested);
  check_alike(far["m"], plain["m"]);
  CHECK(far.tests[0].statistic == near(plain.tests[0].statistic, 1e-4));

  // About the mean of d, a fit that is not centred draws the same groups.
  const std::string resampled = "intervals = 'bootstrap'\nresamples = 12";
  const Fit drawn = at(time_stamp, resampled);
  const Fit drawn_plain = at(-2, resampled);
  for (const char* name : {"b", "sd(b|g)", "sd"}) check_alike(drawn[name], drawn_plain[name]);
}

}  // namespace
}  // namespace nestim::test
