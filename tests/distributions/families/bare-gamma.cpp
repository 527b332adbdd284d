// A density alone, on positive values, with an option and a method of drawing.
#include <array>
#include <stdexcept>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct BareGamma {
  static constexpr auto name = "bare-gamma";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("scale", NESTIM_SCALE)};
  static constexpr std::array options{nestim_option{"shape", "held fixed", 2, 0, infinity}};

  explicit BareGamma(const double* values) : shape(values[0]) {
    if (shape == 1) throw std::invalid_argument("that is the exponential");
  }

  auto log_pdf(auto x, auto scale) const {
    return (shape - 1) * log(x / scale) - x / scale - log(scale) - lgamma(shape);
  }

  // Marsaglia and Tsang (2000), "A simple method for generating gamma variables".
  double draw(RandomSource& random, double scale) const {
    const double d = shape + 2.0 / 3;
    for (;;) {
      const double z = random.normal();
      const double v = pow(1 + z / sqrt(9 * d), 3);
      if (v > 0 && log(random.uniform()) < z * z / 2 + d * log_less_tangent(v))
        return scale * d * v * pow(random.uniform(), 1 / shape);
    }
  }

  double shape;
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::BareGamma)
