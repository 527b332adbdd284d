// Any text, as a model and as a filter, gives a result or an Error.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <nestim/formula/filter.hpp>
#include <nestim/formula/formula.hpp>
#include <nestim/formula/program.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/support/error.hpp>

namespace {

using namespace nestim;

void require(bool holds) {
  if (!holds) std::abort();
}

void try_model(std::string_view text) {
  const Formula formula = parse_model_formula(text, "").location;
  std::vector<std::size_t> parameters;
  std::vector<std::size_t> predictors;
  for (std::size_t i = 0; i < formula.symbols.size(); ++i)
    (i % 3 == 1 ? predictors : parameters).push_back(i);

  const Program program(formula, parameters, predictors, text.size() % 2 == 0);
  const nestim_program view = program.view();
  for (std::uint32_t i = 0; i < view.operation_count; ++i) {
    const nestim_operation& operation = view.operations[i];
    require(operand_count(operation.code) == 0 || (operation.left < i && operation.right < i));
  }

  const std::vector<std::size_t> linear = linear_symbols(formula, parameters);
  if (linear.empty()) return;
  const Formula curvature = formula.derivative(linear.front()).derivative(linear.back());
  require(curvature.evaluate(std::vector(formula.symbols.size(), 0.7)) == 0);
}

void try_filter(std::string_view text) {
  Filter filter(text, "");
  for (std::uint32_t i = 0; i < filter.names().size(); ++i)
    filter.set(i, 0, text, {static_cast<Filter::Cell::Kind>((text.size() + i) % 3), 1});
  filter.decide(1);
  const Filter::Decision decision = filter.decision(0);
  require(decision.outcome != Filter::Outcome::fault || decision.column < filter.names().size());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto attempt : {try_model, try_filter}) {
    try {
      attempt({reinterpret_cast<const char*>(data), size});
    } catch (const Error&) {
      continue;
    }
  }
  return 0;
}
