// A mixture of two normals: it has two locations, and several starts.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct TwoNormals {
  static constexpr auto name = "two-normals";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{
      real("mean_1", NESTIM_LOCATION), positive("sd_1", NESTIM_SCALE),
      real("mean_2", NESTIM_LOCATION), positive("sd_2", NESTIM_SCALE),
      nestim_parameter{"weight_2", NESTIM_SHAPE, 0, 1}};

  static auto mix(auto first, auto second, auto weight) {
    return log_add_exp(log1p(-weight) + first, log(weight) + second);
  }
  static auto log_normal(auto x, auto mean, auto sd) {
    return -0.5 * square((x - mean) / sd) - log(sd) - log_sqrt_two_pi;
  }

  static auto log_pdf(auto x, auto mean_1, auto sd_1, auto mean_2, auto sd_2, auto weight) {
    return mix(log_normal(x, mean_1, sd_1), log_normal(x, mean_2, sd_2), weight);
  }
  static auto log_cdf(auto x, auto mean_1, auto sd_1, auto mean_2, auto sd_2, auto weight) {
    const auto tail = [&](double sign) {
      return mix(log_ndtr(sign * (x - mean_1) / sd_1), log_ndtr(sign * (x - mean_2) / sd_2),
                 weight);
    };
    // Near 1 only the other tail has the digits.
    return select(tail(1) < -1.0, tail(1), log1mexp(tail(-1)));
  }

  // Two components whose gap makes up 80% of the sample's variance.
  static std::array<double, 5> apart(const Summary& sample, double weight) {
    const double gap = sample.sd * sqrt(0.8 / (weight * (1 - weight)));
    const double sd = sample.sd * sqrt(0.2);
    return {sample.mean - weight * gap, sd, sample.mean + (1 - weight) * gap, sd, weight};
  }
  static std::array<double, 5> start(const Summary& sample) { return apart(sample, 0.5); }
  // A small component on either side, and a narrow one within a wide one.
  static std::array<std::array<double, 5>, 3> further_starts(const Summary& sample) {
    return {{apart(sample, 0.15),
             apart(sample, 0.85),
             {sample.mean, 0.5 * sample.sd, sample.mean, 1.5 * sample.sd, 0.5}}};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::TwoNormals)
