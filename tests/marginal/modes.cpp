// Groups whose deviations have several modes, against sums over a fine grid.
#include "groups.hpp"

namespace nestim::test {
namespace {

const std::string by_wald = "inference.intervals = 'wald'\nparameters.a.random = 'g'\n";
const std::string of_peak = by_wald + "model.formula = 'y ~ c*exp(-(x - a)^2/2/w^2)'\n";

double peak_at(double x, double place, double width) {
  return std::exp(-std::pow((x - place) / width, 2) / 2);
}

// They move by three times their width.
Grouped grouped_peaks(std::uint64_t seed, double noise, double sd_of_height = 0) {
  return {6, 16, seed, [=](double x, const Deviations& z, RandomStream& random) {
            return (5 + sd_of_height * z[1]) * peak_at(x, 0.5 + 0.18 * z[0], 0.06) +
                   noise * standard_normal(random);
          }};
}

Loglik loglik_of_peaks(const Grouped& data, std::size_t effects) {
  const RowLaw law = [&data, effects](const Named& at) {
    return [&data, c = at.at("c"), a = at.at("a"), w = at.at("w"), sd = at.at("sd"),
            of_place = at.at("sd(a|g)"), of_height = effects == 2 ? at.at("sd(c|g)") : 0](
               std::size_t row, double z, double other) {
      return log_normal(data.y[row],
                        (c + of_height * other) * peak_at(data.x[row], a + of_place * z, w), sd);
    };
  };
  return [&data, effects, law](const Named& at) {
    return loglik_on_grid(data, effects, law, at, effects == 1 ? 3 : 7);
  };
}

TEST_CASE("each group's narrow peak is found, however far it has moved") {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Grouped data = grouped_peaks(seed, 0.4);
    const Fit fit = fit_one(of_peak, data.table());
    check_is_maximum_of(fit, loglik_of_peaks(data, 1));
    CHECK(estimates_of(fit)["sd"] < 0.5);
  }
}

TEST_CASE("a peak that is hardly above the noise may be anywhere") {
  const Grouped data = grouped_peaks(4, 1.8);
  const Fit fit = fit_one(of_peak, data.table());
  CHECK(fit.integration.method == "trapezoid");
  check_is_maximum_of(fit, loglik_of_peaks(data, 1));

  const Fit laplace = fit_one(of_peak + "strategy.nodes = 1", data.table());
  CHECK(laplace.integration.method == "laplace");
  CHECK(says(laplace.message, "only the heaviest is integrated"));
}

TEST_CASE("a peak with a random height too") {
  const Grouped data = grouped_peaks(5, 0.8, 1.5);
  const Fit fit = fit_one(of_peak + "parameters.c.random = 'g'", data.table());
  REQUIRE(fit.status == Status::converged);
  CHECK(std::abs(fit.loglik - loglik_of_peaks(data, 2)(estimates_of(fit))) < 5e-4);
}

TEST_CASE("a phase has a mode in every turn") {
  const Grouped data(8, 6, 6, [](double x, const Deviations& z, RandomStream& random) {
    return 3 * std::cos(5 * x - 1 - 1.6 * z[0]) + 0.5 * standard_normal(random);
  });
  const RowLaw law = [&](const Named& at) {
    return [&, c = at.at("c"), a = at.at("a"), sd = at.at("sd"), spread = at.at("sd(a|g)")](
               std::size_t row, double z, double /*unused*/) {
      return log_normal(data.y[row], c * std::cos(5 * data.x[row] - a - spread * z), sd);
    };
  };
  const Fit fit = fit_one(by_wald + "model.formula = 'y ~ c*cos(5*x - a)'", data.table());
  CHECK(fit.integration.method == "trapezoid");
  check_is_maximum_of(fit, [&](const Named& at) { return loglik_on_grid(data, 1, law, at, 2); });
}

TEST_CASE("heavy tails give a location a mode at each outlier") {
  const Grouped data(8, 3, 7, [](double /*x*/, const Deviations& z, RandomStream& random) {
    return 2 * z[0] + 0.3 * std::tan(std::numbers::pi * random.uniform());
  });
  const RowLaw law = [&](const Named& at) {
    return [&, a = at.at("a"), scale = at.at("scale"), spread = at.at("sd(a|g)")](
               std::size_t row, double z, double /*unused*/) {
      return -std::log(std::numbers::pi * scale *
                       (1 + std::pow((data.y[row] - a - spread * z) / scale, 2)));
    };
  };
  check_is_maximum_of(fit_one(by_wald + "model = { distribution = 'student', formula = 'y ~ a' }\n"
                                        "parameters.df.fixed = 1",
                              data.table()),
                      [&](const Named& at) { return loglik_on_grid(data, 1, law, at, 2); });
}

TEST_CASE("the trapezoid rule gives the same digits on any number of threads") {
  const Grouped data(90, 6, 8, [](double x, const Deviations& z, RandomStream& random) {
    return 3 * std::cos(5 * x - 1 - 1.6 * z[0]) + 0.5 * standard_normal(random);
  });
  const auto on = [&](std::size_t threads) {
    return fit_all(by_wald + "model.formula = 'y ~ c*cos(5*x - a)'", data.table(),
                   {.threads = threads})
        .fits[0];
  };
  const Fit one = on(1);
  const Fit several = on(3);
  CHECK(one.integration.method == "trapezoid");
  CHECK(estimates_of(one) == estimates_of(several));
  CHECK(one.covariance == several.covariance);
}

TEST_CASE("with several columns, a mode that is left out is named") {
  const Grouped data = grouped_peaks(1, 0.4);
  const Fit fit = fit_one(of_peak +
                              "parameters.c = { random = 'half', start = 5 }\n"
                              "parameters.w.fixed = 0.03\nparameters.sd.fixed = 1\n"
                              "parameters.'sd(a|g)'.fixed = 0.2",
                          data.table());
  CHECK(says(fit.message, "The deviations of a over g have several modes"));
}

}  // namespace
}  // namespace nestim::test
