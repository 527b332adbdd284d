// Formulas as users type them: models, covariates and derived quantities.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/abi/nestim.h>

namespace nestim {

// A name in a formula, or a call such as quantile(0.1) of a function that the caller supplies.
struct Symbol {
  std::string name;
  bool is_call = false;
  double argument = 0;  // of a call: a constant expression
  // Of a comparison with text, which is 1 or 0. The name is then that of indicator_name().
  std::string column, label;

  bool is_indicator() const { return !column.empty(); }
};

// "sex == 'male'"
std::string indicator_name(std::string_view column, std::string_view label);

// Arithmetic over symbols, as a graph in which operands come before their uses and equal
// subexpressions are one node. NESTIM_OP_PARAMETER stands for any symbol, `left` being its index.
struct Formula {
  std::vector<nestim_operation> nodes;  // the last is the result
  std::vector<Symbol> symbols;          // in order of first appearance

  // With one value per symbol, in plain scalar arithmetic.
  double evaluate(std::span<const double> values) const;
  // Over the same symbols.
  Formula derivative(std::size_t symbol) const;
  // With every use of the name replaced. Symbols of equal name become one.
  Formula substituted(std::string_view name, const Formula& replacement) const;
};

// Makes a symbol a constant, which has no derivative: that of x^n in n at a negative x would not
// exist.
void fix_symbol(Formula& formula, std::size_t symbol, double value);

struct ModelFormula {
  Formula response;  // left of ~
  Formula location;
};

// A constraint, as a formula that must be 0 or at most 0.
struct ConstraintFormula {
  std::string text;
  Formula excess;
  bool is_equality;
  bool is_reversed;  // the excess is the right side less the left
};

// The number that a name stands for, if any.
using Constants = std::function<std::optional<double>(std::string_view)>;

// Mistakes throw an Error at `place` that shows the text with a caret under the fault.
// `calls` are the extra functions that this formula may use; one listed as "mean()" takes nothing.
Formula parse_formula(std::string_view text, std::string_view place,
                      std::span<const std::string> calls = {}, const Constants& constants = {});
ModelFormula parse_model_formula(std::string_view text, std::string_view place);
// One such as 0 <= x <= 1 gives two.
std::vector<ConstraintFormula> parse_constraints(std::string_view text, std::string_view place);

}  // namespace nestim
