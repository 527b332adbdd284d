// A family with two locations, which must both move with the data.
#include "families.hpp"
#include "slow_search.hpp"

namespace nestim::test {
namespace {

// A third of the values lie about `offset` + 6, and the rest about `offset`.
Column mixed_sample(double offset) {
  RandomStream random(5);
  return generate(150, [&](auto row) {
    return offset + (row % 3 == 0 ? 6 + 1.5 * standard_normal(random) : standard_normal(random));
  });
}

LogLikelihood mixture_loglik(const Column& x) {
  return [=](const Column& p) {
    const auto bell = [](double value, double mean, double sd) {
      return std::exp(-std::pow((value - mean) / sd, 2) / 2) / sd / std::sqrt(2 * std::numbers::pi);
    };
    double sum = std::min({p[1], p[3], p[4], 1 - p[4]}) > 0 ? 0 : -infinity;
    for (const double value : x)
      sum += std::log((1 - p[4]) * bell(value, p[0], p[1]) + p[4] * bell(value, p[2], p[3]));
    return sum;
  };
}

}  // namespace

TEST_CASE("both means of a mixture are right, however far from zero") {
  for (const double offset : {-3.0, 100.0, -1e6}) {
    CAPTURE(offset);
    const Column x = mixed_sample(offset);
    const Fit fit = fit_family("two-normals", table_of(x));
    REQUIRE(fit.status == Status::converged);
    const Column truth{offset, 1, offset + 6, 1.5, 0.33};
    check_maximum(fit, {"mean_1", "sd_1", "mean_2", "sd_2", "weight_2"}, mixture_loglik(x), truth);
    check_profile_ends(fit["mean_2"], 2, mixture_loglik(x), truth);
  }
}

TEST_CASE("so they are when only one is fixed, bounded, per level or a formula") {
  const Column x = mixed_sample(100);
  const Table table = table_of(x).add("z", waves(150)).add("g", alternating(150));
  const LogLikelihood loglik = mixture_loglik(x);
  for (const char* setting : {"fixed = 106.5", "lower = 106.5"}) {
    const Fit fit = fit_family("two-normals", table, std::string("parameters.mean_2.") + setting);
    CHECK(fit["mean_2"].estimate == 106.5);
    CHECK(fit["mean_1"].estimate == near(slow_maximum(loglik, {100, 1, 106.5, 1.5, 0.33}, 2)[0]));
  }

  const Column best = slow_maximum(loglik, {100, 1, 106, 1.5, 0.33});
  const Fit sloping = fit_family("two-normals", table,
                                 "parameters.mean_2.formula = 'a + b*z'\nparameters.b.fixed = 0");
  CHECK(sloping.loglik == near(loglik(best)));
  const Fit split = fit_family("two-normals", table, "parameters.mean_2.per = 'g'");
  CHECK(split.loglik > loglik(best));
  CHECK(split["mean_1"].estimate == near(best[0], 1e-3));
  CHECK(std::abs(split["mean_2[b]"].estimate - best[2]) < 2 * split["mean_2[b]"].std_error);
}

}  // namespace nestim::test
