// Prentice (1974), "A log gamma model and its maximum likelihood estimation".
#include <array>
#include <vector>

#include <nestim/sdk/distribution.hpp>
#include <nestim/sdk/loggamma.hpp>

namespace nestim {
namespace {

struct GeneralizedGamma {
  static constexpr auto name = "generalized-gamma";
  static constexpr auto summary = "generalized gamma: lognormal at q = 0, Weibull at q = 1";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{real("mu", NESTIM_LOG_SCALE), positive("sigma"),
                                         real("q")};

  // Near 0, with q > 0, the density goes as x^(1/(sigma q) - 1).
  static Contact contact(Side /*side*/, double /*mu*/, double sigma, double q) {
    if (sigma * q == 1) return Contact::finite;
    return sigma * q > 1 ? Contact::pole : Contact::zero;
  }

  static auto log_pdf(auto x, auto mu, auto sigma, auto q) {
    return log_loggamma_pdf((log(x) - mu) / sigma, q) - log(x) - log(sigma);
  }
  static auto log_cdf(auto x, auto mu, auto sigma, auto q) {
    return log_loggamma_cdf((log(x) - mu) / sigma, q);
  }
  static auto log_sf(auto x, auto mu, auto sigma, auto q) {
    return log_loggamma_cdf((mu - log(x)) / sigma, -q);
  }
  static auto rough_quantile(auto p, auto mu, auto sigma, auto q) {
    return exp(mu + sigma * (ndtri(p) - q / 3));
  }

  // The lognormal's, at which no value is too far into a short tail.
  static std::array<double, 3> start(const Summary& sample) {
    const auto [mean, sd] = sample.rows.mean_and_sd(logarithm);
    return {mean, sd, 0};
  }

  // As q runs off, log x becomes an exponential from the largest or the least value, which may fit
  // best.
  static std::vector<std::array<double, 3>> further_starts(const Summary& sample) {
    constexpr double farthest = 2;  // in sd from the mean; an exponential's edge is at 1
    const auto [mean, sd] = sample.rows.mean_and_sd(logarithm);
    const double size = 2 * sqrt(sample.rows.units());  // an edge sharper than the gaps beside it
    std::vector<std::array<double, 3>> starts;
    for (const double edge : {log(sample.min), log(sample.max)}) {
      const double q = edge < mean ? -size : size;
      if (abs(edge - mean) < farthest * sd) starts.push_back({edge, (edge - mean) / q, q});
    }
    return starts;
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::GeneralizedGamma)
