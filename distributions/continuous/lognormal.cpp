// Johnson, Kotz and Balakrishnan (1994), Continuous Univariate Distributions 1, chapter 14.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct Lognormal {
  static constexpr auto name = "lognormal";
  static constexpr auto summary = "lognormal: log x is normal";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{real("meanlog", NESTIM_LOG_SCALE), positive("sdlog")};
  static constexpr auto limit = "normal";

  static auto log_pdf(auto x, auto meanlog, auto sdlog) {
    return -0.5 * square((log(x) - meanlog) / sdlog) - log(x) - (log(sdlog) + log_sqrt_two_pi);
  }
  static auto log_cdf(auto x, auto meanlog, auto sdlog) {
    return log_ndtr((log(x) - meanlog) / sdlog);
  }
  static auto log_sf(auto x, auto meanlog, auto sdlog) {
    return log_ndtr((meanlog - log(x)) / sdlog);
  }
  static auto quantile(auto p, auto meanlog, auto sdlog) { return exp(meanlog + sdlog * ndtri(p)); }

  static double conditional(For<0> /*meanlog*/, const Rows& exact, double /*meanlog*/,
                            double /*sdlog*/) {
    return exact.mean(logarithm);
  }
  static double conditional(For<1> /*sdlog*/, const Rows& exact, double meanlog, double /*sdlog*/) {
    return sqrt(exact.mean([=](Pack x) { return square(log(x) - meanlog); }));
  }

  static Condensed condense(const Summary& sample) {
    const auto [mean, sd] = sample.rows.mean_and_sd(logarithm);
    return {exp(mean - sd), exp(mean + sd)};
  }

  static std::array<double, 2> start(const Summary& sample) {
    return sample.rows.mean_and_sd(logarithm);
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Lognormal)
