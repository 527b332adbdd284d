#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include <nestim/formula/conditions.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/support/ascii.hpp>
#include <nestim/support/random.hpp>

namespace nestim {
namespace {

bool is_comparison(const nestim_operation& node) {
  return node.code == NESTIM_OP_LESS || node.code == NESTIM_OP_LESS_EQUAL ||
         node.code == NESTIM_OP_EQUAL;
}

// The two neighbouring values of a symbol between which a condition changes, by bisection.
std::optional<std::pair<double, double>> change_of(const Formula& condition,
                                                   std::vector<double> values, std::size_t symbol,
                                                   double other) {
  const auto at = [&](double value) {
    values[symbol] = value;
    return condition.evaluate(values);
  };
  double one = values[symbol];
  const double first = at(one);
  if (first + at(other) != 1) return std::nullopt;
  for (double middle = std::midpoint(one, other); middle != one && middle != other;
       middle = std::midpoint(one, other))
    (at(middle) == first ? one : other) = middle;
  return std::pair(one, other);
}

// It is tried at arbitrary points, and must be seen to meet at some.
bool jumps_at(const Formula& formula, std::size_t comparison, std::size_t symbol) {
  constexpr int points = 200;
  constexpr double powers = 12;      // of e, among which sizes are drawn
  constexpr double rounding = 1e-6;  // of the formula's size, which may be what is left of a sum
  Formula condition = formula;
  condition.nodes.resize(comparison + 1);
  Formula gap = condition;
  gap.nodes.back().code = NESTIM_OP_SUBTRACT;
  RandomStream random(1);
  const auto draw = [&] { return std::exp(powers * (random.uniform() - 0.5)); };
  bool meets = false;
  std::vector<double> values(formula.symbols.size());
  for (int point = 0; point < points; ++point) {
    const double size = draw();
    for (double& value : values) value = size * (0.5 + random.uniform());
    if (point % 4 < 2) values[symbol] *= -1;
    const double other = (point % 2 == 0 ? 1 : -1) * draw();
    const auto change = change_of(condition, values, symbol, other);
    if (!change) continue;
    // A side that passes through infinity, as 1/c does, meets the other nowhere.
    const double first_gap = std::abs(gap.evaluate(values));
    values[symbol] = change->first;
    if (!(std::abs(gap.evaluate(values)) < first_gap)) continue;
    // Clear of the tie, at which both x < c and x > c are false.
    const double step = change->second - change->first;
    const auto beside = [&](double steps) {
      values[symbol] = change->first + steps * step;
      return formula.evaluate(values);
    };
    const double jump = std::abs(beside(8) - beside(-8));
    const double slope = std::abs(beside(-8) - beside(-8 / rounding));
    if (jump > slope + rounding * std::abs(beside(8))) return true;
    meets |= std::isfinite(jump);
  }
  return !meets;
}

}  // namespace

bool has_condition(const Formula& formula) {
  return std::ranges::any_of(formula.nodes, is_comparison) ||
         std::ranges::any_of(formula.symbols, &Symbol::is_indicator);
}

bool jumps_with(const Formula& formula, std::size_t symbol) {
  std::vector<bool> holds_it;
  for (const nestim_operation& node : formula.nodes) {
    const unsigned operands = operand_count(node.code);
    holds_it.push_back(operands == 0
                           ? node.code == NESTIM_OP_PARAMETER && node.left == symbol
                           : holds_it[node.left] || (operands == 2 && holds_it[node.right]));
    if (holds_it.back() && is_comparison(node) && jumps_at(formula, holds_it.size() - 1, symbol))
      return true;
  }
  return false;
}

std::string as_typed(const std::string& name) {
  const bool is_word =
      !name.empty() && !ascii::is_digit(name[0]) && std::ranges::all_of(name, [](char c) {
        return ascii::is_alphanumeric(c) || c == '_' || c == '.';
      });
  return is_word ? name : '`' + name + '`';
}

}  // namespace nestim
