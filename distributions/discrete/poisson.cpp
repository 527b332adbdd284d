// Johnson, Kemp and Kotz (2005), Univariate Discrete Distributions, chapter 4.
#include <nestim/sdk/incomplete.hpp>

#include "counts.hpp"

namespace nestim {
namespace {

struct Poisson {
  static constexpr auto name = "poisson";
  static constexpr auto summary = "Poisson: counts whose variance is their mean";
  static constexpr auto support = Support::counts;
  static constexpr std::array parameters{positive("mean")};
  static constexpr std::array closed_domain{true};

  static auto log_pdf(auto x, auto mean) { return log_poisson(x, mean); }
  static auto log_cdf(auto x, auto mean) {
    return select(mean > least_mean, log_gamma_q(x + 1, mean), 0.0);
  }
  static auto log_sf(auto x, auto mean) {
    return select(mean > 0.0, log_gamma_p(x + 1, mean), -infinity);
  }
  static auto rough_quantile(auto p, auto mean) { return rough_count(p, mean, mean, 1.0); }

  static std::array<double, 1> start(const Summary& sample) { return {sample.mean}; }
  static Suggestion suggest(double x) { return {x + 0.5}; }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Poisson)
