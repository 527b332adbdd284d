// Logistic growth: the model of NIST's problem Rat42.
#include <array>

#include <nestim/sdk/curve.hpp>

namespace nestim {
namespace {

struct Rat42 {
  static constexpr auto name = "rat42";
  static constexpr auto summary = "y ~ b1/(1 + exp(b2 - b3*x))";
  static constexpr std::array parameters{"b1", "b2", "b3"};
  static constexpr std::array predictors{"x"};

  static auto value(auto x, auto b1, auto b2, auto b3) {
    const auto u = b2 - b3 * x;
    const auto small = exp(-abs(u));  // exp(u) itself may overflow
    return b1 * select(u < 0.0, 1.0, small) / (1 + small);
  }

  // Given the plateau, the logit is a line. The weight turns its errors back into those of y.
  static std::array<double, 3> start(const Points<1>& points) {
    return points.best_guess<Rat42>({0.95, 1.02, 1.2, 2, 5}, [&](double trial) {
      const double b1 = trial * points.y.extreme();
      const auto [b2, b3] = points.regress([&](double x, double y) {
        const double weight = y * (1 - y / b1);
        return std::array{weight, -weight * x, weight * log(b1 / y - 1)};
      });
      return std::array{b1, b2, b3};
    });
  }
};

}  // namespace
}  // namespace nestim

NESTIM_CURVE(nestim::Rat42)
