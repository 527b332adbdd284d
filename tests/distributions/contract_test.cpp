// What the ABI promises of every distribution, at every CPU level.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include <doctest/doctest.h>

#include <nestim/cli/check/kinds.hpp>
#include <nestim/sdk/plugin.hpp>

#include "library.hpp"

namespace nestim::testing {
namespace {

Values start_of(const check::Family& family, const Values& x, double shift) {
  const auto units = static_cast<double>(x.size());
  const auto moment = [&](double centre, int power) {
    double total = 0;
    for (const double value : x) total += std::pow(value - centre, power);
    return total / units;
  };
  const double mean = moment(0, 1);
  const double sd = std::sqrt(moment(mean, 2));
  const auto [least, most] = std::ranges::minmax(x);
  const nestim_sample sample{
      x.size(), x.data(), nullptr, units, least, most, mean, sd, moment(mean, 3) / (sd * sd * sd)};
  Values parameters(family->parameter_count, shift);
  REQUIRE(family->start(nullptr, &sample, 0, parameters.data()) == NESTIM_OK);
  return parameters;
}

using check::add;
using check::draws;

// The slope of the log-likelihood in parameter k at its closed form; NaN if there is none.
double slope_at_closed_form(const check::Family& family, Values parameters, std::uint32_t k,
                            const Values& x, const Values& censored) {
  const Values weights = draws(x.size(), 5);
  const nestim_block exact{x.size(), x.data(), weights.data()};
  const nestim_block survivors{censored.size(), censored.data()};
  const nestim_status status =
      family->conditional(family->context, k, &exact, &survivors, parameters.data());
  if (status == NESTIM_UNSUPPORTED) return not_a_number;
  REQUIRE(status == NESTIM_OK);
  Values totals;
  for (std::size_t row = 0; row < x.size(); ++row)
    add(totals, weights[row], family.row(NESTIM_LOG_PDF, x[row], parameters));
  for (const double value : censored) add(totals, 1, family.row(NESTIM_LOG_SF, value, parameters));
  REQUIRE(!std::isnan(totals[1 + k]));
  return std::abs(totals[1 + k] * family.units(parameters)[k]);
}

constexpr std::array<std::uint32_t, 3> functions{NESTIM_LOG_PDF, NESTIM_LOG_CDF, NESTIM_LOG_SF};
constexpr double shift = 0.75;

struct Case {
  std::string name;
  Values parameters;
};

const std::vector<Case> ordinary{{"weibull", {2, 1.7}},
                                 {"gamma", {2, 3.5}},
                                 {"loglogistic", {2, 4}},
                                 {"lognormal", {0.5, 0.6}},
                                 {"wald", {2, 7}},
                                 {"exponential", {2}},
                                 {"exgaussian", {4, 1, 2}},
                                 {"normal", {1, 2}},
                                 {"exgaussian", {4, 1, 0.125}},
                                 {"gumbel-max", {1, 2}},
                                 {"gumbel-min", {1, 2}},
                                 {"student", {1, 2, 5}},
                                 {"logistic", {1, 2}},
                                 {"skew-normal", {1, 2, 3}},
                                 {"gompertz", {0.25, 0.5}},
                                 {"generalized-gamma", {0.5, 0.6, 0.4}},
                                 {"bare-rayleigh", {2}}};

struct Subject {
  Distribution family, baseline;
  Values parameters;

  Values sample(std::size_t count) const {
    return family.quantiles(draws(count, 1), uniform(parameters));
  }
  double distance(const Values& found, const Values& expected) const {
    return family.distance(found, expected, parameters);
  }
};

// Visits each family, and its shifted form if it has one, at each level.
void for_each(const std::function<void(const Subject&)>& check) {
  for (const std::string& level : runnable_levels()) {
    const auto visit = [&](const std::string& name, const Values& parameters) {
      INFO(name, level);
      check({Distribution(name, level), Distribution(name, ""), parameters});
    };
    for (Case entry : ordinary) {
      visit(entry.name, entry.parameters);
      if (Distribution(entry.name, level)->shifted == nullptr) continue;
      entry.parameters.insert(entry.parameters.begin(), shift);
      visit("shifted-" + entry.name, entry.parameters);
    }
  }
}

TEST_CASE("every family passes the checks of a plugin, without their slack") {
  for_each([](const Subject& subject) {
    check::Checklist list;
    check::check_family(subject.family, subject.baseline, subject.parameters, 1, list);
    for (const std::string& failure : list.failures()) FAIL_CHECK(failure);
    CHECK(list.passed() >= 7);
  });
}

TEST_CASE("a long sum keeps its digits") {
  const Distribution family("shifted-weibull", runnable_levels().back());
  const Values parameters{shift, 2, 1.7};
  constexpr std::size_t count = 2'000'003;
  Values expected;
  add(expected, 3.0 * count, family.row(NESTIM_LOG_PDF, 2.1, parameters));
  const Values found = family.sum(Values(count, 2.1), Values(count, 3), parameters);
  CHECK(family.distance(found, expected, parameters) < 1e-13);
}

TEST_CASE("rows at or below the start of the support have constant values") {
  for_each([](const Subject& subject) {
    if (subject.family->ends[NESTIM_LOWER].kind == NESTIM_END_NONE) return;
    const double edge = subject.family->shifted == nullptr ? shift : 0;
    const Values x{edge - 1, edge + 2, edge};
    CHECK(subject.family.sum({edge + 2, edge}, {}, subject.parameters).empty());
    for (const std::uint32_t function : functions) {
      const auto found = subject.family.rows(function, x, uniform(subject.parameters));
      Values expected(found[0].size(), 0);
      if (function != NESTIM_LOG_SF) expected[0] = -infinity;
      CHECK(found[0] == expected);
      CHECK(found[2] == expected);
      CHECK(subject.distance(found[1], subject.family.row(function, x[1], subject.parameters)) <
            1e-14);
    }
  });
}

TEST_CASE("a parameter outside its domain is infeasible") {
  for_each([](const Subject& subject) {
    for (const double wrong : {0.0, -1.0, infinity, not_a_number}) {
      Values parameters = subject.parameters;
      if (std::isfinite(wrong) && wrong > subject.family->parameters[parameters.size() - 1].lower)
        continue;
      parameters.back() = wrong;
      CHECK(subject.family.sum({2, 3}, {}, parameters).empty());

      const Values x{2, 3, 4};
      const Values column{1, 1, wrong};
      const std::vector<const double*> pointers(parameters.size(), column.data());
      const nestim_block block{3, x.data(), nullptr, pointers.data(),
                               1U << (parameters.size() - 1)};
      Values columns(block_rows * column_count(parameters.size(), 2));
      CHECK(subject.family->rows(nullptr, NESTIM_LOG_SF, &block, 2, columns.data()) ==
            NESTIM_INFEASIBLE);
    }
  });
}

TEST_CASE("quantiles invert the cdf, at extreme shapes and in any units") {
  std::vector<Case> cases{{"gamma", {1, 0.05}},
                          {"gamma", {1e-12, 1e6}},
                          {"gamma", {1e12, 0.7}},
                          {"wald", {1, 1e6}},
                          {"wald", {1e12, 1e9}},
                          {"wald", {1e-12, 1e-12}},
                          {"exgaussian", {0, 1, 1e-6}},
                          {"exgaussian", {0, 1e-3, 1}},
                          {"exgaussian", {0, 1e12, 3e12}},
                          {"student", {0, 1e-12, 0.3}},
                          {"student", {0, 1, 1e7}},
                          {"student", {0, 1e12, 1}},
                          {"student", {0, 2, 0.125}},
                          {"bare-rayleigh", {1e-12}},
                          {"skew-normal", {0, 1e12, -30}},
                          {"generalized-gamma", {-27, 0.1, -5}},
                          {"generalized-gamma", {27, 2, 0}},
                          {"gompertz", {1e-30, 1e-12}},
                          {"gev", {0, 1e-12, 0}},
                          {"gev", {0, 1, 0.3}},
                          {"gpd", {1e12, 2}},
                          {"beta", {1e-9, 1e9}},
                          {"beta", {0.3, 1e6}}};
  cases.insert(cases.end(), ordinary.begin(), ordinary.end());
  const Values p{1e-14, 1e-6, 0.01, 0.2, 0.5, 0.7, 0.99, 1 - 1e-7, 1 - 0x1p-53};
  for (const std::string& level : runnable_levels()) {
    for (const Case& entry : cases) {
      const Distribution family(entry.name, level);
      const Values x = family.quantiles(p, uniform(entry.parameters));
      for (std::size_t row = 0; row < p.size(); ++row) {
        INFO(entry.name, level, " ", entry.parameters.back(), " at ", p[row]);
        const bool lower = p[row] < 0.5;
        const double found =
            family.row(lower ? NESTIM_LOG_CDF : NESTIM_LOG_SF, x[row], entry.parameters)[0];
        CHECK(std::abs(found - std::log(lower ? p[row] : 1 - p[row])) < 1e-10);
      }
    }
  }
}

TEST_CASE("seven closed forms take censored rows, some below the support") {
  std::size_t with_censoring = 0;
  for_each([&](const Subject& subject) {
    if (subject.family->conditional == nullptr) return;
    const Values x = subject.sample(37);
    for (std::uint32_t k = 0; k < subject.parameters.size(); ++k) {
      const double censored =
          slope_at_closed_form(subject.family, subject.parameters, k, x, {-1, 0.5, 2, 3, 6});
      if (std::isnan(censored)) continue;
      ++with_censoring;
      CHECK(censored < 1e-11);
    }
  });
  CHECK(with_censoring == 7 * runnable_levels().size());
}

TEST_CASE("the Weibull's closed form survives a shape at which powers overflow") {
  const Subject subject{{"weibull", ""}, {"weibull", ""}, {1e12, 500}};
  CHECK(slope_at_closed_form(subject.family, subject.parameters, 0, subject.sample(20), {1e3}) <
        1e-6);
}

TEST_CASE("starts are near the truth") {
  for_each([](const Subject& subject) {
    if (subject.family->start == nullptr) return;
    const Values x = subject.sample(500);
    const Values guess = start_of(subject.family, x, shift);
    if (subject.family->parameters[0].role == NESTIM_SHIFT) CHECK(guess[0] == shift);
    CHECK(subject.family.sum(x, {}, guess).at(0) >
          subject.family.sum(x, {}, subject.parameters).at(0) - 10);
  });
}

TEST_CASE("starts are feasible for awkward samples") {
  Values outlier(3000, 1);
  outlier.back() = 1.5;
  Values low_outlier(3000, 1e6);
  low_outlier.back() = 1;
  const std::vector<Values> samples{
      {1, 2},           {1e-12, 3e-12, 4e-12},       {1e12, 1e13}, {1, 1 + 1e-15},
      {1, 1e-30, 1e30}, {1e9 + 1, 1e9 + 2, 1e9 + 4}, outlier,      low_outlier};
  for_each([&](const Subject& subject) {
    if (subject.family->start == nullptr) return;
    for (const Values& x : samples) {
      CAPTURE(x.back());
      const Values totals = subject.family.sum(x, {}, start_of(subject.family, x, 0));
      CHECK(!totals.empty());
      CHECK(std::ranges::all_of(totals, [](double total) { return std::isfinite(total); }));
    }
  });
}

TEST_CASE("a family declares what it has") {
  const Distribution weibull("shifted-weibull", "");
  CHECK(weibull->limit == std::string("gumbel-min"));
  CHECK(weibull->penalty_mask == 0b100);
  const Values parameters{1, 2, 4};
  Values totals(10, not_a_number);
  REQUIRE(weibull->penalty(nullptr, parameters.data(), totals.data()) == NESTIM_OK);
  CHECK(totals == Values{-2 * std::log(4.0), 0, 0, -0.5, 0, 0, 0, 0, 0, 0.125});

  CHECK(Distribution("normal", "")->flags == (NESTIM_GAUSSIAN | NESTIM_HAS_CDF));
  const Distribution bare("bare-rayleigh", "");
  CHECK(bare->flags == NESTIM_HAS_CDF);
  CHECK((bare->start == nullptr));
  CHECK((bare->conditional == nullptr));
  CHECK((bare->penalty == nullptr));
}

}  // namespace
}  // namespace nestim::testing
