// Johnson, Kotz and Balakrishnan (1995), Continuous Univariate Distributions 2, chapter 28.
#include <array>

#include <nestim/sdk/distribution.hpp>
#include <nestim/sdk/incomplete.hpp>

namespace nestim {
namespace {

struct Student {
  static constexpr auto name = "student";
  static constexpr auto summary = "Student's t, with a location and a scale";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{real("location", NESTIM_LOCATION),
                                         positive("scale", NESTIM_SCALE), positive("df")};

  static constexpr auto limit = "normal";

  static auto log_pdf(auto x, auto location, auto scale, auto df) {
    return log_student_pdf((x - location) / scale, df) - log(scale);
  }
  static auto log_cdf(auto x, auto location, auto scale, auto df) {
    return log_student_sf((location - x) / scale, df);
  }
  static auto log_sf(auto x, auto location, auto scale, auto df) {
    return log_student_sf((x - location) / scale, df);
  }

  // df log(1 + t^2/df) is nearly the square of a normal deviate: Wallace (1959).
  static auto rough_quantile(auto p, auto location, auto scale, auto df) {
    const auto z = ndtri(p) * (8 * df + 3) / (8 * df + 1);
    return location + scale * select(z < 0, -1.0, 1.0) * sqrt(df * expm1(square(z) / df));
  }

  // Outliers carry the moments anywhere, so these are reweighted as for 4 degrees of freedom.
  static std::array<double, 3> start(const Summary& sample) {
    constexpr double df = 4;
    double location = sample.mean;
    double scale = sample.sd;
    for (int round = 0; round < 40; ++round) {
      const auto z = [=, unit = 1 / scale](Pack x) { return (x - location) * unit; };
      const auto [total, pull] = sample.rows.sums([=](Pack x) {
        const Pack weight = 1 / (df + square(z(x)));
        return std::array{weight, weight * z(x)};
      });
      const double move = pull / total;
      const double shrink = sqrt(sample.units / total - df - square(move));
      location += scale * move;
      scale *= shrink;
      if (shrink > 0.9) return {location, scale, df};
    }
    // It is closing in on one value that most rows share, as they do under heavy censoring.
    return {sample.mean, sample.sd, df};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Student)
