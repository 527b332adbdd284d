// Truncation at limits that differ from row to row.
#include "slow_search.hpp"

namespace nestim::test {
namespace {

// Weibull lives that lasted until their entry, and were followed for a while.
struct Cohort {
  Cohort() {
    RandomStream random(21);
    for (std::size_t row = 0; row < 150; ++row) {
      entry.push_back(row % 5 == 0 ? 0 : 12 * random.uniform());
      const double life =
          10 * std::sqrt(std::pow(entry.back() / 10, 2) - std::log(random.uniform()));
      exit.push_back(std::min(life, entry.back() + 8));
      died.push_back(life == exit.back() ? 1 : 0);
    }
  }

  Table table() const { return Table().add("entry", entry).add("exit", exit).add("died", died); }
  double operator()(const Column& at) const {
    double total = 0;
    for (std::size_t row = 0; row < exit.size(); ++row) {
      const double hazard = std::pow(exit[row] / at[0], at[1]);
      total += died[row] * std::log(at[1] * hazard / exit[row]) - hazard +
               std::pow(entry[row] / at[0], at[1]);
    }
    return total;
  }

  Column entry, exit, died;
};

const std::string followed =
    "data.event = { column = 'died', observed = 1 }\ndata.truncate.lower = 'entry'\n";
const std::string of_weibull = followed + "model.distribution = 'weibull'\n";

TEST_CASE("each row is conditional on its own entry") {
  const Cohort cohort;
  const Fit fit = fit_one(of_weibull, cohort.table());
  check_maximum(fit, {"scale", "shape"}, cohort, {8, 1});
  check_profile_ends(fit["shape"], 1, cohort, {8, 1});
  CHECK(fit.units.total() == 150);
}

TEST_CASE("entries are transformed with the response") {
  const Cohort cohort;
  const Fit direct = fit_one(of_weibull, cohort.table());
  const Fit logged = fit_one(
      followed + "model = { distribution = 'gumbel-min', formula = 'log(exit) ~ a + 0*entry' }\n",
      cohort.table());
  CHECK(std::exp(logged["a"].estimate) == near(direct["scale"].estimate, 1e-6));
  CHECK(1 / logged["scale"].estimate == near(direct["shape"].estimate, 1e-6));
}

TEST_CASE("windows of every kind may stand side by side") {
  RandomStream random(4);
  Column x;
  Column from;
  Column to;
  while (x.size() < 200) {
    const double value = standard_normal(random);
    const double lower = random.uniform() < 0.5 ? -infinity : -random.uniform();
    const double upper = random.uniform() < 0.5 ? infinity : 2 * random.uniform();
    if (value < lower || value > upper) continue;
    x.push_back(value);
    from.push_back(lower);
    to.push_back(upper);
  }
  const auto loglik = [&](const Column& at) {
    const auto cdf = [&](double value) {
      return std::erfc((at[0] - value) / at[1] / std::numbers::sqrt2) / 2;
    };
    double total = 0;
    for (std::size_t row = 0; row < x.size(); ++row)
      total -= std::pow((x[row] - at[0]) / at[1], 2) / 2 +
               std::log(at[1] * std::sqrt(2 * std::numbers::pi) * (cdf(to[row]) - cdf(from[row])));
    return at[1] > 0 && std::abs(at[0]) < 2 ? total : -infinity;
  };
  check_maximum(
      fit_one("model.distribution = 'normal'\ndata.truncate = { lower = 'from', upper = 'to' }\n",
              Table().add("x", x).add("from", from).add("to", to)),
      {"mean", "sd"}, loglik, {0, 1});
}

TEST_CASE("an exit before its entry is refused, and a missing entry leaves its row out") {
  Cohort cohort;
  cohort.entry[6] = not_a_number;
  CHECK(fit_one(of_weibull, cohort.table()).dropped == 1);
  for (const double died : {0.0, 1.0}) {
    cohort.entry[6] = cohort.exit[6] + 1;
    cohort.died[6] = died;
    CHECK(says(fit_one(of_weibull, cohort.table()).message, "`truncate` on line 7"));
  }
}

TEST_CASE("resamples enter when their rows did") {
  const Fit fit = fit_one(of_weibull + "inference = { intervals = 'bootstrap', resamples = 400 }\n",
                          Cohort().table());
  const Estimate& shape = fit["shape"];
  CHECK(fit.message.empty());
  CHECK(std::abs((shape.lower + shape.upper) / 2 - shape.estimate) < 0.5 * shape.std_error);
  CHECK(shape.upper - shape.lower == near(2 * 1.96 * shape.std_error, 0.2));
}

}  // namespace
}  // namespace nestim::test
