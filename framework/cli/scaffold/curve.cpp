// Exponential decay, to be replaced by your curve. Derivatives and vector code come from `value`.
#include <array>

#include <nestim/sdk/curve.hpp>

struct MyCurve {
  static constexpr auto name = "my-plugin";
  static constexpr auto summary = "y ~ height*exp(-rate*x)";
  static constexpr std::array parameters{"height", "rate"};
  static constexpr std::array predictors{"x"};

  // Each argument needs its own `auto`. Call exp, log and the like without std::.
  static auto value(auto x, auto height, auto rate) { return height * exp(-rate * x); }

  // Optional: a guess from the data.
  static std::array<double, 2> start(const nestim::Points<1>& points) {
    return {points.y.extreme(), 1 / points.x[0].range()};
  }
};

NESTIM_CURVE(MyCurve)
