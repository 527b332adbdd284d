// Discrete responses, against likelihoods written out here.
#include <numeric>

#include "slow_search.hpp"

namespace nestim::test {
namespace {

double poisson_log_mass(double k, double mean) {
  return k * std::log(mean) - mean - std::lgamma(k + 1);
}

double poisson_cdf(double k, double mean) {
  double total = 0;
  for (int j = 0; j <= k; ++j) total += std::exp(poisson_log_mass(j, mean));
  return total;
}

double poisson_draw(double mean, RandomStream& random) {
  double count = 0;
  for (double time = -std::log(random.uniform()); time < mean; ++count)
    time -= std::log(random.uniform());
  return count;
}

Column poisson_counts(std::size_t rows, double mean) {
  RandomStream random(3);
  return generate(rows, [&](auto) { return poisson_draw(mean, random); });
}

struct Bioassay {
  explicit Bioassay(double unit = 1) {
    RandomStream random(8);
    dose = generate(9, [=](std::size_t row) { return unit * static_cast<double>(row); });
    exposed = generate(9, [&](auto) { return static_cast<double>(10 + random.below(30)); });
    dead = generate(9, [&](std::size_t row) {
      const double chance = 1 / (1 + std::exp(3 - 0.8 * static_cast<double>(row)));
      const Column fates = generate(static_cast<std::size_t>(exposed[row]),
                                    [&](auto) { return random.uniform() < chance ? 1 : 0; });
      return std::accumulate(fates.begin(), fates.end(), 0.0);
    });
  }

  Table table() const { return Table().add("dose", dose).add("n", exposed).add("dead", dead); }
  double operator()(const Column& at) const {
    double total = 0;
    for (std::size_t row = 0; row < dose.size(); ++row) {
      const double logit = at[0] + at[1] * dose[row];
      total += dead[row] * logit - exposed[row] * std::log1p(std::exp(logit)) +
               std::lgamma(exposed[row] + 1) - std::lgamma(dead[row] + 1) -
               std::lgamma(exposed[row] - dead[row] + 1);
    }
    return total;
  }

  Column dose, exposed, dead;
};

const std::string poisson = "model.distribution = 'poisson'\n";
const std::string logit =
    "model = { distribution = 'binomial', formula = 'dead ~ logistic(a + b*dose)' }\n";
const std::string of_n = "data.trials = 'n'\n";

TEST_CASE("a logistic regression reads its trials") {
  const Bioassay assay;
  const Fit fit = fit_one(logit + of_n, assay.table());
  CHECK(fit.status == Status::converged);
  check_maximum(fit, {"a", "b"}, assay, {0, 0});
  check_profile_ends(fit["b"], 1, assay, {0, 0});
  for (const double unit : {1e-9, 1e9})
    CHECK(fit_one(logit + of_n, Bioassay(unit).table())["b"].upper ==
          near(fit["b"].upper / unit, 1e-4));
}

TEST_CASE("one number of trials serves all rows") {
  const Fit fit =
      fit_one("model.distribution = 'binomial'\ndata.trials = 20\n", table_of({3, 7, 5, 9}));
  CHECK(fit["probability"].estimate == near(0.3));
  CHECK(fit["probability"].std_error == near(std::sqrt(0.3 * 0.7 / 80), 1e-5));
}

TEST_CASE("separation leaves no estimate, and one row across it restores one") {
  const Column dose{1, 2, 3, 4, 5, 5, 6, 7, 8, 9};
  const auto status = [&](const Column& dead) {
    return fit_one(logit, Table().add("dose", dose).add("dead", dead)).status;
  };
  CHECK(status({0, 0, 0, 0, 0, 0, 1, 1, 1, 1}) == Status::unbounded);
  CHECK(status({0, 0, 0, 0, 0, 1, 1, 1, 1, 1}) == Status::unbounded);
  CHECK(status({0, 0, 0, 1, 0, 0, 1, 1, 1, 1}) == Status::converged);
}

TEST_CASE("separation is recognised under any link, and in a level without events") {
  const Table table =
      Table().add("x", Column{1, 2, 3, 4, 5, 5, 6, 7}).add("y", Column{0, 0, 0, 0, 0, 1, 1, 1});
  for (const std::string curve :
       {"pnorm(a + b*x)", "1/(1 + exp(-a - b*x))", "1 - exp(-exp(a + b*x))"}) {
    const Fit fit =
        fit_one("model = { distribution = 'binomial', formula = 'y ~ " + curve + "' }", table);
    CHECK(fit.status == Status::unbounded);
    CHECK(says(fit.message, "separated"));
  }
  const Table levels =
      Table().add("x", Column{7, 7, 7, 8, 8, 8}).add("y", Column{0, 0, 0, 2, 0, 3});
  const std::string counts = poisson + "model.formula = 'y ~ exp(a + b*x)'\n";
  CHECK(fit_one(counts, levels).status == Status::unbounded);
  CHECK(fit_one(counts + "strategy.estimator = 'map'\nparameters.b.prior = { distribution = "
                         "'normal', mean = 0, sd = 2 }",
                levels)
            .status == Status::converged);
}

TEST_CASE("a link that is split off changes nothing, with a dose of 0 too") {
  Bioassay assay;
  assay.dead[0] = 0;
  const auto fit = [&](const std::string& curve) {
    const std::string family =
        curve.starts_with("dose") ? poisson : of_n + "model.distribution = 'binomial'\n";
    return fit_one(family + "model.formula = 'dead ~ " + curve + "'", assay.table());
  };
  // The second of each pair is the same curve, in a form that is differentiated whole.
  for (const auto& [linked, whole] :
       {std::pair{"logistic(a + b*log(dose))", "1 - logistic(-a - b*log(dose))"},
        {"pnorm(a + b*dose)", "1 - pnorm(-a - b*dose)"},
        {"dose*exp(a + b*dose)/9", "dose/9/exp(-a - b*dose)"}}) {
    CAPTURE(std::string(linked));
    const Fit quick = fit(linked);
    const Fit slow = fit(whole);
    CHECK(quick.status == Status::converged);
    CHECK(quick.loglik == near(slow.loglik, 1e-9));
    CHECK(quick["b"].std_error == near(slow["b"].std_error, 1e-4));
    CHECK(quick["a"].lower == near(slow["a"].lower, 1e-4));
  }
}

TEST_CASE("a row that the formula makes impossible is named") {
  Bioassay assay;
  assay.dead[0] = 1;
  const Fit fit = fit_one(
      of_n + "model = { distribution = 'binomial', formula = 'dead ~ logistic(a + b*log(dose))' }",
      assay.table());
  CHECK(fit.status == Status::not_converged);
  CHECK(says(fit.message, "on line 1."));
}

TEST_CASE("trials that all fail put the probability on its edge") {
  const Fit fit = fit_one("model.distribution = 'binomial'", table_of(Column(20, 0)));
  CHECK(fit.status == Status::at_bound);
  CHECK(fit["probability"].upper == near(-std::expm1(-drop_at_end / 20), 1e-3));
}

TEST_CASE("counts that are all 0 put the mean on its edge") {
  const Fit fit = fit_one(poisson, table_of(Column(12, 0)));
  CHECK(fit.status == Status::at_bound);
  CHECK(fit["mean"].estimate == 0);
  CHECK(fit["mean"].upper == near(drop_at_end / 12, 1e-3));
}

TEST_CASE("a limit of truncation can be recorded, and a censored count lies above its own") {
  Column counts = poisson_counts(80, 2.5);
  std::erase(counts, 0);
  const auto truncated = [&](const Column& at) {
    double total = 0;
    for (const double k : counts)
      total += poisson_log_mass(k, at[0]) - std::log(-std::expm1(-at[0]));
    return total;
  };
  check_maximum(fit_one(poisson + "data.truncate.lower = 1\n", table_of(counts)), {"mean"},
                truncated, {2});
  CHECK(says(mistake_in(poisson + "data.truncate.lower = 0\n", table_of(counts)), "lower = 1"));

  const auto censored = [&](const Column& at) {
    double total = 0;
    for (const double k : counts)
      total += k > 3 ? std::log1p(-poisson_cdf(3, at[0])) : poisson_log_mass(k, at[0]);
    return total;
  };
  const Column seen = generate(counts.size(), [&](auto row) { return counts[row] > 3 ? 0 : 1; });
  const Column capped =
      generate(counts.size(), [&](auto row) { return std::min(counts[row], 3.0); });
  check_maximum(fit_one(poisson + "data.event = { column = 'seen', observed = 1 }\n",
                        Table().add("x", capped).add("seen", seen)),
                {"mean"}, censored, {2});
}

TEST_CASE("a bin of counts holds both its ends") {
  const Column units{20, 35, 30, 15};
  const auto loglik = [&](const Column& at) {
    const auto cdf = [&](double k) { return poisson_cdf(k, at[0]); };
    return units[0] * std::log(cdf(0)) + units[1] * std::log(cdf(2) - cdf(0)) +
           units[2] * std::log(cdf(5) - cdf(2)) + units[3] * std::log(1 - cdf(5));
  };
  const Table bins = Table()
                         .add("from", Column{0, 1, 3, 6})
                         .add("to", Column{0, 2, 5, not_a_number})
                         .add("n", units);
  check_maximum(fit_one(poisson + "data = { interval = ['from', 'to'], count = 'n' }", bins),
                {"mean"}, loglik, {2});
}

TEST_CASE("resampled counts are censored as the likelihood reads them") {
  const Column counts = poisson_counts(300, 3);
  const auto check = [&](auto lower, auto upper) {
    const Fit fit =
        fit_one(poisson +
                    "data.interval = ['from', 'to']\ninference = { intervals = 'bootstrap', "
                    "resamples = 200 }",
                Table().add("from", generate(300, lower)).add("to", generate(300, upper)));
    const Estimate& mean = fit["mean"];
    CHECK(std::abs((mean.lower + mean.upper) / 2 - mean.estimate) < 0.5 * mean.std_error);
  };
  // "2 or fewer", and then bins of two that start at odd or at even counts.
  check([&](auto row) { return counts[row] <= 2 ? not_a_number : counts[row]; },
        [&](auto row) { return std::max(counts[row], 2.0); });
  const auto start = [&](std::size_t row) {
    return counts[row] - std::fmod(counts[row] + static_cast<double>(row), 2);
  };
  check(start, [&](auto row) { return start(row) + 1; });
}

TEST_CASE("a curve that saturates below the counts has no optimum") {
  const Column y = poisson_counts(40, 5);
  const Column x = generate(y.size(), [](auto row) { return static_cast<double>(row % 7) - 3; });
  const Fit fit =
      fit_one(poisson + "model.formula = 'y ~ logistic(a + b*x)'", Table().add("x", x).add("y", y));
  CHECK_FALSE(is_optimum(fit.status));
}

TEST_CASE("a regression on many rows solves its score equations") {
  RandomStream random(5);
  constexpr std::size_t rows = 40'000;
  const Column x = generate(rows, [&](auto) { return 2000 + 20 * random.uniform(); });
  const Column y = generate(
      rows, [&](auto row) { return poisson_draw(std::exp(0.1 * (x[row] - 2010)), random); });
  const Fit fit =
      fit_one(poisson + "model.formula = 'y ~ exp(a + b*x)'\ninference.intervals = 'wald'\n",
              Table().add("x", x).add("y", y));
  REQUIRE(fit.status == Status::converged);
  std::array<double, 2> scores{};
  for (std::size_t row = 0; row < rows; ++row) {
    const double residual = y[row] - std::exp(fit["a"].estimate + fit["b"].estimate * x[row]);
    scores = {scores[0] + residual, scores[1] + residual * (x[row] - 2010)};
  }
  CHECK(std::abs(scores[0]) < 1e-3);
  CHECK(std::abs(scores[1]) < 1e-3);
}

TEST_CASE("rows that no count could be are refused with their lines") {
  const auto refusal = [](const std::string& plan, Table table) {
    const Fit fit = fit_one(plan, std::move(table));
    CHECK(fit.status == Status::refused);
    return fit.message;
  };
  CHECK(says(refusal(poisson, table_of({1, -2, 3, -1})), "negative on lines 2 and 4"));
  CHECK(says(refusal(poisson, table_of({1, 2, 0.5})), "not a whole number on line 3"));
  Bioassay assay;
  assay.dead[4] = assay.exposed[4] + 1;
  CHECK(says(refusal(logit + of_n, assay.table()), "on line 5"));
}

TEST_CASE("mistakes about what a family reads are named") {
  const Table table = Bioassay().table();
  const std::string dead = "data.response = 'dead'\n";
  CHECK(says(mistake_in(poisson + dead + of_n, table), "reads no 'trials'"));
  CHECK(says(mistake_in(logit + "data.trials = 'm'\n", table), "'m'"));
  CHECK(says(mistake_in(dead + "model.distribution = 'wiener'\n", table), "choice = {"));
  CHECK(says(mistake_in(dead + "model.distribution = ['poisson', 'normal']\n", table),
             "cannot be ranked"));
  CHECK(
      says(mistake_in(logit + of_n + "inference.derived.q = 'survival(2)'\ninference.at.dose = 1\n",
                      table),
           "depends on the column 'n'"));
}

TEST_CASE("the bootstrap keeps each row's trials") {
  const Fit fit =
      fit_one(logit + of_n + "inference = { intervals = 'bootstrap', resamples = 400 }\n",
              Bioassay().table());
  CHECK(fit["b"].upper - fit["b"].lower == near(2 * 1.96 * fit["b"].std_error, 0.2));
}

}  // namespace
}  // namespace nestim::test
