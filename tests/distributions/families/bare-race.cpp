// A mass alone, with a heavy tail and a choice: the round in which one of two sides first wins.
#include <array>

#include <nestim/sdk/distribution.hpp>

namespace nestim {
namespace {

struct BareRace {
  static constexpr auto name = "bare-race";
  static constexpr auto support = Support::counts;
  static constexpr std::array parameters{positive("reach"), proportion("share")};
  static constexpr std::array data{DataColumn{"choice"}};
  static constexpr unsigned choice_count = 2;

  // The survival is reach / (reach + x + 1), whichever side wins.
  static auto log_pdf(auto x, auto reach, auto share, auto choice) {
    auto mass = accumulator(reach, x, share);
    mass /= (reach + x) * (reach + x + 1);
    mass *= select(choice == 1, share, 1 - share);
    return log(mass);
  }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::BareRace)
