// Ends of the support, their contact, starts and derivatives in x, as the registry serves them.
#include <cmath>

#include "loaded.hpp"

namespace nestim::loaded {
namespace {

using Kind = SupportEnd::Kind;

Contact contact_of(const char* name, Side side, const Values& parameters) {
  return registry().distribution(name).contact(side, parameters.data());
}

// The end and its first derivatives.
Values end_of(const char* name, Side side, const Values& parameters) {
  const Distribution family = registry().distribution(name);
  Values columns = room_for(family);
  REQUIRE(family.end_rows(side, *SharedBlock({0}, parameters), 1, columns.data()));
  Values row;
  for (std::size_t k = 0; k <= parameters.size(); ++k) row.push_back(columns[k * block_rows]);
  return row;
}

std::vector<Values> starts_of(const char* name, const nestim_sample& sample) {
  const Distribution family = registry().distribution(name);
  std::vector<Values> starts;
  for (Values next(family.parameters().size()); family.start(sample, starts.size(), next.data());)
    starts.push_back(next);
  return starts;
}

TEST_CASE("families with moving ends, or two locations, keep the contract") {
  check_contract(registry().distribution("uniform"), {-1, 3});
  check_contract(registry().distribution("two-normals"), {0, 1, 4, 2, 0.3});
  for (const double shape : {-0.3, 0.4}) {
    check_contract(registry().distribution("gev"), {1, 2, shape});
    check_contract(registry().distribution("gpd"), {2, shape});
    check_contract(registry().distribution("shifted-gpd"), {0.75, 2, shape});
  }
}

TEST_CASE("a positive family starts at zero, or at its shift") {
  CHECK(registry().distribution("normal").end(Side::lower).kind == Kind::none);
  const Distribution weibull = registry().distribution("weibull");
  CHECK(weibull.end(Side::lower).kind == Kind::constant);
  CHECK(weibull.end(Side::lower).value == 0);
  CHECK(weibull.end(Side::upper).value == infinity);
  CHECK_FALSE(weibull.end(Side::lower).is_mode);
  const SupportEnd shift = registry().distribution("shifted-exponential").end(Side::lower);
  CHECK(shift.kind == Kind::parameter);
  CHECK(shift.parameter == 0);
  CHECK(shift.is_mode);
}

TEST_CASE("the uniform's ends are its parameters, and nothing lies beyond them") {
  const Distribution flat = registry().distribution("uniform");
  for (const Side side : {Side::lower, Side::upper}) {
    CHECK(flat.end(side).kind == Kind::parameter);
    CHECK(flat.end(side).parameter == (side == Side::lower ? 0 : 1));
    CHECK(flat.end(side).is_mode);
    CHECK(flat.end(side).is_closed);
  }
  const Values x{-1, 0, 0.5, 1, 2};
  const double half = std::log(0.5);
  CHECK(logs(flat, NESTIM_LOG_PDF, x, {0, 1}) == Values{-infinity, 0, 0, 0, -infinity});
  CHECK(logs(flat, NESTIM_LOG_CDF, x, {0, 1}) == Values{-infinity, -infinity, half, 0, 0});
  CHECK(logs(flat, NESTIM_LOG_SF, x, {0, 1}) == Values{0, 0, half, -infinity, -infinity});

  Values columns = room_for(flat);
  REQUIRE(flat.rows(NESTIM_LOG_CDF, *SharedBlock({2}, {0, 1}), 2, columns.data()));
  for (std::size_t at = 0; at < columns.size(); at += block_rows) CHECK(columns[at] == 0);
  CHECK(flat.sum(*SharedBlock({0, 0.5, 1}, {0, 1}), 2, columns.data()));
  CHECK_FALSE(flat.sum(*SharedBlock({0.2, 0.5, 1.1}, {0, 1}), 2, columns.data()));
  CHECK_FALSE(flat.rows(NESTIM_LOG_CDF, *SharedBlock({0.5}, {1, 0}), 0, columns.data()));
  CHECK_FALSE(flat.quantiles(*SharedBlock({0.5}, {1, 0}), columns.data()));
}

TEST_CASE("an end that is a function has derivatives, and is infinite where it is absent") {
  CHECK(end_of("gev", Side::lower, {1, 2, 0.5}) == Values{-3, 1, -2, 8});
  CHECK(end_of("gev", Side::upper, {1, 2, 0.5}) == Values{infinity, 0, 0, 0});
  CHECK(end_of("gev", Side::lower, {1, 2, 0}) == Values{-infinity, 0, 0, 0});
  CHECK(end_of("shifted-gpd", Side::upper, {10, 2, -0.5}) == Values{14, 1, 2, 8});
  CHECK(end_of("shifted-gpd", Side::upper, {10, 2, 0.5}) == Values{infinity, 0, 0, 0});
  CHECK(logs(registry().distribution("shifted-gpd"), NESTIM_LOG_CDF, {9, 15}, {10, 2, -0.5}) ==
        Values{-infinity, 0});
}

TEST_CASE("the contact follows the parameters") {
  CHECK(contact_of("shifted-weibull", Side::lower, {5, 2, 0.9}) == Contact::pole);
  CHECK(contact_of("shifted-weibull", Side::lower, {5, 2, 1}) == Contact::finite);
  CHECK(contact_of("weibull", Side::lower, {0.5, 1.1}) == Contact::zero);
  CHECK(contact_of("exponential", Side::lower, {2}) == Contact::finite);
  CHECK(contact_of("lognormal", Side::lower, {0, 1}) == Contact::zero);
  CHECK(contact_of("uniform", Side::upper, {0, 1}) == Contact::finite);
  CHECK(contact_of("shifted-gpd", Side::upper, {5, 2, -1.5}) == Contact::pole);
  CHECK(contact_of("gev", Side::upper, {0, 1, -0.5}) == Contact::zero);
}

TEST_CASE("starts are counted until there are no more") {
  const Values x{1, 2, 3, 10};
  const double sd = std::sqrt(12.5);
  const nestim_sample sample{x.size(), x.data(), nullptr, 4, 1, 10, 4, sd, 1.018};
  CHECK(starts_of("normal", sample).size() == 1);
  CHECK(starts_of("two-normals", sample).size() == 4);

  const std::vector<Values> starts = starts_of("exgaussian", sample);
  const double sharp = 0.01 * sd / 4;
  const std::vector<Values> due{{1 - 3 * sharp, sharp, 3 + 3 * sharp},
                                {1 + 0.3 * sd, 0.15 * sd, 3 - 0.3 * sd}};
  REQUIRE(starts.size() == 3);
  for (std::size_t n = 0; n < due.size(); ++n)
    for (std::size_t k = 0; k < 3; ++k) CHECK(starts[1 + n][k] == doctest::Approx(due[n][k]));
}

TEST_CASE("a prior's derivatives need no location") {
  const Distribution gamma = registry().distribution("gamma");
  const Values parameters{2, 3};
  std::array<double, 3> terms{};
  REQUIRE(gamma.log_pdf_in_x(0.5, parameters.data(), terms));
  CHECK(terms[0] == doctest::Approx(std::log(0.25 / 16) - 0.25));
  CHECK(terms[1] == doctest::Approx(3.5));
  CHECK(terms[2] == doctest::Approx(-8));
  REQUIRE(gamma.log_pdf_in_x(-1, parameters.data(), terms));
  CHECK(terms[0] == -infinity);
}

}  // namespace
}  // namespace nestim::loaded
