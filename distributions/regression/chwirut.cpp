// Exponential decay over a line: the model of NIST's problems Chwirut1 and Chwirut2.
#include <array>

#include <nestim/sdk/curve.hpp>

namespace nestim {
namespace {

struct Chwirut {
  static constexpr auto name = "chwirut";
  static constexpr auto summary = "y ~ exp(-b1*x)/(b2 + b3*x)";
  static constexpr std::array parameters{"b1", "b2", "b3"};
  static constexpr std::array predictors{"x"};

  static auto value(auto x, auto b1, auto b2, auto b3) { return exp(-b1 * x) / (b2 + b3 * x); }

  // Given the rate, exp(-b1 x)/y is a line. The weight turns its errors back into those of y.
  static std::array<double, 3> start(const Points<1>& points) {
    return points.best_guess<Chwirut>({0, 0.5, 1.5, 4, 10}, [&](double trial) {
      const double b1 = trial / points.x[0].extreme();
      const auto [b2, b3] = points.regress([&](double x, double y) {
        const double weight = y * y * exp(b1 * x);
        return std::array{weight, weight * x, y};
      });
      return std::array{b1, b2, b3};
    });
  }
};

}  // namespace
}  // namespace nestim

NESTIM_CURVE(nestim::Chwirut)
