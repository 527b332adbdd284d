#include <cmath>

#include <nestim/check/integral.hpp>
#include <nestim/check/kinds.hpp>
#include <nestim/job/fitter.hpp>
#include <nestim/support/error.hpp>

namespace nestim::check {
namespace {

struct Specimen {
  std::string name, model;
  Table data;
  Values truth;
};

// An estimator may object to any of these, but not to all.
std::vector<Specimen> specimens() {
  constexpr std::size_t rows = 400;
  Values lives = even_shares(rows);
  for (double& life : lives) life = 3 * std::pow(-std::log1p(-life), 1 / 1.8);
  Values x = even_shares(rows);
  Values y = draws(rows, 1);
  for (std::size_t row = 0; row < rows; ++row)
    y[row] = 2 * std::exp(0.7 * x[row]) + (y[row] - 0.5) / 10;
  Values delayed = lives;
  for (double& life : delayed) life += 5;
  const std::string prior = "{ distribution = 'lognormal', meanlog = 0.5, sdlog = 1 }";
  return {
      {"a Weibull", "distribution = 'weibull'", Table().add("y", lives), {3, 1.8}},
      {"a shifted Weibull with a prior",
       "distribution = 'shifted-weibull'\n[parameters]\nshape.prior = " + prior,
       Table().add("y", delayed),
       {5, 3, 1.8}},
      {"a regression", "formula = 'y ~ a*exp(b*x)'", Table().add("x", x).add("y", y), {2, 0.7}}};
}

// Beside the estimates, where the gradient is not zero.
void check_criterion(Landscape& landscape) {
  auto& point = landscape.point();
  Ruler ruler;
  Values theta(point.theta().begin(), point.theta().end());
  for (std::size_t k = 0; k < theta.size(); ++k) {
    ruler.variables.push_back(landscape.model().name(k));
    ruler.units.push_back(std::abs(point.slope(k)));
    theta[k] += 0.01 * point.slope(k);
  }
  const auto columns = [&](const Values& at) {
    for (std::size_t k = 0; k < at.size(); ++k) point.move_to_theta(k, at[k]);
    const Local* local = landscape.criteria().front().evaluate(point, with_hessian);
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
  for (const Specimen& specimen : specimens()) {
    list.turn_to(fmt::format("{} on {}", name, specimen.name));
    const auto visit = [&](std::size_t /*index*/, Fitter& fitter) {
      list.run("simulated parameters are recovered",
               [&] { expect_recovered(fitter.last(), specimen.truth, specimen.truth); });
      if (fitter.last().status == Status::refused) return;
      list.run("derivatives match differences",
               [&] { check_criterion(fitter.solver().landscape()); });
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
