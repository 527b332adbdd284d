// The functions of combinations, against sums and products of their parts' values.
#include <algorithm>
#include <functional>
#include <thread>

#include "fit/families.hpp"

namespace nestim::test {
namespace {

// A distribution at one point. Every row has the same data.
struct Made {
  Made(const std::string& name, Column point, Column its_data = {})
      : family(test_families().distribution(name)),
        parameters(std::move(point)),
        data(std::move(its_data)) {}

  template <class Call>
  Column with_block(const Column& x, Call call) const {
    std::vector<const double*> pointers;
    pointers.reserve(parameters.size());
    for (const double& value : parameters) pointers.push_back(&value);
    const Column repeated(x.size(), data.empty() ? 0 : data[0]);
    const double* const column = repeated.data();
    Column out(std::max(x.size(), column_count(parameters.size(), 2) * block_rows), not_a_number);
    const nestim_block block{
        .rows = x.size(), .x = x.data(), .parameters = pointers.data(), .data = &column};
    REQUIRE(call(block, out.data()));
    return out;
  }
  // Of one row, at order 2.
  Column columns(std::uint32_t function, double x) const {
    const Column all = with_block({x}, [&](const nestim_block& block, double* out) {
      return family.rows(function, block, 2, out);
    });
    return generate(all.size() / block_rows, [&](auto column) { return all[column * block_rows]; });
  }
  double pdf(double x) const { return std::exp(columns(NESTIM_LOG_PDF, x)[0]); }
  double cdf(double x) const { return std::exp(columns(NESTIM_LOG_CDF, x)[0]); }
  double sf(double x) const { return std::exp(columns(NESTIM_LOG_SF, x)[0]); }

  Distribution family;
  Column parameters, data;
};

struct Example {
  Made made;
  Column x;
};

std::vector<Example> examples() {
  return {
      {{"mixture(normal, normal, normal)", {0, 1, 3, 2, -2, 0.5, 0.3, 0.2}}, {-9, -2, 0.5, 4, 15}},
      {{"mixture(normal, shifted-weibull)", {0, 1, 1, 2, 3, 0.4}}, {-1, 0.5, 2, 6}},
      {{"shifted-mixture(weibull, gamma)", {1, 2, 3, 1.5, 2, 0.4}}, {1.01, 2, 9}},
      {{"minimum(weibull, gamma, exponential)", {5, 3, 2, 2.5, 20}}, {0.001, 1, 4, 12}},
      {{"minimum(mixture(weibull, exponential), weibull)", {2, 3, 9, 0.4, 6, 5}}, {0.01, 2, 8}},
      {{"minimum(poisson, binomial)", {4, 0.3}, {12}}, {0, 2, 7}},
      {{"zero-inflated(mixture(poisson, poisson))", {1, 6, 0.4, 0.2}}, {0, 1, 9, 25}},
      {{"zero-inflated(gamma)", {2, 0.7, 0.3}}, {0, 0.1, 5}},
      {{"mixture(wiener, uniform)", {1, 1.5, 0.4, 0.2, 0, 3, 0.1}, {1}}, {0.1, 0.5, 2}}};
}

void check_by_differences(const Made& made, std::uint32_t function, double x) {
  constexpr double step = 1e-6;
  const std::size_t count = made.parameters.size();
  const Column at = made.columns(function, x);
  for (std::size_t i = 0; i < count; ++i) {
    const auto moved = [&](double way) {
      Made other = made;
      other.parameters[i] += way;
      return other.columns(function, x);
    };
    const Column above = moved(step);
    const Column below = moved(-step);
    const auto check = [&](std::size_t of, std::size_t column) {
      const double slope = (above[of] - below[of]) / (2 * step);
      CHECK(std::abs(at[column] - slope) <=
            1e-6 * (std::abs(slope) + std::abs(at[of]) + std::abs(at[0])));
    };
    check(0, 1 + i);
    for (std::size_t j = 0; j <= i; ++j) check(1 + j, second_column(count, i, j));
  }
}

}  // namespace

TEST_CASE("each combinator has the density and tails of its definition") {
  const Made a("weibull", {2, 3});
  const Made b("gamma", {1.5, 2});
  const Made mixed("mixture(weibull, gamma)", {2, 3, 1.5, 2, 0.4});
  const Made least("minimum(weibull, gamma)", {2, 3, 1.5, 2});
  const Made inflated("zero-inflated(gamma)", {1.5, 2, 0.3});
  for (const double x : {1e-9, 0.7, 3.0, 12.0}) {
    CHECK(mixed.pdf(x) == near(0.6 * a.pdf(x) + 0.4 * b.pdf(x), 1e-12));
    CHECK(mixed.cdf(x) == near(0.6 * a.cdf(x) + 0.4 * b.cdf(x), 1e-12));
    CHECK(mixed.sf(x) == near(0.6 * a.sf(x) + 0.4 * b.sf(x), 1e-12));
    CHECK(least.pdf(x) == near(a.pdf(x) * b.sf(x) + b.pdf(x) * a.sf(x), 1e-12));
    CHECK(least.cdf(x) == near(a.cdf(x) + b.cdf(x) - a.cdf(x) * b.cdf(x), 1e-12));
    CHECK(least.sf(x) == near(a.sf(x) * b.sf(x), 1e-12));
    CHECK(inflated.pdf(x) == near(0.7 * b.pdf(x), 1e-12));
    CHECK(inflated.cdf(x) == near(0.3 + 0.7 * b.cdf(x), 1e-12));
  }
  CHECK(inflated.pdf(0) == near(0.3, 1e-14));
  CHECK(inflated.sf(-1) == 1);
  CHECK(mixed.pdf(-1) == 0);
  // A tail that is nearly 1 keeps the digits of the other.
  CHECK(mixed.columns(NESTIM_LOG_SF, 1e-9)[0] == near(-mixed.cdf(1e-9), 1e-12));
  CHECK(least.columns(NESTIM_LOG_CDF, 12)[0] == near(-least.sf(12), 1e-12));

  const Made count("minimum(poisson, poisson)", {3, 5});
  for (const double x : {0, 1, 6})
    CHECK(count.pdf(x) == near(count.sf(x - 1) - count.sf(x), 1e-11));
  CHECK(Made("zero-inflated(poisson)", {2, 0.25}).pdf(0) == near(0.25 + 0.75 * std::exp(-2)));
  // A part without a choice guesses it.
  CHECK(Made("mixture(wiener, uniform)", {1, 1.5, 0.4, 0.2, 0, 4, 0.1}, {1}).pdf(0.1) ==
        near(0.1 / 4 / 2));
}

TEST_CASE("derivatives agree with differences, and sums with rows") {
  for (const Example& example : examples()) {
    const Made& made = example.made;
    CAPTURE(made.family.name);
    for (const std::uint32_t function : {NESTIM_LOG_PDF, NESTIM_LOG_CDF, NESTIM_LOG_SF})
      for (const double x : example.x) check_by_differences(made, function, x);

    // More than a block, and no whole number of packs.
    const std::size_t rounds = 67;
    const Column many =
        generate(rounds * example.x.size(), [&](auto row) { return example.x[row / rounds]; });
    const Column weights =
        generate(many.size(), [&](auto row) { return row % rounds == 0 ? 3.0 : 1; });
    const Column totals = made.with_block(many, [&](nestim_block block, double* out) {
      block.weights = weights.data();
      return made.family.sum(block, 2, out);
    });
    Column due(column_count(made.parameters.size(), 2));
    for (const double x : example.x)
      std::ranges::transform(made.columns(NESTIM_LOG_PDF, x), due, due.begin(),
                             [&](double term, double sum) { return sum + (rounds + 2) * term; });
    for (std::size_t column = 0; column < due.size(); ++column)
      CHECK(totals[column] == doctest::Approx(due[column]).epsilon(1e-10));
  }
}

TEST_CASE("derivatives in x agree with differences") {
  constexpr double step = 1e-4;
  for (const Made& made : {Made("mixture(normal, gamma)", {0, 1, 2, 3, 0.4}),
                           Made("minimum(weibull, gamma)", {5, 3, 2, 2.5})}) {
    const auto at = [&](double x) { return made.columns(NESTIM_LOG_PDF, x)[0]; };
    std::array<double, 3> found{};
    REQUIRE(made.family.log_pdf_in_x(2, made.parameters.data(), found));
    CHECK(found[0] == near(at(2), 1e-13));
    CHECK(found[1] == near((at(2 + step) - at(2 - step)) / (2 * step), 1e-6));
    CHECK(found[2] == near((at(2 + step) + at(2 - step) - 2 * at(2)) / (step * step), 1e-5));
  }
}

TEST_CASE("draws follow the cdf") {
  RandomStream stream(3);
  const nestim_random random{sizeof(nestim_random), &stream,
                             [](void* context, double* values, std::size_t count) {
                               static_cast<RandomStream*>(context)->fill({values, count});
                             }};
  for (const Example& example : examples()) {
    const Made& made = example.made;
    if (made.family.choice_count() > 0) continue;
    CAPTURE(made.family.name);
    Column values(4001);
    const Column drawn = made.with_block(values, [&](const nestim_block& block, double* out) {
      return made.family.draw(block, random, out);
    });
    std::copy_n(drawn.begin(), values.size(), values.begin());
    for (const double x : example.x) {
      const auto below = std::ranges::count_if(values, [=](double value) { return value <= x; });
      CHECK(std::abs(static_cast<double>(below) / 4001 - made.cdf(x)) < 0.03);  // four errors
    }
  }
}

TEST_CASE("the support comes from the parts") {
  using Kind = SupportEnd::Kind;
  const auto lower = [](const char* name) {
    return test_families().distribution(name).end(Side::lower);
  };
  CHECK(lower("mixture(normal, gamma)").kind == Kind::none);
  CHECK(lower("mixture(weibull, gamma)").kind == Kind::constant);
  CHECK(lower("shifted-mixture(exponential, exponential)").is_mode);
  CHECK_FALSE(lower("shifted-mixture(exponential, gamma)").is_mode);
  CHECK(lower("zero-inflated(gamma)").is_atom);
  CHECK_FALSE(lower("zero-inflated(poisson)").is_atom);
  CHECK(test_families().distribution("minimum(gamma, uniform)").end(Side::upper).parameter == 3);

  const Made made("mixture(shifted-exponential, uniform)", {2, 1, -1, 5, 0.5});
  const Column end = made.with_block({0}, [&](const nestim_block& block, double* out) {
    return made.family.end_rows(Side::lower, block, 2, out);
  });
  CHECK(end[0] == -1);
  CHECK(end[1 * block_rows] == 0);
  CHECK(end[3 * block_rows] == 1);
}

TEST_CASE("an exchange leaves the distribution as it is, on any thread") {
  const Made made("mixture(mixture(normal, normal), normal, normal)",
                  {0, 1, 2, 3, 0.3, 5, 2, -3, 1, 0.2, 0.1});
  REQUIRE(made.family.exchange_count() == 2);
  const double due = made.pdf(1);
  std::array<double, 2> found{};
  {
    std::vector<std::jthread> threads;
    for (const std::size_t index : {0, 1})
      threads.emplace_back([&, index] {
        Made other = made;
        other.family.exchange(index, other.parameters.data());
        for (int round = 0; round < 100 && other.parameters != made.parameters; ++round)
          found[index] += other.pdf(1) / 100;
      });
  }
  for (const double value : found) CHECK(value == near(due, 1e-12));
}

}  // namespace nestim::test
