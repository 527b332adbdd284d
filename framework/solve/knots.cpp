#include <bit>

#include <nestim/sdk/operation.hpp>
#include <nestim/solve/knots.hpp>

namespace nestim {
namespace {

using Operations = std::span<const nestim_operation>;

// Those of the curve's value, without its derivatives.
Operations operations_of(const Curve& curve) {
  const nestim_program program = curve.program->view();
  return {program.operations, static_cast<std::size_t>(program.outputs[0]) + 1};
}

bool is_extreme_of_two(std::uint32_t code) {
  return code == NESTIM_OP_MIN || code == NESTIM_OP_MAX;
}

bool has_pieces(const nestim_operation& node) {
  return node.code == NESTIM_OP_ABS || node.code == NESTIM_OP_SIGN ||
         is_extreme_of_two(node.code) || node.code == NESTIM_OP_LESS ||
         node.code == NESTIM_OP_LESS_EQUAL;
}

// For each node, a bit for each of the curve's variables that it holds.
std::vector<std::uint64_t> variables_in(Operations nodes) {
  std::vector<std::uint64_t> sets;
  for (const nestim_operation& node : nodes) {
    const std::uint64_t own = node.code == NESTIM_OP_PARAMETER ? std::uint64_t{1} << node.left : 0;
    sets.push_back(operand_count(node.code) == 0 ? own : sets[node.left] | sets[node.right]);
  }
  return sets;
}

// The operand that gives an operation this result beside the `other`. NaN if there is no one such.
double operand_for(std::uint32_t code, bool is_left, double result, double other) {
  // clang-format off
  switch (code) {
    case NESTIM_OP_ADD:      return result - other;
    case NESTIM_OP_SUBTRACT: return is_left ? result + other : other - result;
    case NESTIM_OP_MULTIPLY: return result / other;
    case NESTIM_OP_DIVIDE:   return is_left ? result * other : other / result;
    case NESTIM_OP_POWER:    return is_left ? std::pow(result, 1 / other)
                                            : std::log(result) / std::log(other);
    case NESTIM_OP_NEGATE:   return -result;
    case NESTIM_OP_EXP:      return std::log(result);
    case NESTIM_OP_LOG:      return std::exp(result);
    case NESTIM_OP_SQRT:     return result * result;
    case NESTIM_OP_LOG1P:    return std::expm1(result);
    case NESTIM_OP_EXPM1:    return std::log1p(result);
    case NESTIM_OP_MIN:
    case NESTIM_OP_MAX:      return result;
    default:                 return not_a_number;
  }
  // clang-format on
}

// A node, and the one that it equals at a switch; without that, 0.
using Equality = std::pair<std::uint32_t, std::optional<std::uint32_t>>;

// The simpler ones that hold wherever this does. None if it is as simple as it gets.
std::vector<Equality> parts_of(Operations nodes, const Equality& whole) {
  const auto [code, left, right, constant] = nodes[whole.first];
  const std::optional<std::uint32_t> level = whole.second;
  if (level && nodes[*level].code == NESTIM_OP_CONSTANT && nodes[*level].constant == 0)
    return {{whole.first, {}}};
  if (level && is_extreme_of_two(code))
    return {{left, level}, {*level, left}, {right, level}, {*level, right}};
  if (level) return {};
  if (code == NESTIM_OP_MULTIPLY || is_extreme_of_two(code)) return {{left, {}}, {right, {}}};
  if (code == NESTIM_OP_DIVIDE || code == NESTIM_OP_NEGATE) return {{left, {}}};
  return {};
}

// Those at which a formula changes, each way round.
std::vector<Equality> equalities_in(Operations nodes) {
  std::vector<Equality> met;
  for (const nestim_operation& node : nodes) {
    if (!has_pieces(node)) continue;
    if (operand_count(node.code) == 2) met.emplace_back(node.right, node.left);
    met.emplace_back(node.left,
                     operand_count(node.code) == 2 ? std::optional(node.right) : std::nullopt);
  }
  std::vector<Equality> simplest;
  for (std::size_t k = 0; k < met.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
    const std::vector<Equality> parts = parts_of(nodes, met[k]);
    if (parts.empty()) simplest.push_back(met[k]);
    for (const Equality& part : parts)
      if (std::ranges::count(met, part) == 0) met.push_back(part);
  }
  return simplest;
}

// How many products and functions lie between a node and the one place of a variable in it.
std::optional<int> bends_above(Operations nodes, std::span<const std::uint64_t> sets,
                               std::uint32_t index, std::size_t variable) {
  const auto has_it = [&](std::uint32_t node) { return (sets[node] >> variable & 1U) != 0; };
  if (!has_it(index)) return std::nullopt;
  int bends = 0;
  while (nodes[index].code != NESTIM_OP_PARAMETER) {
    const auto [code, left, right, constant] = nodes[index];
    if ((operand_count(code) == 2 && has_it(left) && has_it(right)) ||
        std::isnan(operand_for(code, true, 2, 2)))
      return std::nullopt;
    bends += code == NESTIM_OP_ADD || code == NESTIM_OP_SUBTRACT ? 0 : 1;
    index = has_it(left) ? left : right;
  }
  return bends;
}

bool has_predictor(Operations nodes, std::uint32_t index) {
  std::vector<bool> found;
  for (const nestim_operation& node : nodes.first(index + 1))
    found.push_back(operand_count(node.code) == 0 ? node.code == NESTIM_OP_PREDICTOR
                                                  : found[node.left] || found[node.right]);
  return found.back();
}

}  // namespace

bool Switch::holds(std::size_t other_parameter) const {
  const auto place = std::ranges::find(curve->parameters, other_parameter);
  return place != curve->parameters.end() &&
         ((sets[node] | (level ? sets[*level] : 0)) >> (place - curve->parameters.begin()) & 1U) !=
             0;
}

double Switch::breakpoint(const Model& model, std::size_t row, const double* theta) const {
  const Operations nodes = operations_of(*curve).first(sets.size());
  const auto has_variable = [&](std::size_t index) { return (sets[index] >> variable & 1U) != 0; };
  SmallVector<double, 32> values(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto [code, left, right, constant] = nodes[i];
    if (has_variable(i) || (!theta && sets[i] != 0)) continue;
    values[i] = operand_count(code) > 0 ? operate(code, values[left], values[right]) : constant;
    if (code == NESTIM_OP_PREDICTOR)
      values[i] = model.observations().predictors()[curve->predictors[left]][row];
    if (code == NESTIM_OP_PARAMETER && theta)
      values[i] = theta[model.layout().cells[0][curve->parameters[left]]];
  }
  double result = level ? values[*level] : 0;
  for (std::uint32_t index = node; nodes[index].code != NESTIM_OP_PARAMETER;) {
    const auto [code, left, right, constant] = nodes[index];
    const bool is_left = has_variable(left);
    result = operand_for(code, is_left, result, values[is_left ? right : left]);
    index = is_left ? left : right;
  }
  return result;
}

Knots::Knots(const Model& model) : model_(model) {
  for (const Argument& argument : model.problem().arguments)
    if (argument.curve && argument.curve->program) find_switches(*argument.curve);
  for (const std::size_t i : model.free())
    if (std::ranges::any_of(switches_, [&](const Switch& each) {
          return each.parameter() == model.layout().coefficients[i].parameter;
        }))
      coefficients_.push_back(i);
}

void Knots::find_switches(const Curve& curve) {
  const Operations nodes = operations_of(curve);
  if (std::ranges::none_of(nodes, has_pieces)) return;
  const std::vector<std::uint64_t> sets = variables_in(nodes);
  for (const auto& [index, level] : equalities_in(nodes)) {
    if (sets[index] == 0) continue;
    const auto variable = static_cast<std::size_t>(std::countr_zero(sets[index]));
    const auto past = sets.begin() + std::max(index, level.value_or(0)) + 1;
    Switch found{&curve, index, level, variable, {sets.begin(), past}};
    if (!std::has_single_bit(sets[index]) || (level && sets[*level] != 0)) {
      add_implicit(std::move(found));
    } else if (bends_above(nodes, sets, index, variable)) {
      switches_.push_back(std::move(found));
    }
  }
}

// Its variable is the one that is most simply solved for.
void Knots::add_implicit(Switch found) {
  const Operations nodes = operations_of(*found.curve);
  const auto is_mirror = [&](const Switch& other) {
    return other.curve == found.curve && other.level == found.node && found.level == other.node;
  };
  if (model_.problem().has_factors() || std::ranges::any_of(implicit_, is_mirror) ||
      !(has_predictor(nodes, found.node) || (found.level && has_predictor(nodes, *found.level))))
    return;
  std::optional<int> fewest;
  for (std::size_t variable = 0; variable < found.curve->parameters.size(); ++variable) {
    const std::optional<int> bends = bends_above(nodes, found.sets, found.node, variable);
    if (!bends || (fewest && *fewest <= *bends) ||
        (found.level && (found.sets[*found.level] >> variable & 1U) != 0))
      continue;
    fewest = bends;
    found.variable = variable;
  }
  if (fewest) implicit_.push_back(std::move(found));
}

std::vector<double> Knots::breakpoints(std::size_t coefficient) const {
  const Interval bounds = model_.parameter(coefficient).bounds;
  std::vector<double> found;
  for (const Switch& each : switches_) {
    for (const Segment& segment : model_.observations().observed_segments()) {
      if (model_.layout().cells[segment.cell][each.parameter()] != coefficient) continue;
      for (std::size_t row = segment.first; row < segment.first + segment.count; ++row)
        if (const double value = each.breakpoint(model_, row);
            value > bounds.lower && value < bounds.upper)
          found.push_back(value - model_.origin(coefficient));
    }
  }
  std::ranges::sort(found);
  const double least_gap = 4 * clearance_of(found);
  const auto repeats =
      std::ranges::unique(found, [&](double a, double b) { return b - a <= least_gap; });
  found.erase(repeats.begin(), repeats.end());
  return found;
}

double clearance_of(std::span<const double> breakpoints) {
  constexpr double last_digits = 16 * epsilon;
  constexpr double beside_zero = 1e-100;  // whose square is still a double
  if (breakpoints.empty()) return 0;
  return std::max(last_digits * std::max(-breakpoints.front(), breakpoints.back()), beside_zero);
}

}  // namespace nestim
