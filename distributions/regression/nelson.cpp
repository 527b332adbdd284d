// Degradation in time x1, accelerated by temperature x2: the model of NIST's problem Nelson.
#include <array>

#include <nestim/sdk/curve.hpp>

namespace nestim {
namespace {

struct Nelson {
  static constexpr auto name = "nelson";
  static constexpr auto summary = "log(y) ~ b1 - b2*x1*exp(-b3*x2)";
  static constexpr std::array parameters{"b1", "b2", "b3"};
  static constexpr std::array predictors{"x1", "x2"};
  static constexpr bool log_response = true;

  static auto value(auto x1, auto x2, auto b1, auto b2, auto b3) {
    return b1 - b2 * x1 * exp(-b3 * x2);
  }

  // Given the acceleration, the rest is a line.
  static std::array<double, 3> start(const Points<2>& points) {
    return points.best_guess<Nelson>({-10, -4, -1, 1, 4, 10}, [&](double trial) {
      const double b3 = trial / points.x[1].range();
      const auto [b1, b2] = points.regress([&](double x1, double x2, double log_y) {
        return std::array{1.0, value(x1, x2, 0, 1, b3), log_y};
      });
      return std::array{b1, b2, b3};
    });
  }
};

}  // namespace
}  // namespace nestim

NESTIM_CURVE(nestim::Nelson)
