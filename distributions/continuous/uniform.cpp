// Johnson, Kotz and Balakrishnan (1995), Continuous Univariate Distributions 2, chapter 26.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct Uniform {
  static constexpr auto name = "uniform";
  static constexpr auto summary = "uniform: every value from low to high is as likely";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("low", NESTIM_LOCATION),
                                         real("high", NESTIM_LOCATION)};
  static constexpr auto support_from = as_mode(end_at_parameter(0));
  static constexpr auto support_to = as_mode(end_at_parameter(1));
  static constexpr std::array closed_ends{true, true};

  static auto log_pdf(auto /*x*/, auto low, auto high) { return -log(high - low); }
  static auto log_cdf(auto x, auto low, auto high) { return -log1p((high - x) / (x - low)); }
  static auto log_sf(auto x, auto low, auto high) { return -log1p((x - low) / (high - x)); }
  static auto quantile(auto p, auto low, auto high) { return low + p * (high - low); }

  // One mean gap beyond each extreme.
  static std::array<double, 2> start(const Summary& sample) {
    const double gap = max(sample.max - sample.min, sample.sd) / sample.units;
    return {sample.min - gap, sample.max + gap};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Uniform)
