// A support with two ends that are parameters, against the uniform's closed forms.
#include <algorithm>

#include "families.hpp"
#include "slow_search.hpp"

namespace nestim::test {
namespace {

struct UniformSample {
  explicit UniformSample(std::size_t count, double from = 3, std::uint64_t seed = 1) {
    RandomStream random(seed);
    x = generate(count, [&](auto) { return from + 4 * random.uniform(); });
    least = std::ranges::min(x);
    most = std::ranges::max(x);
  }
  Fit fit(const std::string& more = "") const { return fit_family("uniform", table_of(x), more); }
  double range() const { return most - least; }

  Column x;
  double least, most;
};

// An end lies more than this many widths beyond its extreme with a chance of 5%, if so many values
// are inside the width's other end.
double exact_reach(double values) { return std::pow(0.05, -1 / values) - 1; }

}  // namespace

TEST_CASE("the uniform's ends are the extremes, with exact intervals, at any offset") {
  for (const double from : {3.0, -2.0, 1e9, -1e9}) {
    for (const std::size_t count : {5, 30, 1000}) {
      CAPTURE(from);
      CAPTURE(count);
      const UniformSample sample(count, from);
      const auto n = static_cast<double>(count);
      const Fit fit = sample.fit();
      CHECK(fit.status == Status::at_bound);
      CHECK(fit["low"].estimate == sample.least);
      CHECK(fit["high"].estimate == sample.most);
      CHECK(fit.loglik == near(-n * std::log(sample.range())));
      CHECK(fit["low"].upper == sample.least);
      CHECK(fit["high"].lower == sample.most);
      CHECK(sample.least - fit["low"].lower == near(sample.range() * exact_reach(n - 1), 1e-3));
      CHECK(fit["high"].upper - sample.most == near(sample.range() * exact_reach(n - 1), 1e-3));
    }
  }
  CHECK(UniformSample(30).fit().message ==
        "low is at its limit, the least value. high is at its limit, the greatest value.");
}

TEST_CASE("with one end fixed, the other has its exact interval") {
  const UniformSample sample(30);
  const Fit from_zero = sample.fit("parameters.low.fixed = 0");
  CHECK(from_zero["high"].estimate == sample.most);
  CHECK(from_zero["high"].upper - sample.most == near(sample.most * exact_reach(30), 1e-3));
  const Fit to_eight = sample.fit("parameters.high.fixed = 8");
  CHECK(to_eight["low"].estimate == sample.least);
  CHECK(sample.least - to_eight["low"].lower == near((8 - sample.least) * exact_reach(30), 1e-3));
}

TEST_CASE("a bound on an end holds it off, cuts its interval, or refuses the values") {
  const UniformSample sample(30);
  const Fit wide = sample.fit("parameters.high.lower = 7.5\nparameters.low.upper = 2");
  CHECK(wide.status == Status::at_bound);
  CHECK(wide["low"].estimate == 2);
  CHECK(wide["high"].estimate == 7.5);
  CHECK(says(wide.message, "high is on its lower bound, 7.5."));

  const Fit cut = sample.fit("parameters.high.upper = 6.7\nparameters.low.lower = 3");
  CHECK(cut["high"].estimate == sample.most);
  CHECK(cut["high"].upper == 6.7);
  CHECK(cut["low"].lower == 3);

  const Fit refused = sample.fit("parameters.high.upper = 5");
  CHECK(refused.status == Status::refused);
  CHECK(says(refused.message, "not below 5, the upper bound of high"));
  CHECK(says(sample.fit("parameters.low.fixed = 5").message, "below 5, the fixed value of low"));
}

TEST_CASE("ends per level are the extremes of their own rows") {
  const UniformSample a(40);
  const UniformSample b(40, 1e6, 2);
  const Table table = table_of(generate(80, [&](auto i) {
                        return (i % 2 ? b : a).x[i / 2];
                      })).add("g", alternating(80));
  const Fit both =
      fit_family("uniform", table, "parameters.low.per = 'g'\nparameters.high.per = 'g'");
  CHECK(both["low[a]"].estimate == a.least);
  CHECK(both["high[a]"].estimate == near(a.most, 1e-15));
  CHECK(both["low[b]"].estimate == b.least);
  CHECK(both["high[b]"].estimate == b.most);
  // The cutoff is shared by the levels, so the chance of a miss is only near to 5%.
  const double miss = std::pow(1 + (both["high[b]"].upper - b.most) / b.range(), -39);
  CHECK(miss == near(0.05, 0.05));

  const Fit one = fit_family("uniform", table, "parameters.high.per = 'g'");
  CHECK(one["low"].estimate == a.least);
  CHECK(one["high[a]"].estimate == a.most);
  CHECK(one["high[b]"].estimate == b.most);
}

TEST_CASE("the bootstrap puts the interval of each end beyond its extreme") {
  const UniformSample sample(30, 1e9);
  const Fit fit = sample.fit("inference.intervals = 'bootstrap'\ninference.resamples = 2000");
  // A drawn extreme falls short by a Beta(1, 30) share. The tolerance is four standard errors.
  const double far = sample.range() * (1 - std::pow(0.025, 1.0 / 30));
  CHECK(sample.least - fit["low"].lower == near(far, 0.15));
  CHECK(fit["high"].upper - sample.most == near(far, 0.15));
  CHECK(fit["low"].upper < sample.least);
  CHECK(fit["high"].lower > sample.most);
}

TEST_CASE("censored values take the upper end off the greatest value") {
  const UniformSample sample(30);
  const Column event = generate(30, [&](auto i) { return sample.x[i] < 6 ? 1.0 : 0.0; });
  const auto events = static_cast<double>(std::ranges::count(event, 1.0));
  const Column x = generate(30, [&](auto i) { return std::min(sample.x[i], 6.0); });
  const Fit fit = fit_family("uniform", table_of(x).add("event", event),
                             "data.event = { column = 'event', observed = 1 }");
  CHECK(fit["low"].estimate == sample.least);
  CHECK(fit["high"].estimate == near(sample.least + (6 - sample.least) * 30 / events, 1e-6));
}

TEST_CASE("two ends with one slope are the narrowest band about the values") {
  const Column z = waves(40);
  const UniformSample noise(40);
  const Column x = generate(40, [&](auto i) { return noise.x[i] + 2 * z[i]; });
  const auto band = [&](const Column& slope) {
    const auto [least, most] =
        std::ranges::minmax(generate(40, [&](auto i) { return x[i] - slope[0] * z[i]; }));
    return -40 * std::log(most - least);
  };
  const Fit fit = fit_family("uniform", table_of(x).add("z", z),
                             "parameters.low.formula = 'a + b*z'\n"
                             "parameters.high.formula = 'c + b*z'");
  CHECK(fit.status == Status::at_bound);
  CHECK(fit.loglik == near(band(slow_maximum(band, {2})), 1e-6));
}

TEST_CASE("the errors of both ends add up in the range") {
  // The sample's range over the true one is Beta(n - 1, 2).
  const UniformSample sample(200);
  const Estimate width = sample.fit("inference.derived.width = 'high - low'")["width"];
  const double share = sample.range() / width.upper;
  CHECK(width.lower == near(sample.range()));
  CHECK(std::pow(share, 199) * (200 - 199 * share) == near(0.05, 0.02));
}

TEST_CASE("the bootstrap of an end that is a formula reaches outwards") {
  const UniformSample sample(60);
  const Column t = generate(60, [](auto row) { return static_cast<double>(row % 5) - 2; });
  const Fit fit = fit_family("uniform", table_of(sample.x).add("t", t),
                             "parameters.low.formula = 'a + b*t'\ninference = { intervals = "
                             "'bootstrap', resamples = 100 }");
  CHECK(fit["a"].lower < 3);
  CHECK(fit["a"].upper < fit["a"].estimate);
}

}  // namespace nestim::test
