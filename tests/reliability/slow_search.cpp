#include "slow_search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>
#include <nlopt.h>

#include <nestim/job/fitter.hpp>
#include <nestim/model/guess.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/problem/dataset.hpp>
#include <nestim/support/random.hpp>

namespace nestim::reliability {
namespace {

using Vector = std::vector<double>;
using Function = std::function<double(const double*)>;

// A difference of log-likelihood that the slow search can be trusted to.
constexpr double resolution = 1e-4;

double nelder_mead(Function function, Vector& x) {
  nlopt_opt search =
      nlopt_create(nlopt_algorithm_from_string("LN_NELDERMEAD"), static_cast<unsigned>(x.size()));
  nlopt_set_min_objective(
      search,
      [](unsigned, const double* at, double*, void* context) {
        return (*static_cast<Function*>(context))(at);
      },
      &function);
  nlopt_set_ftol_abs(search, 1e-7);
  nlopt_set_maxeval(search, 1000);
  double value = infinity;
  for (const double step : {0.1, 0.01}) {
    nlopt_set_initial_step1(search, step);
    nlopt_optimize(search, x.data(), &value);
  }
  nlopt_destroy(search);
  return value;
}

class SlowSearch {
 public:
  explicit SlowSearch(Model& model)
      : model_(model), spread_(spread_of(model.observations().summary())) {}

  // Minus the log-likelihood at the best interior optimum; infinity if it finds none.
  double best_optimum() { return model_.problem().has_shift() ? by_profile() : by_restarts(); }

 private:
  // x is the distance from a guess: in logarithms, or in standard deviations for a location.
  double value_at(const Guess& guess, std::size_t first, const double* x) {
    Guess theta = guess;
    for (std::size_t k = first; k < model_.size(); ++k) {
      const Parameter& parameter = model_.parameter(k);
      const double step = x[k - first];
      theta[k] = parameter.domain.lower == 0
                     ? guess[k] * std::exp(step)
                     : guess[k] + step * (parameter.role == NESTIM_LOCATION ? spread_ : 1);
    }
    nestim_evaluation total{.size = sizeof total};
    return model_.add_likelihood(theta.data(), total) ? total.value : 1e300;
  }

  Guess guess_at(double shift) const {
    return guess_parameters(model_.problem().distribution, model_.observations().summary(), shift);
  }

  double by_profile() {
    Vector profile;
    std::vector<bool> has_run_off;
    Vector x(model_.size() - 1);
    for (int step = 0; step < 100; ++step) {
      const Guess guess = guess_at(-100 * spread_ * std::exp(-0.25 * step));
      const Function function = [&](const double* at) { return value_at(guess, 1, at); };
      if (Vector zero(x.size()); function(zero.data()) < function(x.data())) x = zero;
      profile.push_back(nelder_mead(function, x));
      has_run_off.push_back(
          std::ranges::any_of(x, [](double move) { return std::abs(move) > 10; }));
    }
    // A dip counts if the profile comes up again on both sides.
    double best = infinity;
    for (auto at = profile.begin(); at != profile.end(); ++at) {
      if (has_run_off[at - profile.begin()]) continue;
      const auto differs = [&](double value) { return value < *at || value > *at + resolution; };
      const auto before = std::find_if(std::make_reverse_iterator(at), profile.rend(), differs);
      const auto after = std::find_if(at + 1, profile.end(), differs);
      if (before != profile.rend() && after != profile.end() && std::min(*before, *after) > *at &&
          *after < 1e300)
        best = std::min(best, *at);
    }
    return best;
  }

  double by_restarts() {
    const Guess guess = guess_at(0);
    const Function function = [&](const double* at) { return value_at(guess, 0, at); };
    RandomStream random(1);
    double best = infinity;
    for (int restart = 0; restart < 8; ++restart) {
      Vector x(model_.size());
      for (double& step : x) step = restart * (random.uniform() - 0.5) / 2;
      const double value = nelder_mead(function, x);
      if (value < best - resolution && is_interior(function, x, value)) best = value;
    }
    return best;
  }

  // Whether the profile of every parameter rises on both sides.
  static bool is_interior(const Function& function, const Vector& x, double value) {
    for (std::size_t k = 0; k < x.size(); ++k) {
      for (const double side : {-0.3, 0.3}) {
        Vector moved = x;
        const Function held = [&](const double* at) {
          Vector point(at, at + x.size());
          point[k] = x[k] + side;
          return function(point.data());
        };
        if (std::abs(x[k]) > 12 || nelder_mead(held, moved) < value + resolution) return false;
      }
    }
    return true;
  }

  Model& model_;
  double spread_;
};

}  // namespace

Checked check_default_fit(const Case& sample) {
  static const Registry registry;
  const auto source = open_table(Table().add("x", sample.x).add("event", sample.event));
  const PreparedPlan prepared(parse_plan("data.file = 'memory'\n" + sample.plan), *source,
                              registry);
  const Dataset dataset(prepared.plan(), prepared.columns(), *source, registry);
  SampleStorage storage;
  Fitter fitter(prepared, prepared.jobs().front());
  const Fit fit = fitter.fit(dataset.sample(dataset.groups().front(), storage));
  if (fit.status == Status::refused) return {fit.status};
  if (fit.status == Status::not_converged) return {fit.status, "not_converged: " + fit.message};

  const double best = SlowSearch(fitter.solver().landscape().model()).best_optimum();
  // Without a shift, a finite limit that beats every optimum rightly makes a fit unbounded.
  const bool is_beaten = fitter.solver().verdict().value < best + resolution;
  if (fit.status == Status::unbounded && best < infinity && !is_beaten)
    return {fit.status,
            fmt::format("unbounded, but there is an optimum at {}: {}", -best, fit.message)};
  if (-best > fit.loglik + resolution)
    return {fit.status, fmt::format("{} at {}, but there is an optimum at {}", name_of(fit.status),
                                    fit.loglik, -best)};
  return {fit.status};
}

}  // namespace nestim::reliability
