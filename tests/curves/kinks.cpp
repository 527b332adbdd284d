#include <doctest/doctest.h>

#include <nestim/sdk/curve.hpp>

using namespace nestim;

namespace {

struct Kinked {
  static constexpr std::array parameters{"level", "knot", "size", "step", "slope"};
  static constexpr std::array predictors{"x"};

  static auto value(auto x, auto level, auto knot, auto size, auto step, auto slope) {
    return level + select(x < knot, 0.0, x - knot) + abs(size) + select(x < step, 0.0, slope * x);
  }
};

}  // namespace

TEST_CASE("a parameter at a kink or a step is not linear") {
  CHECK(detail::linear_mask<Kinked>() == 0b10001);
}
