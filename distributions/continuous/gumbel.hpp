// Gumbel (1958), Statistics of Extremes. The distributions of maxima and of minima mirror each
// other.
#pragma once

#include <array>
#include <numbers>

#include <nestim/sdk/distribution.hpp>

namespace nestim {

// `side` is 1 for minima and -1 for maxima.
template <int side>
struct Gumbel {
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("location", NESTIM_LOCATION),
                                         positive("scale", NESTIM_SCALE)};

  static auto standard(auto x, auto location, auto scale) {
    return (x - location) * (side / scale);
  }

  static auto log_pdf(auto x, auto location, auto scale) {
    const auto z = standard(x, location, scale);
    return z - exp(z) - log(scale);
  }
  static auto log_short_tail(auto x, auto location, auto scale) {
    return -exp(standard(x, location, scale));
  }
  static auto log_long_tail(auto x, auto location, auto scale) {
    return log_gumbel_cdf(standard(x, location, scale));
  }

  // Rows known only to lie further into the short tail are `beyond`.
  static double best_location(const Rows& exact, const Rows& beyond, double scale) {
    const auto outward = [](Pack x) { return side * x; };
    const double edge = side * max(exact.largest(outward), beyond.largest(outward));
    const auto hazard = [=](Pack x) { return exp(standard(x, edge, scale)); };
    return edge + side * scale * log((exact.sum(hazard) + beyond.sum(hazard)) / exact.units());
  }

  static std::array<double, 2> start(const Summary& sample) {
    const double scale = gumbel_scale_per_sd * sample.sd;
    const double location = sample.mean + side * std::numbers::egamma * scale;
    const double reach = side * ((side > 0 ? sample.max : sample.min) - location);
    return {location, max(scale, reach / largest_log_hazard(sample))};
  }
};

}  // namespace nestim
