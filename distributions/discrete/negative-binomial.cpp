// Johnson, Kemp and Kotz (2005), Univariate Discrete Distributions, chapter 5.
#include <nestim/sdk/incomplete_beta.hpp>

#include "counts.hpp"

namespace nestim {
namespace {

// log(1 + v) - v, for |v| < 0.01.
auto log1p_less_tangent(auto v) {
  auto sum = accumulator(0.0, v);
  for (int n = 10; n > 1; --n) sum = -1.0 / n - v * sum;
  return square(v) * sum;
}

struct NegativeBinomial {
  static constexpr auto name = "negative-binomial";
  static constexpr auto summary = "negative binomial: counts with variance mean + mean^2/size";
  static constexpr auto support = Support::counts;
  static constexpr std::array parameters{positive("mean"), positive("size")};
  static constexpr std::array closed_domain{true, false};
  static constexpr auto limit = "poisson";

  // A Poisson's mass, and terms that each vanish as the size grows, with their derivatives.
  static auto log_pdf(auto x, auto mean, auto size) {
    const auto excess = (x - mean) / (mean + size);
    const auto ratio = select(abs(excess) < 0.5, 1 + excess, (x + size) / (mean + size));
    const auto bend =
        select(abs(excess) < 0.01, log1p_less_tangent(excess), log_less_tangent(ratio));
    const auto remainders = stirling_remainder(x + size) - stirling_remainder(size);
    return log_poisson(x, mean * ratio) + size * bend +
           select(x > 0.0, remainders - 0.5 * log1p(x / size), 0.0);
  }
  static auto log_cdf(auto x, auto mean, auto size) {
    const auto whole = mean + size;
    return select(mean > least_mean, log_beta_p(size, x + 1, size / whole, mean / whole), 0.0);
  }
  static auto log_sf(auto x, auto mean, auto size) {
    return log_beta_q(size, x + 1, size / (mean + size), mean / (mean + size));
  }
  static auto rough_quantile(auto p, auto mean, auto size) {
    return rough_count(p, mean, mean * (1 + mean / size), 1 + 2 * mean / size);
  }

  // By moments, but never so near to the Poisson that the likelihood is flat in the size.
  static std::array<double, 2> start(const Summary& sample) {
    return {sample.mean, sample.mean / max(square(sample.sd) / sample.mean - 1, 0.1)};
  }
  static Suggestion suggest(double x) { return {x + 0.5}; }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::NegativeBinomial)
