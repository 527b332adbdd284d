// What the SDK makes of discrete supports, data columns, choices, options and bare densities.
#include <algorithm>
#include <cmath>
#include <random>

#include <nestim/registry/inversion.hpp>

#include "member.hpp"
#include "registry/check_error.hpp"

namespace nestim::loaded {
namespace {

constexpr double any_choice = NESTIM_ANY_CHOICE;
const Values probabilities{1e-200, 1e-14, 1e-6, 0.01, 0.2, 0.45, 0.7, 0.99, 1 - 1e-7};

Member varying(Member one) {
  one.varies = true;
  return one;
}

TEST_CASE("a mass is 0 between and below the counts, and its tails are steps") {
  for (const Member& counts :
       {member("poisson", {3}), member("negative-binomial", {3, 2}), member("binomial", {0.4}, {6}),
        member("bare-binomial", {0.4}, {6})}) {
    CAPTURE(counts.family.name);
    CHECK(counts.family.is_discrete());
    CHECK(counts.family.end(Side::lower).is_closed);
    Values none(counts.row(NESTIM_LOG_PDF, 0).size(), 0);
    CHECK(counts.row(NESTIM_LOG_SF, -0.5) == none);
    none[0] = -infinity;
    for (const double x : {-1.0, 2.5}) CHECK(counts.row(NESTIM_LOG_PDF, x) == none);
    CHECK(counts.row(NESTIM_LOG_CDF, -1e300) == none);
    CHECK(counts.row(NESTIM_LOG_CDF, 2.9) == counts.row(NESTIM_LOG_CDF, 2));
    CHECK(counts.log_at(NESTIM_LOG_CDF, 1e300) == 0);
    if (counts.data.empty()) continue;
    CHECK(counts.row(NESTIM_LOG_PDF, 7) == none);
    CHECK(counts.row(NESTIM_LOG_SF, 6) == none);
  }
}

TEST_CASE("a discrete quantile is the least count whose cdf reaches the probability") {
  for (const Member& counts :
       {member("poisson", {1e-9}), member("poisson", {3.5}), varying(member("poisson", {1e12})),
        member("negative-binomial", {50, 0.01}), member("negative-binomial", {1e6, 1e9}),
        member("binomial", {0.3}, {1}), member("binomial", {0.3}, {0}),
        member("binomial", {0.999}, {1e9}), member("bare-binomial", {0.9}, {30}),
        member("bare-race", {3.3, 0.2}, {any_choice})}) {
    const Values x = counts.quantiles(probabilities);
    for (std::size_t row = 0; row < x.size(); ++row) {
      INFO(counts.family.name, " ", counts.parameters[0], " at ", probabilities[row]);
      CHECK(x[row] == std::floor(x[row]));
      CHECK(std::exp(counts.log_at(NESTIM_LOG_CDF, x[row])) >= probabilities[row]);
      CHECK(std::exp(counts.log_at(NESTIM_LOG_CDF, x[row] - 1)) < probabilities[row]);
    }
    Values by_host(x.size());
    CHECK(counts.with_block(probabilities, [&](const nestim_block& block) {
      return quantiles_from_cdf(counts.family.table(), block, by_host.data());
    }) == NESTIM_OK);
    CHECK(by_host == x);
  }
  CHECK(member("binomial", {0.5}, {3}).quantiles({0.125, 0.126, 0.5, 0.875, 1 - 1e-16}) ==
        Values{0, 1, 1, 2, 3});
}

TEST_CASE("a curve may round to the edge of a closed domain, and the row then has its limit") {
  CHECK(varying(member("poisson", {0})).row(NESTIM_LOG_PDF, 0) == Values{0, -1, 0});
  CHECK(varying(member("poisson", {0})).row(NESTIM_LOG_PDF, 1) == Values{-infinity, 0, 0});
  CHECK(varying(member("negative-binomial", {0, 2})).row(NESTIM_LOG_PDF, 0) ==
        Values{0, -1, 0, 0.5, 0, 0});
  for (const double n : {1.0, 4.0}) {
    CHECK(varying(member("binomial", {0}, {n})).row(NESTIM_LOG_PDF, 0) == Values{0, -n, -n});
    CHECK(varying(member("binomial", {1}, {n})).row(NESTIM_LOG_PDF, n) == Values{0, n, -n});
    CHECK(varying(member("binomial", {1}, {n})).row(NESTIM_LOG_PDF, 0) == Values{-infinity, 0, 0});
    CHECK(varying(member("binomial", {1}, {n})).quantiles({1e-9, 0.9}) == Values{n, n});
  }
  for (const double nothing : {0.0, 1e-200}) {
    for (const Member& zeros : {member("poisson", {nothing}), member("binomial", {nothing}, {5}),
                                member("negative-binomial", {nothing, 2})}) {
      const Values cdf = varying(zeros).row(NESTIM_LOG_CDF, 0);
      CHECK(cdf == Values(column_count(zeros.parameters.size(), 2), 0));
      CHECK(varying(zeros).quantiles({0.999}) == Values{0});
    }
  }
  for (const Member& outside :
       {member("poisson", {-1e-300}), member("poisson", {infinity}),
        member("poisson", {not_a_number}), member("binomial", {1.0001}, {1}),
        member("negative-binomial", {1, 0})})
    CHECK(varying(outside).row(NESTIM_LOG_PDF, 0).empty());
  CHECK(member("poisson", {0}).row(NESTIM_LOG_PDF, 0).empty());
}

TEST_CASE("data columns reach long sums, starts, suggestions and objections") {
  const Distribution binomial = registry().distribution("binomial");
  CHECK(binomial.data_default(0) == 1);
  CHECK(std::isnan(registry().distribution("wiener").data_default(0)));

  Values x;
  Values trials;
  double due = 0;
  double successes = 0;
  double all_trials = 0;
  for (int row = 0; row < 2503; ++row) {
    const double n = trials.emplace_back(row % 7);
    const double k = x.emplace_back(std::min(row % 3, row % 7));
    due += std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) + k * std::log(0.25) +
           (n - k) * std::log(0.75);
    successes += k;
    all_trials += n;
  }
  const double probability = 0.25;
  const std::array<const double*, 2> pointers{&probability, trials.data()};
  const nestim_block block{
      .rows = x.size(), .x = x.data(), .parameters = pointers.data(), .data = &pointers[1]};
  Values found(x.size());
  REQUIRE(binomial.sum(block, 0, found.data()));
  CHECK(found[0] == doctest::Approx(due).epsilon(1e-13));
  const nestim_sample sample{
      .rows = x.size(), .x = x.data(), .units = 2503, .mean = successes / 2503, .data = block.data};
  REQUIRE(binomial.start(sample, 0, found.data()));
  CHECK(found[0] == doctest::Approx(successes / all_trials).epsilon(1e-14));

  Values weights(x.size());
  REQUIRE(binomial.suggest(block, found.data(), weights.data()));
  CHECK(weights == trials);
  CHECK(found[4] == 0.3);

  const auto objects = [&](double k, double n) { return binomial.objection(k, &n) != nullptr; };
  CHECK((!objects(3, 3) && !objects(0, 0) && !objects(not_a_number, 2)));
  CHECK((objects(4, 3) && objects(0, 2.5) && objects(not_a_number, -1) && objects(0, infinity)));
}

TEST_CASE("a tail that covers the support is the choice's probability") {
  const Values parameters{1.5, 1.2, 0.4, 0.25};
  const auto log_upper = [](double drift) {
    return std::log(std::expm1(-2 * drift * 1.2 * 0.4) / std::expm1(-2 * drift * 1.2));
  };
  const Member upper = member("wiener", parameters, {1});
  for (const Values& whole : {upper.row(NESTIM_LOG_SF, 0.1), upper.row(NESTIM_LOG_CDF, 1e300)}) {
    CHECK(whole[0] == doctest::Approx(log_upper(1.5)).epsilon(1e-14));
    CHECK(whole[1] ==
          doctest::Approx((log_upper(1.50001) - log_upper(1.49999)) / 2e-5).epsilon(1e-9));
    CHECK(std::abs(whole[4]) < 1e-14);
  }
  CHECK(upper.log_at(NESTIM_LOG_CDF, 0.25) == -infinity);
  CHECK(member("wiener", parameters, {any_choice}).row(NESTIM_LOG_SF, 0.1) == Values(15, 0));
  CHECK(member("bare-race", {3, 0.2}, {1}).log_at(NESTIM_LOG_SF, -1) ==
        doctest::Approx(std::log(0.2)).epsilon(1e-9));
}

TEST_CASE("rows of known and of any choice share a block") {
  const Values parameters{1.5, 1.2, 0.4, 0.25};
  const Values x{0.5, 0.1, 0.7, 9, 0.3, 0.1, 2, 0.26, 0.4, 1};
  const Values choices{0, 1, -1, -1, 1, -1, 0, -1, 0, 1};
  const double* const data = choices.data();
  const SharedBlock shared(x, parameters);
  nestim_block block = *shared;
  block.data = &data;
  const Distribution wiener = registry().distribution("wiener");
  for (const std::uint32_t function : {NESTIM_LOG_PDF, NESTIM_LOG_CDF, NESTIM_LOG_SF}) {
    Values columns = room_for(wiener);
    REQUIRE(wiener.rows(function, block, 2, columns.data()));
    for (std::size_t row = 0; row < x.size(); ++row) {
      const Values alone = member("wiener", parameters, {choices[row]}).row(function, x[row]);
      for (std::size_t k = 0; k < alone.size(); ++k)
        CHECK(std::exp(columns[k * block_rows + row] / 1e4) ==
              doctest::Approx(std::exp(alone[k] / 1e4)).epsilon(1e-14));
    }
  }
}

TEST_CASE("quantiles invert first passages and numerical cdfs, across flat stretches too") {
  const Values p{1e-9, 0.01, 0.3, 0.5 - 1e-7, 0.5, 0.5 + 1e-7, 0.9, 1 - 1e-9};
  for (const Member& one :
       {member("wiener", {1.5, 1.2, 0.4, 0.25}, {any_choice}),
        member("wiener", {-0.9, 40, 0.9, 300}, {any_choice}),
        member("bare-gamma", {1e-12}, {}, {0.1}), member("shifted-bare-gamma", {-4, 1e6}, {}, {30}),
        member("bare-kumaraswamy", {5, 0.5, 3}), member("bare-real", {0, 1e-9, 0.5}, {}, {0}),
        member("bare-real", {0, 1, 30}, {}, {2}), member("bare-real", {0, 2, 0.4}, {}, {3}),
        member("bare-real", {0, 1, 2}, {}, {4}), member("bare-real", {0, 1e-9, 1500}, {}, {5}),
        member("two-normals", {0, 1, 30, 1, 0.5})}) {
    const Values x = one.quantiles(p);
    for (std::size_t row = 0; row < p.size(); ++row) {
      INFO(one.family.name, " ", one.parameters.back(), " at ", p[row]);
      const bool is_lower = p[row] < 0.5;
      const double found = one.log_at(is_lower ? NESTIM_LOG_CDF : NESTIM_LOG_SF, x[row]);
      CHECK(std::abs(found - std::log(is_lower ? p[row] : 1 - p[row])) < 1e-9);
    }
  }
}

TEST_CASE("beyond an end that is not declared, each function is constant") {
  const Member bounded = member("bare-real", {1, 2, 0.4}, {}, {3});
  const Values certain(10, 0);
  Values impossible = certain;
  impossible[0] = -infinity;
  for (const double x : {-1e200, 0.99, 1.0, 6.01, 1e9}) {
    CAPTURE(x);
    CHECK(bounded.row(NESTIM_LOG_PDF, x) == impossible);
    CHECK(bounded.row(NESTIM_LOG_CDF, x) == (x < 2 ? impossible : certain));
    CHECK(bounded.row(NESTIM_LOG_SF, x) == (x < 2 ? certain : impossible));
  }
}

TEST_CASE("options make an instance, with its shifted form and its draws, or are refused") {
  CHECK(member("bare-gamma", {1}).log_at(NESTIM_LOG_PDF, 3) == doctest::Approx(std::log(3) - 3));
  CHECK_ERROR(member("bare-gamma", {1}, {}, {1}), "that is the exponential");
  CHECK_ERROR(
      registry().make_distribution("bare-gamma", {.parts = {registry().distribution("normal")}}),
      "only options");

  std::mt19937 engine(1);
  const nestim_random random{
      sizeof(nestim_random), &engine, [](void* context, double* values, std::size_t count) {
        for (double& value : std::span(values, count))
          value = (static_cast<double>((*static_cast<std::mt19937*>(context))()) + 0.5) * 0x1p-32;
      }};
  const Member shifted = varying(member("shifted-bare-gamma", {10, 2}, {}, {0.5}));
  Values x(4000);
  REQUIRE(shifted.with_block(
      x, [&](const nestim_block& block) { return shifted.family.draw(block, random, x.data()); }));
  // Less its shift, it is the square of a normal deviate. The tolerance is four standard errors.
  const auto within_one = std::ranges::count_if(x, [](double value) { return value < 11; });
  CHECK(std::abs(within_one - 2731) < 118);
  CHECK(std::ranges::min(x) > 10);
}

}  // namespace
}  // namespace nestim::loaded
