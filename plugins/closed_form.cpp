// No search at all: the model knows where the optimum of this level is.
#include <nestim/sdk/minimizer.hpp>

namespace nestim {
namespace {

struct ClosedForm {
  static constexpr auto name = "closed-form";
  static constexpr auto summary = "the model's own formula for the optimum";
  static constexpr unsigned needs = NESTIM_NEEDS_CLOSED_FORM;

  explicit ClosedForm(const MinimizerSetup& /*setup*/) {}

  static Claim minimize(Objective& objective, std::span<double> x) {
    if (objective.solve(x)) return {true, "the optimum has a closed form"};
    return {false, "the closed form has no finite value here"};
  }
};

}  // namespace
}  // namespace nestim

NESTIM_MINIMIZER(nestim::ClosedForm)
