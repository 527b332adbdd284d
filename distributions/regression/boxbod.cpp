// Exponential rise to a plateau: the model of NIST's problem BoxBOD.
#include <array>

#include <nestim/sdk/curve.hpp>

namespace nestim {
namespace {

struct BoxBod {
  static constexpr auto name = "boxbod";
  static constexpr auto summary = "y ~ b1*(1 - exp(-b2*x))";
  static constexpr std::array parameters{"b1", "b2"};
  static constexpr std::array predictors{"x"};

  static auto value(auto x, auto b1, auto b2) { return b1 * (1 - exp(-b2 * x)); }

  // Given the rate, the plateau is a slope.
  static std::array<double, 2> start(const Points<1>& points) {
    return points.best_guess<BoxBod>({-2, -0.3, 0.3, 1, 3, 10, 30}, [&](double trial) {
      const double b2 = trial / points.x[0].extreme();
      const auto [b1] = points.regress([&](double x, double y) {
        return std::array{value(x, 1, b2), y};
      });
      return std::array{b1, b2};
    });
  }
};

}  // namespace
}  // namespace nestim

NESTIM_CURVE(nestim::BoxBod)
