// A shifted power law: the model of NIST's problem Bennett5.
#include <array>

#include <nestim/sdk/curve.hpp>

namespace nestim {
namespace {

struct Bennett5 {
  static constexpr auto name = "bennett5";
  static constexpr auto summary = "y ~ b1*(b2 + x)^(-1/b3)";
  static constexpr std::array parameters{"b1", "b2", "b3"};
  static constexpr std::array predictors{"x"};

  static auto value(auto x, auto b1, auto b2, auto b3) { return b1 * pow(b2 + x, -1 / b3); }

  // Given the shift, log |y| is a line in log(b2 + x). The weight is y.
  static std::array<double, 3> start(const Points<1>& points) {
    const double sign = std::copysign(1.0, points.y.extreme());
    return points.best_guess<Bennett5>({0.03, 0.3, 1, 3, 10, 30}, [&](double trial) {
      const double b2 = trial * points.x[0].range() - points.x[0].min;
      const auto [level, power] = points.regress([&](double x, double y) {
        return std::array{y, y * log(b2 + x), y * log(sign * y)};
      });
      return std::array{sign * exp(level), b2, -1 / power};
    });
  }
};

}  // namespace
}  // namespace nestim

NESTIM_CURVE(nestim::Bennett5)
