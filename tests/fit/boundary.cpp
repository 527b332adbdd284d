// The ends of a support, and the words for what happens at them.
#include "differences.hpp"
#include "families.hpp"

namespace nestim::test {
namespace {

const Column few_values{104, 101, 109, 102.5, 107, 101, 103, 108};

struct BoundModel {
  explicit BoundModel(const std::string& family, const std::string& more = "")
      : bench(plan_for(family, more),
              table_of(few_values)
                  .add("z", waves(8))
                  .add("g", alternating(8))
                  .add("event", Column{1, 0, 0, 1, 1, 0, 1, 1}),
              test_families()) {}

  double limit(std::string_view name) const {
    return boundary.limit(index_of(model, name)) + model.origin(index_of(model, name));
  }
  double least_gap(const Vector& theta) {
    return boundary.least_gap(model.density(), theta.data());
  }

  // `ends` gives the lower and the upper end that move, for each row.
  void check_barrier(const Vector& theta, const std::function<Interval(std::size_t)>& ends) {
    const auto barrier = [&](const double* at, nestim_evaluation& total) {
      return boundary.add_barrier(model.density(), at, 0.7, total);
    };
    double sum = 0;
    for (std::size_t row = 0; row < few_values.size(); ++row)
      sum += std::pow(0.7 / (few_values[row] - ends(row).lower), 2) +
             std::pow(0.7 / (ends(row).upper - few_values[row]), 2);
    CHECK(evaluated(barrier, theta, theta.size()).value == doctest::Approx(sum).epsilon(1e-12));
    check_against_differences(barrier, theta);
  }

  std::string words(Status status, Finding::Kind kind, std::string_view name,
                    double value = 0) const {
    return explain(
        {.status = status, .findings = {{kind, index_of(model, name), value}}, .value = 0}, model);
  }

  Bench bench;
  Model& model = bench.estimation().model();
  const Boundary& boundary = model.boundary();
};

}  // namespace

TEST_CASE("a pivot's limit is the nearest value of its own rows, and its gap is positive inside") {
  const BoundModel plain("uniform");
  CHECK(plain.limit("low") == 101);
  CHECK(plain.limit("high") == 109);
  const Vector theta = theta_of(plain.model, {{"low", 100}, {"high", 108.5}});
  CHECK(plain.boundary.gap(0, theta[0]) == 1);
  CHECK(plain.boundary.gap(1, theta[1]) == -0.5);
  CHECK(plain.boundary.units_at_limit(0) == 2);
  CHECK(plain.boundary.units_at_limit(1) == 1);
  CHECK(plain.boundary.gap_to_next(0) == 1.5);
  CHECK(plain.boundary.gap_to_next(1) == 1);

  const BoundModel split("uniform", "parameters.low.per = 'g'\nparameters.high.per = 'g'");
  CHECK(split.limit("low[a]") == 103);
  CHECK(split.limit("high[a]") == 109);
  CHECK(split.limit("low[b]") == 101);
  CHECK(split.limit("high[b]") == 108);
}

TEST_CASE("a right-censored value limits only the upper end, and is a breakpoint of the lower") {
  const BoundModel censored("uniform", "data.event = { column = 'event', observed = 1 }");
  CHECK(censored.limit("low") == 102.5);
  CHECK(censored.limit("high") == 109);
  CHECK(censored.boundary.units_at_limit(1) == 0);
  CHECK(censored.boundary.breakpoints(0) == Column{101 - censored.model.origin(0)});
}

TEST_CASE("the threshold of a pole comes from the family") {
  const BoundModel weibull("shifted-weibull");
  CHECK(weibull.boundary.pole_threshold(index_of(weibull.model, "shape")) == 1);
  CHECK(weibull.boundary.pole_threshold(index_of(weibull.model, "scale")) == -infinity);
}

TEST_CASE("the barrier and the least gap are right at ends that are parameters or formulas") {
  BoundModel plain("uniform");
  plain.check_barrier(theta_of(plain.model, {{"low", 100}, {"high", 109.5}}), [](std::size_t) {
    return Interval{100, 109.5};
  });

  BoundModel sloping("uniform", "parameters.high.formula = 'a + exp(b*z)'");
  const Vector theta = theta_of(sloping.model, {{"low", 100.5}, {"a", 108}, {"b", 1}});
  const Column z = waves(8);
  sloping.check_barrier(theta, [&](auto row) { return Interval{100.5, 108 + std::exp(z[row])}; });
  CHECK(sloping.least_gap(theta) == near(108 + std::exp(z[4]) - few_values[4]));
}

TEST_CASE("and at an end that is a function, on whichever side it lies") {
  BoundModel gev("gev");
  const auto at_shape = [&](double shape) {
    return theta_of(gev.model, {{"location", 104}, {"scale", 3}, {"shape", shape}});
  };
  gev.check_barrier(at_shape(0.6), [](std::size_t) { return Interval{99, infinity}; });
  gev.check_barrier(at_shape(-0.5), [](std::size_t) { return Interval{-infinity, 110}; });
  CHECK(gev.least_gap(at_shape(0.6)) == near(2));
  CHECK(gev.least_gap(at_shape(-0.5)) == near(1));
  CHECK(gev.least_gap(at_shape(-1)) == near(-2));
  CHECK(gev.least_gap(at_shape(0)) == infinity);

  BoundModel gpd("shifted-gpd");
  const Vector theta = theta_of(gpd.model, {{"shift", 100}, {"scale", 6}, {"shape", -0.5}});
  gpd.check_barrier(theta, [](std::size_t) { return Interval{100, 112}; });
  CHECK(gpd.least_gap(theta) == near(3));
}

TEST_CASE("a diagnosis names the end, and the value that it meets") {
  using enum Finding::Kind;
  BoundModel uniform("uniform");
  CHECK(uniform.words(Status::at_bound, at_edge, "high") ==
        "high is at its limit, the greatest value.");
  CHECK(says(uniform.words(Status::unbounded, pole, "high"), "as high nears the greatest value."));
  CHECK_FALSE(says(uniform.words(Status::unbounded, pole, "low"), "pml"));
  CHECK(says(uniform.words(Status::not_converged, pole, "high"), "high meets the greatest value"));

  BoundModel weibull("shifted-weibull");
  CHECK(says(weibull.words(Status::unbounded, pole, "shift"), "Values tie there"));
  CHECK(says(weibull.words(Status::unbounded, meets_rows, "shift"),
             "as the shift nears a value. A lower bound of 1 on shape removes this pole."));
  CHECK(says(weibull.words(Status::unbounded, runs_away, "shift", -infinity), "gumbel-min"));
  CHECK(says(BoundModel("gev").words(Status::unbounded, recedes, "shape"),
             "the end of the support recedes"));
}

}  // namespace nestim::test
