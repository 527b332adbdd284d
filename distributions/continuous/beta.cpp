// Ferrari and Cribari-Neto (2004), "Beta regression for modelling rates and proportions".
#include <array>

#include <nestim/sdk/distribution.hpp>
#include <nestim/sdk/incomplete_beta.hpp>

namespace nestim {
namespace {

struct Beta {
  static constexpr auto name = "beta";
  static constexpr auto summary = "beta, with shapes mean*precision and (1 - mean)*precision";
  static constexpr auto support = Support::real;
  static constexpr auto support_from = end_at(0);
  static constexpr auto support_to = end_at(1);
  static constexpr std::array parameters{proportion("mean"), positive("precision")};

  static Contact contact(Side side, double mean, double precision) {
    const double shape = (side == Side::lower ? mean : 1 - mean) * precision;
    if (shape == 1) return Contact::finite;
    return shape < 1 ? Contact::pole : Contact::zero;
  }

  static auto log_pdf(auto x, auto mean, auto precision) {
    return log_beta_pdf(x, mean * precision, (1 - mean) * precision);
  }
  static auto log_cdf(auto x, auto mean, auto precision) {
    return log_beta_p(mean * precision, (1 - mean) * precision, x);
  }
  static auto log_sf(auto x, auto mean, auto precision) {
    return log_beta_q(mean * precision, (1 - mean) * precision, x);
  }

  // The log-odds are nearly normal.
  static auto rough_quantile(auto p, auto mean, auto precision) {
    return mean / (mean + (1 - mean) * exp(-ndtri(p) / sqrt(precision * mean * (1 - mean))));
  }

  // By moments: the variance is mean (1 - mean) / (1 + precision).
  static std::array<double, 2> start(const Summary& sample) {
    return {sample.mean, sample.mean * (1 - sample.mean) / square(sample.sd) - 1};
  }
  static Suggestion suggest(double x) { return {x, 1}; }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Beta)
