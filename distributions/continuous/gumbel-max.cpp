#include "gumbel.hpp"

namespace nestim {
namespace {

struct GumbelMax : Gumbel<-1> {
  static constexpr auto name = "gumbel-max";
  static constexpr auto summary = "Gumbel of maxima: cdf exp(-exp((location - x)/scale))";

  static auto log_cdf(auto x, auto location, auto scale) {
    return log_short_tail(x, location, scale);
  }
  static auto log_sf(auto x, auto location, auto scale) {
    return log_long_tail(x, location, scale);
  }
  static auto quantile(auto p, auto location, auto scale) {
    return location - scale * log(-log(p));
  }

  static double conditional(For<0> /*location*/, const Rows& exact, double /*location*/,
                            double scale) {
    return best_location(exact, Rows{}, scale);
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::GumbelMax)
