// A density alone, between a constant end and one that is a parameter. Either may be a pole.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct BareKumaraswamy {
  static constexpr auto name = "bare-kumaraswamy";
  static constexpr auto support = Support::real;
  static constexpr std::array parameters{positive("top", NESTIM_SCALE), positive("a"),
                                         positive("b")};
  static constexpr auto support_from = end_at(0);
  static constexpr auto support_to = end_at_parameter(0);

  // Its survival is (1 - (x/top)^a)^b.
  static auto log_pdf(auto x, auto top, auto a, auto b) {
    const auto log_power = a * select(x < top / 2, log(x / top), log1p((x - top) / top));
    return log(a * b) - log(x) + log_power + (b - 1) * log1mexp(log_power);
  }
  static Contact contact(Side side, double /*top*/, double a, double b) {
    const double power = side == Side::lower ? a : b;
    if (power == 1) return Contact::finite;
    return power < 1 ? Contact::pole : Contact::zero;
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::BareKumaraswamy)
