#include <algorithm>
#include <cmath>

#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/study/resolved.hpp>
#include <nestim/support/error.hpp>

namespace nestim {

void throw_other_data(const Fits& fits) {
  throw Error(fits.source, "these are no longer the data that were fitted",
              "Fit them again, or fit a copy that stays as it is.");
}

Resolved::Resolved(const Rivals& rivals, const Fits& fits, std::size_t index, std::size_t threads)
    : job_(rivals.job(index % rivals.jobs())), solver_(*job_.problem, job_.strategy) {
  const Fit& fit = fits.fits[index];
  solver_.use_threads(threads);
  solver_.solve(rivals.owner(index % rivals.jobs()).sample(index / rivals.jobs(), storage_));
  if (std::isnan(fit.objective) || is_at(fit)) return;
  // A profile or a test may have led the fit on to a better optimum.
  if (solver_.diagnosis().status == Status::refused ||
      solver_.estimates().size() != fit.parameters.size())
    throw_other_data(fits);
  Vector theta;
  for (const Estimate& each : fit.parameters)
    theta.push_back(each.estimate - solver_.estimation().model().origin(theta.size()));
  centre_spreads(solver_.estimation().model(), theta.data());
  solver_.move_to(theta);
  if (!is_at(fit)) throw_other_data(fits);
}

// On another processor a search may end a little apart.
bool Resolved::is_at(const Fit& fit) {
  constexpr double of_value = 1e-6;
  constexpr double of_estimate = 1e-5;
  constexpr double of_std_error = 1e-2;
  const auto is_near = [](double found, const Estimate& known) {
    return !(std::abs(found - known.estimate) >
             std::fmax(of_estimate * std::abs(found), of_std_error * known.std_error));
  };
  if (!solver_.diagnosis().has_estimates) return false;
  const double value = solver_.diagnosis().value * solver_.estimation().criterion().scale();
  return !(std::abs(value - fit.objective) > of_value * (1 + std::abs(value))) &&
         std::ranges::equal(solver_.estimates(), fit.parameters, is_near);
}

}  // namespace nestim
