// Coles (2001), An Introduction to Statistical Modeling of Extreme Values, chapter 3.
#include <array>
#include <numbers>

#include "extremes.hpp"

namespace nestim {
namespace {

struct Gev {
  static constexpr auto name = "gev";
  static constexpr auto summary = "generalized extreme-value: a positive shape is a heavy tail";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("location", NESTIM_LOCATION),
                                         positive("scale", NESTIM_SCALE), real("shape")};

  static auto support_from(auto location, auto scale, auto shape) {
    return select(shape > 0.0, location - scale / shape, -infinity);
  }
  static auto support_to(auto location, auto scale, auto shape) {
    return select(shape < 0.0, location - scale / shape, infinity);
  }
  static Contact contact(Side side, double /*location*/, double /*scale*/, double shape) {
    return side == Side::upper ? upper_contact(shape) : Contact::zero;
  }

  // A standard Gumbel variate.
  static auto reduced(auto x, auto location, auto scale, auto shape) {
    return log1p_over((x - location) / scale, shape);
  }
  static auto log_pdf(auto x, auto location, auto scale, auto shape) {
    const auto y = reduced(x, location, scale, shape);
    return -log(scale) - (1 + shape) * y - exp(-y);
  }
  static auto log_cdf(auto x, auto location, auto scale, auto shape) {
    return -exp(-reduced(x, location, scale, shape));
  }
  static auto log_sf(auto x, auto location, auto scale, auto shape) {
    return log_gumbel_cdf(-reduced(x, location, scale, shape));
  }
  static auto quantile(auto p, auto location, auto scale, auto shape) {
    return location + scale * expm1_over(-log(-log(p)), shape);
  }

  static std::array<double, 3> start(const Summary& sample) {
    constexpr double most_skewness = 3;  // beyond it a few values make the moments
    return sample.skewness < most_skewness ? as_gumbel(sample) : as_frechet(sample);
  }

  static std::array<double, 3> as_gumbel(const Summary& sample) {
    const double scale = gumbel_scale_per_sd * sample.sd;
    const double location = sample.mean - std::numbers::egamma * scale;
    return {location, max(scale, (location - sample.min) / largest_log_hazard(sample)), 0};
  }

  // The logarithm of the distance from the lower end is Gumbel, with the shape for its scale. A fit
  // of that says in turn what gap to expect below the least value.
  static std::array<double, 3> as_frechet(const Summary& sample) {
    constexpr int rounds = 3;  // the search does the rest
    double gap = (sample.mean - sample.min) / sample.units;
    for (int round = 1;; ++round) {
      const auto [mean, sd] =
          sample.rows.mean_and_sd([&](Pack x) { return log(x - sample.min + gap); });
      const double shape = gumbel_scale_per_sd * sd;
      const double reach = exp(mean - std::numbers::egamma * shape);
      gap = reach * pow(log1p(sample.units), -shape);
      if (round == rounds) return {sample.min - gap + reach, shape * reach, shape};
    }
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Gev)
