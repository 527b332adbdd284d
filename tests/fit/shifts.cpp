// Shifts whose profile has an odd shape, and shifts that differ from row to row.
#include <numeric>

#include "weibull_reference.hpp"

namespace nestim::test {
namespace {

const std::string sloping_shift = "data.response = 'x'\nparameters.shift.formula = 'a + b*z'\n";

// Values above the line 300 + 80 z.
Table above_a_line(std::size_t count, double shape, std::uint64_t seed, Column& x, Column& z) {
  z = generate(count, [](auto row) { return std::sin(static_cast<double>(row)); });
  x = weibull_sample(count, shape, seed);
  for (std::size_t row = 0; row < count; ++row) x[row] += 80 * z[row];
  return table_of(x).add("z", z);
}

// The least mean distance of the values from a line below them, which goes through two of them.
double least_mean_excess(const Column& x, const Column& z) {
  double least = infinity;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double slope = (x[i] - x[j]) / (z[i] - z[j]);
      const Column excess =
          generate(x.size(), [&](auto k) { return x[k] - x[i] - slope * (z[k] - z[i]); });
      if (std::ranges::min(excess) > -1e-9)
        least = std::min(least, std::reduce(excess.begin(), excess.end()));
    }
  }
  return least / static_cast<double>(x.size());
}

}  // namespace

TEST_CASE("a shift with a formula has an optimum, a pole or a far limit") {
  Column x;
  Column z;
  const Fit inside = fit_one(shifted_weibull + sloping_shift, above_a_line(200, 2, 1, x, z));
  REQUIRE(inside.status == Status::converged);
  for (std::size_t row = 0; row < x.size(); ++row) x[row] -= inside["b"].estimate * z[row];
  CHECK(inside.loglik == near(fit_one(shifted_weibull, table_of(x)).loglik));

  const Fit pole = fit_one(shifted_weibull + sloping_shift, above_a_line(40, 0.7, 2, x, z));
  CHECK(pole.status == Status::unbounded);
  CHECK(says(pole.message, "grows without limit"));

  above_a_line(60, 1, 3, x, z);
  for (double& value : x) value = -value;
  const Fit far = fit_one(shifted_weibull + sloping_shift, table_of(x).add("z", z));
  CHECK(far.status == Status::unbounded);
  CHECK(says(far.message, "gumbel-min"));
}

TEST_CASE("an exponential's shift with a formula is the highest line below the values") {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    Column x;
    Column z;
    const Fit fit = fit_one("model.distribution = 'shifted-exponential'\n" + sloping_shift,
                            above_a_line(30, 1, seed, x, z));
    CHECK(fit.status == Status::at_bound);
    CHECK(fit["scale"].estimate == near(least_mean_excess(x, z), 1e-6));
  }
}

TEST_CASE("qmp levels off at the least value, however faint its slope there") {
  const Fit fit =
      fit_one(std::string(shifted_weibull) + "strategy = [{ estimator = 'qmp' }]",
              table_of({309.78, 351.92, 358.83, 375.66, 378.97, 408.16, 424.51, 530.48}));
  CHECK(fit.status == Status::at_bound);
  CHECK(fit["shift"].estimate == 309.78);
}

}  // namespace nestim::test
