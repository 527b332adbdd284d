// The shifted Weibull the slow way, sharing no code with the product.
#pragma once

#include <algorithm>
#include <optional>

#include "fixtures.hpp"

namespace nestim::test {

struct WeibullFit {
  double shift, scale, shape, loglik;
};

inline double weibull_loglik(const Column& x, double shift, double scale, double shape) {
  double sum = 0;
  for (const double value : x) {
    const double z = (value - shift) / scale;
    sum += std::log(shape / scale) + (shape - 1) * std::log(z) - std::pow(z, shape);
  }
  return sum;
}

// The scale has a closed form, and the score of the shape has one root.
inline WeibullFit weibull_given_shift(const Column& x, double shift) {
  const auto n = static_cast<double>(x.size());
  const double top = std::ranges::max(x) - shift;
  const Column logs = generate(x.size(), [&](auto i) { return std::log((x[i] - shift) / top); });
  double low = -5;
  double high = 12;
  double powers = 0;
  while (high - low > 1e-11) {
    const double middle = (low + high) / 2;
    const double shape = std::exp(middle);
    double weighted = 0;
    double plain = 0;
    powers = 0;
    for (const double z : logs) {
      const double power = std::exp(shape * z);
      powers += power;
      weighted += power * z;
      plain += z;
    }
    (1 / shape + plain / n - weighted / powers > 0 ? low : high) = middle;
  }
  const double shape = std::exp(low);
  const double scale = top * std::pow(powers / n, 1 / shape);
  return {shift, scale, shape, weibull_loglik(x, shift, scale, shape)};
}

// The best local maximum of the profile, from a dense grid of gaps and then golden sections.
inline std::optional<WeibullFit> weibull_by_dense_profile(const Column& x) {
  const auto [least, most] = std::ranges::minmax(x);
  const auto at = [&, low = least, range = most - least](double log_gap) {
    return weibull_given_shift(x, low - range * std::exp(log_gap));
  };
  constexpr double step = 0.1;
  const Column profile =
      generate(190, [&](auto i) { return at(-14 + step * static_cast<double>(i)).loglik; });
  std::optional<WeibullFit> best;
  for (std::size_t i = 1; i + 1 < profile.size(); ++i) {
    if (profile[i] < profile[i - 1] || profile[i] < profile[i + 1]) continue;
    double low = -14 + step * static_cast<double>(i - 1);
    double high = low + 2 * step;
    while (high - low > 1e-6) {
      const double third = 0.382 * (high - low);
      if (at(low + third).loglik < at(high - third).loglik) {
        low += third;
      } else {
        high -= third;
      }
    }
    if (!best || at(low).loglik > best->loglik) best = at(low);
  }
  return best;
}

inline constexpr auto shifted_weibull = "model = { distribution = 'shifted-weibull' }\n";

// The first seeded sample that has no maximum, or that has one.
inline Column weibull_sample_where(bool has_maximum, std::size_t count, double shape) {
  for (std::uint64_t seed = 1;; ++seed) {
    Column x = weibull_sample(count, shape, seed);
    if (weibull_by_dense_profile(x).has_value() == has_maximum) return x;
  }
}

}  // namespace nestim::test
