#include <cmath>

#include <nestim/cli/check/integral.hpp>
#include <nestim/cli/check/kinds.hpp>
#include <nestim/cli/check/recovery.hpp>
#include <nestim/registry/search_path.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/support/error.hpp>

namespace nestim::check {
namespace {

constexpr std::size_t specimen_rows = 400;

struct Specimen {
  std::string name, model;
  Table data;
  Values truth;
};

// A bundled family that asks the most of an estimator: its shifted form has a pole.
Distribution family_with_pole(const Registry& registry) {
  for (const std::string& name : registry.names(NESTIM_KIND_DISTRIBUTION)) {
    Distribution family = registry.distribution(name);
    const Values small = typical_parameters(Family(&family.table()), 0.1);
    if (family.shifted() && family.contact(Side::lower, small.data()) == Contact::pole &&
        family.library().path.parent_path() == locate_bundled())
      return family;
  }
  throw Error("", "no bundled distribution is left to try it on", "Install nestim again.");
}

Specimen sample_of(const Distribution& distribution) {
  const Family family(&distribution.table());
  const Values truth = typical_parameters(family, 2.9);
  return {distribution.name, fmt::format("distribution = '{}'", distribution.name),
          Table().add("y", Integral(family, truth).quantiles(even_shares(specimen_rows))), truth};
}

// An estimator may object to any of these, but not to all.
std::vector<Specimen> specimens(const Registry& registry) {
  const Distribution family = family_with_pole(registry);
  const Specimen plain = sample_of(family);

  // The family serves as the prior of its own last parameter.
  Specimen shifted = sample_of(registry.distribution(std::string(shift_prefix) + family.name));
  const std::vector<std::string> names = Family(&family.table()).names();
  shifted.name += " with a prior";
  shifted.model += fmt::format("\n[parameters.{}.prior]\n{}", names.back(), plain.model);
  for (std::size_t k = 0; k < names.size(); ++k)
    shifted.model += fmt::format("\n{} = {}", names[k], plain.truth[k]);

  const Values x = even_shares(specimen_rows);
  Values y = draws(specimen_rows, 1);
  for (std::size_t row = 0; row < specimen_rows; ++row)
    y[row] = 2 * std::exp(0.7 * x[row]) + (y[row] - 0.5) / 10;
  return {
      plain,
      shifted,
      {"a regression", "formula = 'y ~ a*exp(b*x)'", Table().add("x", x).add("y", y), {2, 0.7}}};
}

// Beside the estimates, where the gradient is not zero.
void check_criterion(Solver& solver) {
  Criterion& criterion = solver.estimation().criterion();
  const Conclusion& fit = solver.conclusion();
  Ruler ruler;
  Values theta;
  for (std::size_t k = 0; k < criterion.size(); ++k) {
    const double slope = fit.space[k].slope_at(fit.at.theta[k]);
    ruler.variables.push_back(solver.estimation().model().name(k));
    ruler.units.push_back(std::abs(slope));
    theta.push_back(fit.at.theta[k] + 0.01 * slope);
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
  ruler.expect_close(columns(theta), differenced(columns, theta, ruler.units), 1e-6,
                     "beside the estimates");
}

}  // namespace

void check_estimator(const std::string& name, const Registry& registry, Checklist& list) {
  std::string objections;
  bool took_one = false;
  for (const Specimen& specimen : specimens(registry)) {
    list.turn_to(fmt::format("{} on {}", name, specimen.name));
    const auto visit = [&](std::size_t /*index*/, Fitter& fitter) {
      list.run("simulated parameters are recovered",
               [&] { expect_recovered(fitter.last(), specimen.truth, specimen.truth); });
      if (fitter.last().status == Status::refused) return;
      list.run("derivatives match differences", [&] { check_criterion(fitter.solver()); });
    };
    const std::string tables =
        fmt::format("{}\n[[strategy]]\nestimator = '{}'", specimen.model, name);
    try {
      const PreparedPlan accepted(plan_of(tables), *open_table(specimen.data), registry);
    } catch (const Error& objection) {
      objections += fmt::format("\n    {}: {}", specimen.name, objection.what());
      continue;
    }
    took_one = true;
    fit_model(tables, specimen.data, registry, visit);
  }
  expect(took_one, "it takes none of the models that it was offered{}", objections);
}

}  // namespace nestim::check
