// Johnson, Kotz and Balakrishnan (1994), Continuous Univariate Distributions 1, chapter 13.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct Normal {
  static constexpr auto name = "normal";
  static constexpr auto summary = "normal (Gaussian)";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("mean", NESTIM_LOCATION),
                                         positive("sd", NESTIM_SCALE)};
  static constexpr bool gaussian = true;

  static auto log_pdf(auto x, auto mean, auto sd) {
    return -0.5 * square((x - mean) / sd) - (log(sd) + log_sqrt_two_pi);
  }
  static auto log_cdf(auto x, auto mean, auto sd) { return log_ndtr((x - mean) / sd); }
  static auto log_sf(auto x, auto mean, auto sd) { return log_ndtr((mean - x) / sd); }
  static auto quantile(auto p, auto mean, auto sd) { return mean + sd * ndtri(p); }

  static double conditional(For<0> /*mean*/, const Rows& exact, double /*mean*/, double /*sd*/) {
    return exact.mean(itself);
  }
  static double conditional(For<1> /*sd*/, const Rows& exact, double mean, double /*sd*/) {
    return sqrt(exact.mean([=](Pack x) { return square(x - mean); }));
  }

  static Condensed condense(const Summary& sample) {
    return {sample.mean - sample.sd, sample.mean + sample.sd};
  }

  static std::array<double, 2> start(const Summary& sample) { return {sample.mean, sample.sd}; }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Normal)
