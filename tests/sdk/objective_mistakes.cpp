// An objective with the one mistake that a macro selects. The compiler must say what to write.
#include <nestim/sdk/objective.hpp>

using nestim::Traced;

struct Mistaken {
  static constexpr auto name = "mistaken";
#ifdef MISTAKE_variables
  static constexpr std::array variables{"x"};
#else
  static std::vector<nestim::Variable> variables() { return {{"x"}}; }
#endif
#ifdef MISTAKE_constructor
  static constexpr std::array options{nestim_option{"n", "", 1, 1, 2}};
#endif

#if defined(MISTAKE_value)
  static double value(std::span<const Traced> x) { return value_of(x[0]); }
#elif defined(MISTAKE_residuals)
  static std::vector<Traced> residuals(std::span<const Traced> x) { return {x[0]}; }
#elif defined(MISTAKE_value_of)
  static Traced value(std::span<const Traced> x) {
    double sum = 0;
    return sum += x[0];
  }
#else
  static Traced value(std::span<const Traced> x) { return x[0]; }
#endif
#ifdef MISTAKE_remove
  static void residuals(std::span<const Traced> x, std::vector<Traced>& r) { r = {x[0]}; }
#endif
};

NESTIM_OBJECTIVE(Mistaken)
