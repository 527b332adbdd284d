// Rosenbrock's valley in n variables, to be replaced by your function.
#include <array>
#include <span>
#include <stdexcept>
#include <vector>

#include <nestim/sdk/objective.hpp>

// Derivatives are exact. For code that must work in double, write that here: it is differenced.
using Number = nestim::Traced;

struct MyObjective {
  static constexpr auto name = "my-plugin";
  static constexpr auto summary = "Rosenbrock's valley";

  // Optional: the name, summary, default, least and greatest value of each option.
  static constexpr std::array options{nestim_option{"n", "how many variables", 2, 2, 2000}};
  explicit MyObjective(const double* values) : n(static_cast<std::size_t>(values[0])) {
    if (static_cast<double>(n) != values[0]) throw std::invalid_argument("n must be whole");
  }

  // Each has a name, and perhaps a start, a lower and an upper bound: {{"a", 1, 0, 5}, {"b"}}.
  std::vector<nestim::Variable> variables() const { return nestim::numbered({"x", 0.5}, n); }

  // Call exp, log and the like without std::. For a sum of squares, write in place of this:
  //   void residuals(std::span<const Number> x, std::vector<Number>& r) const
  Number value(std::span<const Number> x) const {
    Number sum = 0;
    for (std::size_t i = 0; i + 1 < n; ++i)
      sum += 100 * pow(x[i + 1] - x[i] * x[i], 2) + pow(1 - x[i], 2);
    return sum;
  }

  std::size_t n;
};

NESTIM_OBJECTIVE(MyObjective)
