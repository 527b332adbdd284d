#include <cmath>

#include <nestim/cli/check/instances.hpp>
#include <nestim/cli/check/kinds.hpp>
#include <nestim/cli/check/recovery.hpp>
#include <nestim/cli/check/trials.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/support/error.hpp>

namespace nestim::check {
namespace {

constexpr std::size_t exercise_rows = 400;

struct Exercise {
  std::string name, model;
  Table data;
  Values truth;
};

Exercise sample_of(const Distribution& distribution) {
  const Family family(&distribution.table());
  Values truth = ordinary_point(family);
  truth.back() *= 2;  // with so large a shape, the estimate of a shift is regular
  return {distribution.name, fmt::format("distribution = '{}'", distribution.name),
          Table().add("y", family.quantiles(even_shares(exercise_rows), uniform(truth))), truth};
}

// An estimator may object to any of these, but not to all.
std::vector<Exercise> exercises(const Registry& registry) {
  const Distribution family = family_with_pole(registry);
  const Exercise plain = sample_of(family);

  // The family serves as the prior of its own last parameter.
  Exercise shifted = sample_of(registry.distribution(std::string(shift_prefix) + family.name));
  const std::vector<std::string> names = Family(&family.table()).ruler(plain.truth).variables;
  shifted.name += " with a prior";
  shifted.model += fmt::format("\n[parameters.{}.prior]\n{}", names.back(), plain.model);
  for (std::size_t k = 0; k < names.size(); ++k)
    shifted.model += fmt::format("\n{} = {}", names[k], plain.truth[k]);

  const Values x = even_shares(exercise_rows);
  Values y = draws(exercise_rows, 1);
  for (std::size_t row = 0; row < exercise_rows; ++row)
    y[row] = 2 * std::exp(0.7 * x[row]) + (y[row] - 0.5) / 10;
  return {
      plain,
      shifted,
      {"a regression", "formula = 'y ~ a*exp(b*x)'", Table().add("x", x).add("y", y), {2, 0.7}}};
}

// Near the truth, by its own size or by the standard errors.
void check_recovery(const Fit& fit, const Values& truth) {
  const std::string verdict = fmt::format("the fit is {}. {}", name_of(fit.status), fit.message);
  expect(is_optimum(fit.status) || fit.status == Status::not_converged, "{}", verdict);
  for (std::size_t k = 0; k < truth.size(); ++k) {
    const Estimate& found = fit.parameters[k];
    expect(std::abs(found.estimate - truth[k]) <
               std::fmax(0.05 * std::abs(truth[k]), 2 * found.std_error),
           "{} is estimated as {:g}, and the truth is {:g}; {}", found.name, found.estimate,
           truth[k], verdict);
  }
  if (!is_optimum(fit.status))
    throw Advice(verdict +
                 " No minimum on a kink is certified: round it off, as sqrt(r*r + small) does "
                 "abs(r)");
}

// Beside the estimates, where the gradient is not zero.
void check_criterion(Solver& solver) {
  Criterion& criterion = solver.estimation().criterion();
  const Conclusion& fit = solver.conclusion();
  const Quadratic* best = criterion.evaluate(fit.at.theta, with_hessian);
  expect(best != nullptr, "the criterion is not finite at the estimates");
  // About that of an estimator which takes differences itself, and so blurs a jump in curvature.
  Ruler ruler{.step = 2e-3};
  Values theta;
  for (std::size_t k = 0; k < criterion.size(); ++k) {
    const double slope = fit.space[k].slope_at(fit.at.theta[k]);
    ruler.variables.push_back(solver.estimation().model().name(k));
    // No more than changes each row's term by about 1.
    const double unit =
        std::fmin(std::abs(slope), std::sqrt(criterion.terms() / best->curvature(k)));
    ruler.units.push_back(unit);
    theta.push_back(fit.at.theta[k] + 0.05 * unit);
  }
  const auto columns = [&](const Values& at) {
    const Quadratic* local = criterion.evaluate({at.begin(), at.end()}, with_hessian);
    expect(local != nullptr, "the criterion is not finite beside the estimates");
    Values row{local->value};
    row.insert(row.end(), local->gradient.begin(), local->gradient.end());
    for (std::size_t i = 0; i < at.size(); ++i)
      for (std::size_t j = 0; j <= i; ++j) row.push_back(local->hessian[i * at.size() + j]);
    return row;
  };
  if (!ruler.expect_derivatives(columns, theta, 1e-6, "beside the estimates"))
    throw Skipped("it is too rough for differences");
}

}  // namespace

void check_estimator(const std::string& name, const Registry& registry, Checklist& list) {
  std::string objections;
  bool took_one = false;
  for (const Exercise& exercise : exercises(registry)) {
    list.turn_to(fmt::format("{} on {}", name, exercise.name));
    const auto visit = [&](std::size_t /*index*/, Fitter& fitter) {
      list.run("simulated parameters are recovered",
               [&] { check_recovery(fitter.last(), exercise.truth); });
      if (fitter.last().status == Status::refused) return;
      list.run("derivatives match differences", [&] { check_criterion(fitter.solver()); });
    };
    const std::string tables =
        fmt::format("{}\n[[strategy]]\nestimator = '{}'", exercise.model, name);
    try {
      const PreparedPlan accepted(plan_of(tables), *open_table(exercise.data), registry);
    } catch (const Error& objection) {
      objections += fmt::format("\n    {}: {}", exercise.name, objection.what());
      continue;
    }
    took_one = true;
    fit_model(tables, exercise.data, registry, visit);
  }
  expect(took_one, "it takes none of the models that it was offered{}", objections);
}

}  // namespace nestim::check
