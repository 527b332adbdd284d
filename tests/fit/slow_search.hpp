// Hooke and Jeeves's pattern search, which shares nothing with the product, as the test of a fit.
#pragma once

#include <functional>

#include "fixtures.hpp"

namespace nestim::test {

// Minus infinity or NaN where the parameters are impossible.
using LogLikelihood = std::function<double(const Column&)>;

// Half the 95% point of chi-square with one degree of freedom.
inline constexpr double drop_at_end = 1.9207294;

// Over all parameters but the one that is `held`.
inline Column slow_maximum(const LogLikelihood& loglik, Column best, std::size_t held = -1) {
  const auto explore = [&](Column point, double step) {
    double value = std::fmax(loglik(point), -infinity);
    for (std::size_t i = 0; i < point.size(); ++i) {
      for (const double move : {step, -step}) {
        Column next = point;
        if (i != held) next[i] += move;
        if (const double gained = loglik(next); gained > value) {
          value = gained;
          point = next;
        }
      }
    }
    return point;
  };
  const auto beats_best = [&](const Column& point) {
    return loglik(point) > std::fmax(loglik(best), -infinity) + 1e-12;
  };
  for (int halvings = 0; halvings < 26; ++halvings) {
    const double step = std::ldexp(4, -halvings);
    for (Column next = explore(best, step); beats_best(next);) {
      const Column ahead = generate(best.size(), [&](auto i) { return 2 * next[i] - best[i]; });
      best = next;
      next = explore(ahead, step);
      if (!beats_best(next)) next = explore(best, step);
    }
  }
  return best;
}

// The named estimates are the maximum that a slow search finds from `start`.
inline void check_maximum(const Fit& fit, const std::vector<std::string>& names,
                          const LogLikelihood& loglik, const Column& start) {
  const Column best = slow_maximum(loglik, start);
  CHECK(fit.loglik == near(loglik(best), 1e-8));
  for (std::size_t i = 0; i < names.size(); ++i)
    CHECK(std::abs(fit[names[i]].estimate - best[i]) < 1e-4 * fit[names[i]].std_error);
}

// At each end of the estimate's interval, the profile of parameter `which` has dropped as it
// should.
inline void check_profile_ends(const Estimate& estimate, std::size_t which,
                               const LogLikelihood& loglik, const Column& start,
                               double drop = drop_at_end) {
  CAPTURE(estimate.name);
  const Column best = slow_maximum(loglik, start);
  CHECK(estimate.lower < best[which]);
  CHECK(estimate.upper > best[which]);
  for (const double end : {estimate.lower, estimate.upper}) {
    Column from = best;
    from[which] = end;
    CHECK(loglik(best) - loglik(slow_maximum(loglik, from, which)) == near(drop, 1e-3));
  }
}

}  // namespace nestim::test
