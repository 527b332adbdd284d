// Ratcliff (1978), "A theory of memory retrieval", without variability between trials.
#include <array>

#include <nestim/sdk/distribution.hpp>

#include "first_passage.hpp"

namespace nestim {
namespace {

struct Wiener {
  static constexpr auto name = "wiener";
  static constexpr auto summary = "Wiener diffusion: which of two boundaries is reached, and when";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("drift"), positive("boundary"), proportion("bias"),
                                         real("delay", NESTIM_LOCATION)};
  static constexpr auto support_from = end_at_parameter(3);
  static constexpr std::array data{DataColumn{"choice"}};
  static constexpr unsigned choice_count = 2;

  // In units of the boundary, and mirrored so that the chosen one is at 0.
  static auto standard(auto function, auto x, auto drift, auto boundary, auto bias, auto delay,
                       auto choice) {
    return function((x - delay) / square(boundary), (1 - 2 * choice) * (drift * boundary),
                    choice + (1 - 2 * choice) * bias);
  }
  static auto log_pdf(auto x, auto drift, auto boundary, auto... rest) {
    return standard(first_passage::log_pdf, x, drift, boundary, rest...) - 2 * log(boundary);
  }
  static auto log_cdf(auto... all) { return standard(first_passage::log_cdf, all...); }
  static auto log_sf(auto... all) { return standard(first_passage::log_sf, all...); }

  // Somewhat below the mean time, and beyond that an exponential tail.
  static auto rough_quantile(auto p, auto drift, auto boundary, auto bias, auto delay,
                             auto /*choice*/) {
    const auto mean = square(boundary) * bias * (1 - bias) / (1 + abs(drift) * boundary / 4);
    return delay + mean * (0.25 - 0.75 * log1p(-p));
  }

  // Wagenmakers, van der Maas and Grasman (2007), "An EZ-diffusion model for response time and
  // accuracy": with no bias, the log-odds of the choices are drift * boundary, and fix the times'
  // mean and variance in units of the boundary.
  static std::array<double, 4> start(const Summary& sample) {
    const auto [upper, lower] = sample.rows.sums([](Pack /*x*/, Pack choice) {
      return std::array{select(choice == 1.0, 1.0, 0.0), select(choice == 0.0, 1.0, 0.0)};
    });
    const double log_odds = log((upper + 0.5) / (lower + 0.5));
    const double y = max(abs(log_odds), 0.01);  // the formulas are 0/0 at 0
    const double mean = tanh(y / 2) / (2 * y);
    const double sd = sqrt((std::sinh(y) - y) / y) / (2 * y * std::cosh(y / 2));
    // The delay stays below the least time, by about the gap that so many times leave.
    const double least = (sample.mean - sample.min) * (1 + 0.5 / log(sample.units + 2));
    const double time = max(sample.sd * mean / sd, least);
    const double boundary = sqrt(time / mean);
    return {log_odds / boundary, boundary, 0.5, sample.mean - time};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Wiener)
