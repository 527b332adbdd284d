// A ratio of quadratics: the model of NIST's problem MGH09.
#include <array>

#include <nestim/sdk/curve.hpp>

namespace nestim {
namespace {

struct Mgh09 {
  static constexpr auto name = "mgh09";
  static constexpr auto summary = "y ~ b1*(x^2 + b2*x)/(x^2 + b3*x + b4)";
  static constexpr std::array parameters{"b1", "b2", "b3", "b4"};
  static constexpr std::array predictors{"x"};

  static auto value(auto x, auto b1, auto b2, auto b3, auto b4) {
    return b1 * (x * (x + b2) / (x * (x + b3) + b4));
  }

  // Given a denominator with no pole, the numerator is linear.
  static std::array<double, 4> start(const Points<1>& points) {
    return points.best_guess<Mgh09>(
        {0.003, 0.01, 0.03, 0.06, 0.12, 0.25, 0.5, 1}, [&](double trial) {
          const double bend = trial * points.x[0].extreme();
          const auto [b1, product] = points.regress([&](double x, double y) {
            const double term = x / (x * (x + bend) + bend * bend);
            return std::array{x * term, term, y};
          });
          return std::array{b1, product / b1, bend, bend * bend};
        });
  }
};

}  // namespace
}  // namespace nestim

NESTIM_CURVE(nestim::Mgh09)
