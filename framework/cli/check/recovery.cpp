#include <cmath>

#include <nestim/cli/check/recovery.hpp>
#include <nestim/plan/read.hpp>

namespace nestim::check {

Plan plan_of(const std::string& tables) {
  return parse_plan("data.response = 'y'\ninference.intervals = 'wald'\n[model]\n" + tables);
}

Fit fit_model(const std::string& tables, Table data, const Registry& registry,
              const FitVisitor& visit) {
  return fit(plan_of(tables), std::move(data), {registry, 1}, visit).fits.at(0);
}

void expect_recovered(const Fit& fit, const Values& truth, const Values& units) {
  expect(is_optimum(fit.status), "the fit is {}. {}", name_of(fit.status), fit.message);
  for (std::size_t k = 0; k < truth.size(); ++k) {
    const Estimate& found = fit.parameters[k];
    expect(std::abs(found.estimate - truth[k]) <
               std::fmax(0.05 * std::abs(units[k]), 2 * found.std_error),
           "{} is estimated as {:g}, and the truth is {:g}", found.name, found.estimate, truth[k]);
  }
}

}  // namespace nestim::check
