// What must leave the answer alone.
#include <fmt/format.h>

#include "weibull_reference.hpp"

namespace nestim::test {
namespace {

constexpr auto families =
    "model.distribution = ['shifted-weibull', 'shifted-gamma', 'shifted-lognormal', "
    "'shifted-wald', 'shifted-loglogistic',"
    " 'shifted-exponential', 'exgaussian', 'gumbel-max', 'gumbel-min', 'normal', "
    "'student']\ninference.intervals = 'none'\n";

Table groups_of_samples() {
  Column x;
  Factor group;
  for (std::uint32_t code = 0; code < 24; ++code) {
    group.levels.push_back(std::to_string(code));
    for (const double value : weibull_sample(8 + 7 * code, 0.8 + 0.1 * code, code)) {
      x.push_back(value);
      group.codes.push_back(code);
    }
  }
  return Table().add("x", x).add("g", group);
}

void check_same(const Fit& a, const Fit& b, double loglik_change, double tolerance) {
  CAPTURE(a.model);
  CHECK(a.status == b.status);
  if (is_optimum(a.status)) CHECK(std::abs(a.loglik + loglik_change - b.loglik) < tolerance);
}

}  // namespace

TEST_CASE("epoch milliseconds fit as the time since the start does, whatever the criterion") {
  constexpr double epoch = 1.7e12;
  RandomStream random(1);
  const Column since = generate(60, [&](auto) { return std::round(6e4 * random.uniform()); });
  const Column y = generate(60, [&](auto row) {
    return 5 + since[row] / 2e4 + 0.1 * std::tan(2.8 * random.uniform() - 1.4);
  });
  const auto fit_from = [&](double start, const std::string& model) {
    const std::string at =
        fmt::format("inference = {{ derived.q = 'quantile(0.1)', at.t = {} }}\n", start);
    return fit_one(
        at + model,
        Table().add("y", y).add("t", generate(60, [&](auto row) { return start + since[row]; })));
  };
  const auto check_same = [](const Estimate& raw, const Estimate& centred) {
    for (const auto member :
         {&Estimate::estimate, &Estimate::std_error, &Estimate::lower, &Estimate::upper})
      CHECK((std::isnan(centred.*member) || raw.*member == near(centred.*member, 2e-5)));
  };
  const std::string line = "model.formula = 'y ~ a + b*t'\n";
  for (const std::string& model :
       {line, line + "model.distribution = 'student'",
        line + "model.distribution = 'gumbel-max'\nparameters.b.lower = 0",
        line + "strategy = [{ estimator = 'oml' }]", line + "strategy = [{ estimator = 'odr' }]",
        std::string("model = { distribution = 'weibull', formula = 'y ~ exp(a + b*t)' }")}) {
    CAPTURE(model);
    const Fit raw = fit_from(epoch, model);
    const Fit centred = fit_from(0, model);
    REQUIRE(raw.status == Status::converged);
    CHECK(raw.objective == near(centred.objective, 1e-6));
    check_same(raw["b"], centred["b"]);
    check_same(raw["q"], centred["q"]);
  }
}

TEST_CASE("units and offsets leave every family's answer alone") {
  for (const std::uint64_t seed : {1, 2, 3, 4}) {
    // Multiples of a power of two stay exact on the offset.
    Column x = weibull_sample(seed % 2 == 0 ? 15 : 90, 1.6, seed);
    for (double& value : x) value = std::round(value * 1024) / 1024;
    const Fits plain = fit_all(families, table_of(x));
    for (const auto& change :
         {std::pair{1e-3, 0.0}, {1e-12, 0.0}, {1e12, 0.0}, {1.0, 1e9}, {1.0, -1e12}}) {
      const double unit = change.first;
      CAPTURE(seed);
      CAPTURE(unit);
      const Fits changed = fit_all(
          families,
          table_of(generate(x.size(), [&](auto i) { return x[i] * unit + change.second; })));
      for (std::size_t i = 0; i < plain.fits.size(); ++i)
        check_same(plain.fits[i], changed.fits[i], -static_cast<double>(x.size()) * std::log(unit),
                   2e-6);
      if (std::isnan(plain.fits[0]["shape"].estimate)) continue;
      CHECK(changed.fits[0]["shape"].estimate == near(plain.fits[0]["shape"].estimate, 1e-6));
      CHECK(changed.fits[0]["scale"].estimate ==
            near(unit * plain.fits[0]["scale"].estimate, 1e-6));
    }
  }
}

TEST_CASE("row order leaves the answer alone") {
  Column x = weibull_sample(70, 1.8, 5);
  const Fits shuffled = fit_all(families, table_of(x));
  std::ranges::sort(x);
  const Fits sorted = fit_all(families, table_of(x));
  for (std::size_t i = 0; i < sorted.fits.size(); ++i)
    check_same(shuffled.fits[i], sorted.fits[i], 0, 1e-8);
}

TEST_CASE("the number of threads changes no bit") {
  const std::string plan = std::string(families) + "data.by = 'g'";
  const Fits one = fit_all(plan, groups_of_samples(), {.threads = 1});
  const Fits many = fit_all(plan, groups_of_samples(), {.threads = 4});
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for (std::size_t i = 0; i < one.fits.size(); ++i) {
    CHECK(one.fits[i].message == many.fits[i].message);
    CHECK(one.fits[i].evaluations == many.fits[i].evaluations);
    CHECK(std::ranges::equal(one.fits[i].parameters, many.fits[i].parameters, same,
                             &Estimate::estimate, &Estimate::estimate));
  }
}

TEST_CASE("every CPU level agrees with the baseline") {
  const std::string plan = std::string(families) + "data.by = 'g'";
  const auto at = [&](CpuLevel level) {
    return fit_all(plan, groups_of_samples(), {Registry({.level = level})});
  };
  const Fits baseline = at(CpuLevel::baseline);
  for (const CpuLevel level : {CpuLevel::baseline, CpuLevel::v3, CpuLevel::v4}) {
    if (level > supported_cpu_level()) continue;
    const Fits fits = at(level);
    for (std::size_t i = 0; i < fits.fits.size(); ++i)
      check_same(baseline.fits[i], fits.fits[i], 0, 2e-6);
  }
}

}  // namespace nestim::test
