// Right families, of the kinds that a check is apt to find fault with, as authors would write them.
// `advice` has words that the check must then say.
#include <numbers>

#include <doctest/doctest.h>

#include <nestim/sdk/bessel.hpp>
#include <nestim/sdk/distribution.hpp>

#include "findings.hpp"

namespace nestim {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

struct OnTheLine {
  static constexpr auto support = Support::real;
};
struct OfLocationAndScale : OnTheLine {
  static constexpr std::array parameters{real("location", NESTIM_LOCATION),
                                         positive("scale", NESTIM_SCALE)};
};
// As a positive family, but without the shifted form, which would take as long again to compile.
struct FromZero : OnTheLine {
  static constexpr auto support_from = end_at(0);
};

// A kink.
struct Laplace : OfLocationAndScale {
  static constexpr auto name = "laplace";
  static constexpr auto advice = "a kink";
  static auto log_pdf(auto x, auto location, auto scale) {
    return -abs(x - location) / scale - log(2 * scale);
  }
  static auto log_cdf(auto x, auto location, auto scale) {
    const auto z = (x - location) / scale;
    return select(z < 0.0, z - ln2, log1p(-0.5 * exp(-z)));
  }
  static double conditional(For<1> /*scale*/, const Rows& exact, double location,
                            double /*scale*/) {
    return exact.mean([=](Pack x) { return abs(x - location); });
  }
};

// Heavy tails on both sides, whose digits are lost only where no data lie.
struct Cauchy : OfLocationAndScale {
  static constexpr auto name = "cauchy";
  static constexpr auto advice = "Digits are lost";
  static auto log_pdf(auto x, auto location, auto scale) {
    return -log(pi * scale) - log1p(square((x - location) / scale));
  }
  static auto log_cdf(auto x, auto location, auto scale) {
    return log(0.5 + atan((x - location) / scale) / pi);
  }
};

// So heavy a tail that there is no mean, from an end that moves.
struct Levy : OfLocationAndScale {
  static constexpr auto name = "levy";
  static constexpr auto support_from = end_at_parameter(0);
  static auto log_pdf(auto x, auto location, auto scale) {
    return 0.5 * log(scale / (2 * pi)) - 1.5 * log(x - location) - scale / (2 * (x - location));
  }
};

// Its parameters have an order that no domain can state.
struct Triangular : OnTheLine {
  static constexpr auto name = "triangular";
  static constexpr auto advice = "a kink";
  static constexpr std::array parameters{
      real("low", NESTIM_LOCATION), real("high", NESTIM_LOCATION), real("mode", NESTIM_LOCATION)};
  static constexpr auto support_from = end_at_parameter(0);
  static constexpr auto support_to = end_at_parameter(1);
  static auto log_pdf(auto x, auto low, auto high, auto mode) {
    return log(2 / (high - low) *
               select(x < mode, (x - low) / (mode - low), (high - x) / (high - mode)));
  }
};

// A jump at an end that is a scale, and whose closed form is the least value.
struct Pareto : OnTheLine {
  static constexpr auto name = "pareto";
  static constexpr std::array parameters{positive("least", NESTIM_SCALE), positive("shape")};
  static constexpr auto support_from = as_mode(end_at_parameter(0));
  static auto log_sf(auto x, auto least, auto shape) { return shape * log(least / x); }
  static auto log_pdf(auto x, auto least, auto shape) {
    return log(shape / x) + log_sf(x, least, shape);
  }
  static double conditional(For<0> /*least*/, const Rows& exact, double /*least*/,
                            double /*shape*/) {
    return -exact.largest([](Pack x) { return -x; });
  }
};

// A pole at either end, of which it declares one.
struct Kumaraswamy : FromZero {
  static constexpr auto name = "kumaraswamy";
  static constexpr std::array parameters{positive("a"), positive("b")};
  static constexpr auto support_to = end_at(1);
  static constexpr std::array pole_below{1.0, -infinity};
  static auto log_pdf(auto x, auto a, auto b) {
    return log(a * b) + (a - 1) * log(x) + (b - 1) * log1p(-pow(x, a));
  }
  static auto log_sf(auto x, auto a, auto b) { return b * log1p(-pow(x, a)); }
};

// Poles at two ends that move.
struct Arcsine : OnTheLine {
  static constexpr auto name = "arcsine";
  static constexpr auto advice = "infinite at the lower end";
  static constexpr std::array parameters{real("low", NESTIM_LOCATION),
                                         real("high", NESTIM_LOCATION)};
  static constexpr auto support_from = end_at_parameter(0);
  static constexpr auto support_to = end_at_parameter(1);
  static auto log_pdf(auto x, auto low, auto high) {
    return -std::log(pi) - 0.5 * log((x - low) * (high - x));
  }
};

// Jumps at constant ends, and a parameter with two edges.
struct VonMises : OnTheLine {
  static constexpr auto name = "von-mises";
  static constexpr std::array parameters{nestim_parameter{"direction", NESTIM_SHAPE, -pi, pi},
                                         positive("concentration")};
  static constexpr auto support_from = end_at(-pi);
  static constexpr auto support_to = end_at(pi);
  static auto log_pdf(auto x, auto direction, auto concentration) {
    return concentration * cos(x - direction) - std::log(2 * pi) - log_bessel_i(0.0, concentration);
  }
};

// Its cdf, which comes from the survival, loses digits only next to 0.
struct HalfNormal {
  static constexpr auto name = "half-normal";
  static constexpr auto advice = "Give log_cdf a formula";
  static constexpr auto support = Support::positive;
  static constexpr std::array parameters{positive("scale", NESTIM_SCALE)};
  static constexpr bool falling = true;
  static auto log_pdf(auto x, auto scale) {
    return ln2 - log_sqrt_two_pi - log(scale) - 0.5 * square(x / scale);
  }

  static auto log_sf(auto x, auto scale) { return ln2 + log_ndtr(-x / scale); }
};

// With both shapes below 1, a tenth of it lies beyond 1000.
struct Burr : FromZero {
  static constexpr auto name = "burr";
  static constexpr std::array parameters{positive("scale", NESTIM_SCALE), positive("c"),
                                         positive("k")};
  static constexpr std::array pole_below{-infinity, 1.0, -infinity};
  static auto log_pdf(auto x, auto scale, auto c, auto k) {
    const auto z = c * log(x / scale);
    return log(c * k / x) + z - (k + 1) * softplus(z);
  }
  static auto log_sf(auto x, auto scale, auto c, auto k) {
    return -k * softplus(c * log(x / scale));
  }
};

// It declares neither end, and has a pole at one and a jump at the other.
struct PowerFunction : OnTheLine {
  static constexpr auto name = "power-function";
  static constexpr auto advice = "no maximum on a kink";

  static constexpr std::array parameters{positive("top", NESTIM_SCALE), positive("shape")};
  static auto log_pdf(auto x, auto top, auto shape) {
    return select(x > 0.0 && x < top, log(shape / x) + shape * log(x / top), -infinity);
  }
  static auto log_cdf(auto x, auto top, auto shape) {
    return select(x > 0.0, select(x < top, shape * log(x / top), 0.0), -infinity);
  }
};

// It is 0/0 where its shape is exactly 0.
struct TiltedUniform : FromZero {
  static constexpr auto name = "tilted-uniform";
  static constexpr auto advice = "log_pdf is NaN there";
  static constexpr std::array parameters{real("tilt")};
  static constexpr auto support_to = end_at(1);
  static auto log_pdf(auto x, auto tilt) { return tilt * x + log(tilt / expm1(tilt)); }
};

struct Geometric {
  static constexpr auto name = "geometric";
  static constexpr auto support = Support::counts;
  static constexpr std::array parameters{proportion("p")};
  static constexpr bool falling = true;
  static auto log_pdf(auto x, auto p) { return log(p) + x * log1p(-p); }
  static auto log_sf(auto x, auto p) { return (x + 1) * log1p(-p); }
  static Suggestion suggest(double x) { return {1 / (x + 1.5)}; }
};

// Counts with a tail that no sum can reach the end of.
struct Waring {
  static constexpr auto name = "waring";
  static constexpr auto support = Support::counts;
  static constexpr std::array parameters{positive("shape")};
  static auto log_sf(auto x, auto shape) {
    return lgamma(shape + 1) - log_rising_factorial(x + 2, shape);
  }
  static auto log_pdf(auto x, auto shape) { return log(shape / (x + 1)) + log_sf(x, shape); }
};

template <class Family>
constexpr nestim_plugin entry_of =
    detail::entry<Family>(NESTIM_KIND_DISTRIBUTION, &detail::distribution_table<Family>);

TEST_CASE_TEMPLATE("a right family passes", Family, Laplace, Cauchy, Levy, Triangular, Pareto,
                   Kumaraswamy, Arcsine, VonMises, HalfNormal, Burr, PowerFunction, TiltedUniform,
                   Geometric, Waring) {
  const check::Checklist list = findings_of_family(entry_of<Family>);
  CHECK_MESSAGE(list.failures().empty(), joined(list.failures()));
  CHECK_MESSAGE(joined(list.skips()).find("integrates") == std::string::npos, joined(list.skips()));
  CHECK(list.passed() > 20);
  if constexpr (requires { Family::advice; }) {
    CHECK(joined(list.advice()).find(Family::advice) != std::string::npos);
  } else {
    CHECK(joined(list.advice()) == "");
  }
}

}  // namespace
}  // namespace nestim
