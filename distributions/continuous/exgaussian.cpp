// Hohle (1965), "Inferred components of reaction times as functions of foreperiod duration".
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct ExGaussian {
  static constexpr auto name = "exgaussian";
  static constexpr auto summary =
      "ex-Gaussian: a normal(mu, sigma) plus an exponential of mean tau";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{
      real("mu", NESTIM_LOCATION), positive("sigma", NESTIM_SCALE), positive("tau", NESTIM_SCALE)};

  // The density is phi(z) M(u) / tau, with Mills' ratio M at u = sigma/tau - z. As tau goes to 0,
  // u grows and M(u) / tau tends to 1 / sigma: there it is written in 1 / u, so that nothing
  // cancels.
  static auto log_pdf(auto x, auto mu, auto sigma, auto tau) {
    const auto z = (x - mu) / sigma;
    const auto ratio = sigma / tau;
    const auto constant = 0.5 * square(ratio) - log(tau);
    const auto nearly_normal = [&] {
      const auto width = abs(sigma - z * tau);
      return log_scaled_mills(tau / width) - log(width) - 0.5 * square(z) - log_sqrt_two_pi;
    };
    const auto skewed = [&] { return constant - (x - mu) / tau + log_ndtr(z - ratio); };
    return choose(ratio - z > far_tail, nearly_normal, skewed);
  }

  // The cdf is Phi(z) less tau times the density.
  static auto log_cdf(auto x, auto mu, auto sigma, auto tau) {
    return log_ndtr_less_drop((mu - x) / sigma, sigma / tau);
  }
  static auto log_sf(auto x, auto mu, auto sigma, auto tau) {
    return log_ndtr_plus_drop((mu - x) / sigma, sigma / tau);
  }

  // The two parts' quantiles, combined as their spreads are.
  static auto rough_quantile(auto p, auto mu, auto sigma, auto tau) {
    const auto sd = sqrt(square(sigma) + square(tau));
    return mu + tau + (square(sigma) * ndtri(p) - square(tau) * (1 + log1p(-p))) / sd;
  }

  // By moments: the skewness is 2 (tau/sd)^3, which a sample's may not respect.
  static std::array<double, 3> start(const Summary& sample) {
    const double share = std::clamp(std::cbrt(sample.skewness / 2), 0.3, 0.93);
    const double tau = share * sample.sd;
    return {sample.mean - tau, sample.sd * sqrt(1 - square(share)), tau};
  }

  // In a small sample the best fit may be a sharp edge at the least value, with sigma next to
  // nothing, or lie just short of that. Neither is reached from the moments.
  static std::vector<std::array<double, 3>> further_starts(const Summary& sample) {
    // These are effective rows: an optimum that is held so tightly has no such rival. In
    // simulations the last ones are at a little over 100.
    constexpr double most_effective_rows = 250;
    if (sample.units > most_effective_rows) return {};

    const auto with_mean = [&](double mu, double sigma) {
      return std::array{mu, sigma, sample.mean - mu};
    };
    // Well within the gap above the least value.
    constexpr double most_units = 500;
    const double sharp = 0.01 * sample.sd / std::min(sample.rows.units(), most_units);
    return {with_mean(sample.min - 3 * sharp, sharp),
            with_mean(sample.min + 0.3 * sample.sd, 0.15 * sample.sd)};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::ExGaussian)
