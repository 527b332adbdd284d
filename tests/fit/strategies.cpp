#include <fmt/format.h>

#include "weibull_reference.hpp"

namespace nestim::test {
namespace {

std::string plan_with(const std::string& strategy,
                      const std::string& shape = "lower = 1.1, upper = 6") {
  return fmt::format(
      "{}parameters = {{ shift = {{ lower = 0, start = 270 }}, scale = {{ lower = 1, upper = 1000 "
      "}}, "
      "shape = {{ {} }} }}\ninference.intervals = 'none'\nstrategy = [{{ name = 's', {} }}]",
      shifted_weibull, shape, strategy);
}

std::string nested(const char* outer, const char* middle, const char* inner) {
  return fmt::format(
      "levels = [{{ parameters = ['shift'], minimizer = '{}' }}, {{ parameters = ['shape'], "
      "minimizer = '{}' }}, "
      "{{ parameters = ['scale'], minimizer = '{}' }}]",
      outer, middle, inner);
}

}  // namespace

TEST_CASE("flat and nested strategies reach the same maximum") {
  const Column x = weibull_sample(60, 2.2, 4);
  const WeibullFit expected = *weibull_by_dense_profile(x);
  for (const std::string& strategy : std::vector<std::string>{
           "minimizer = 'newton'", "minimizer = 'gradient-descent'",
           "minimizer = 'nlopt:LN_NELDERMEAD'", "minimizer = 'nlopt:LN_BOBYQA'",
           "minimizer = 'nlopt:ld_lbfgs'", nested("brent", "brent", "brent"),
           nested("newton", "newton", "newton"),
           nested("gradient-descent", "gradient-descent", "gradient-descent"),
           nested("brent", "newton", "closed-form"), nested("newton", "brent", "closed-form"),
           nested("nlopt:LD_SLSQP", "nlopt:LN_SBPLX", "nlopt:LD_LBFGS"),
           "levels = [{ parameters = ['shape', 'scale'] }, { parameters = ['shift'] }]"}) {
    CAPTURE(strategy);
    const Fit fit = fit_one(plan_with(strategy), table_of(x));
    CHECK(fit.status == Status::converged);
    CHECK(std::abs(fit.loglik - expected.loglik) < 1e-6);
  }
}

TEST_CASE("every minimizer ends, and is called converged only at the maximum") {
  const Column x = weibull_sample(40, 2.2, 4);
  const WeibullFit expected = *weibull_by_dense_profile(x);
  int converged = 0;
  for (const std::string& name : Registry().names(NESTIM_KIND_MINIMIZER)) {
    if (!name.starts_with("nlopt:")) continue;
    CAPTURE(name);
    const Fit fit = fit_one(
        plan_with(fmt::format("minimizer = {{ name = '{}', max_evaluations = 3000 }}", name)),
        table_of(x));
    CHECK(fit.evaluations <= 3000);
    if (fit.status != Status::converged) continue;
    CHECK(std::abs(fit.loglik - expected.loglik) < 2e-6);
    ++converged;
  }
  CHECK(converged >= 15);
}

TEST_CASE("nothing rescues a minimizer that the plan names") {
  const Column x = weibull_sample(60, 2.2, 4);
  const Fit fit = fit_one(
      plan_with("minimizer = { name = 'nlopt:LN_NELDERMEAD', max_evaluations = 6 }"), table_of(x));
  CHECK(fit.status == Status::not_converged);
  CHECK(fit.evaluations == 6);
  CHECK(fit.loglik < weibull_by_dense_profile(x)->loglik - 0.01);
  CHECK(says(fit.message, "evaluations"));
  CHECK(std::isnan(fit["shape"].std_error));
}

TEST_CASE("a run into the pole is not converged if a maximum exists, and unbounded if none does") {
  const auto from_beside_the_pole = [](const Column& x) {
    return fit_one(fmt::format("{}parameters = {{ shift.start = {}, shape.start = 0.5 }}\n"
                               "strategy = [{{ name = 's', minimizer = 'newton' }}]",
                               shifted_weibull, std::ranges::min(x) - 1e-9),
                   table_of(x));
  };
  const Fit missed = from_beside_the_pole(weibull_sample_where(true, 12, 1.5));
  CHECK(missed.status == Status::not_converged);
  CHECK(says(missed.message, "pole"));

  const Column x = weibull_sample_where(false, 12, 1);
  const Fit none = from_beside_the_pole(x);
  CHECK(none.status == Status::unbounded);
  CHECK(none["shape"].estimate ==
        near(fit_one(shifted_weibull, table_of(x))["shape"].estimate, 1e-5));
}

TEST_CASE("a start beside the pole does not mislead the default search") {
  const Column x = weibull_sample_where(true, 12, 1.5);
  const Fit fit = fit_one(fmt::format("{}parameters = {{ shift.start = {}, shape.start = 0.5 }}",
                                      shifted_weibull, std::ranges::min(x) - 1e-9),
                          table_of(x));
  CHECK(fit.status == Status::converged);
  CHECK(fit.loglik == near(weibull_by_dense_profile(x)->loglik, 1e-9));
}

TEST_CASE("a mixed strategy solves the inner criterion at the outer one's best shift") {
  const Column x = weibull_sample(50, 2, 9);
  const auto spacings = [&](double shift) {
    const WeibullFit inner = weibull_given_shift(x, shift);
    Column sorted = x;
    std::ranges::sort(sorted);
    double above = 1;
    double sum = 0;
    for (const double value : sorted) {
      const double survival = std::exp(-std::pow((value - shift) / inner.scale, inner.shape));
      sum += std::log(above - survival);
      above = survival;
    }
    return sum + std::log(above);
  };
  for (const char* minimizer :
       {"", ", minimizer = 'brent'", ", minimizer = 'newton'", ", minimizer = 'nlopt:LD_LBFGS'"}) {
    CAPTURE(minimizer);
    const Fit fit = fit_one(
        plan_with(fmt::format("levels = [{{ parameters = ['shift'], estimator = 'mps'{} }}, "
                              "{{ parameters = ['scale', 'shape'] }}]",
                              minimizer)),
        table_of(x));
    const double shift = fit["shift"].estimate;
    CHECK(fit.status == Status::converged);
    CHECK(fit["shape"].estimate == near(weibull_given_shift(x, shift).shape, 1e-6));
    CHECK(fit.objective == near(-spacings(shift), 1e-9));
    CHECK(spacings(shift) > spacings(shift - 0.03));
    CHECK(spacings(shift) > spacings(shift + 0.03));
  }
}

TEST_CASE("starts in quite other units do not mislead the default search") {
  const Column x = weibull_sample(40, 2, 3, 0, 1e18);
  const Fit fit =
      fit_one("model.distribution = 'weibull'\nparameters = { scale.start = 1, shape.start = 50 }",
              table_of(x));
  CHECK(fit.status == Status::converged);
  CHECK(fit["shape"].estimate == near(weibull_given_shift(x, 0).shape));
}

TEST_CASE("closed forms alone fit a normal") {
  const Fit fit = fit_one(
      "model.distribution = 'normal'\nstrategy = [{ name = 's', minimizer = 'closed-form' }]\n"
      "parameters = { mean.start = 50, sd.start = 0.1 }",
      table_of({1, 2, 6}));
  CHECK(fit.status == Status::converged);
  CHECK(fit["mean"].estimate == near(3));
  CHECK(fit["sd"].estimate == near(std::sqrt(14.0 / 3)));
}

}  // namespace nestim::test
