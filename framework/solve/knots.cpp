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

// The value of the one parameter in a node that makes it equal to `result`, given the `values` of
// the nodes that hold none.
double parameter_for(Operations nodes, std::span<const std::uint64_t> sets,
                     std::span<const double> values, std::uint32_t index, double result) {
  while (nodes[index].code != NESTIM_OP_PARAMETER) {
    const auto [code, left, right, constant] = nodes[index];
    const bool is_left = sets[left] != 0;
    if (is_left && operand_count(code) == 2 && sets[right] != 0) return not_a_number;
    result = operand_for(code, is_left, result, values[is_left ? right : left]);
    index = is_left ? left : right;
  }
  return result;
}

}  // namespace

Knots::Knots(const Model& model) : model_(model) {
  for (const Argument& argument : model.problem().arguments)
    if (argument.curve && argument.curve->program) find_switches(*argument.curve);
  for (const std::size_t i : model.free())
    if (std::ranges::any_of(switches_, [&](const Switch& each) {
          return each.curve->parameters[each.variable] == model.layout().coefficients[i].parameter;
        }))
      coefficients_.push_back(i);
}

void Knots::find_switches(const Curve& curve) {
  const Operations nodes = operations_of(curve);
  if (std::ranges::none_of(nodes, has_pieces)) return;
  const std::vector<std::uint64_t> sets = variables_in(nodes);

  // Pairs of nodes that are equal at a switch. Each is taken apart until it holds one parameter.
  using Pair = std::pair<std::uint32_t, std::optional<std::uint32_t>>;
  std::vector<Pair> pairs;
  const auto add = [&](std::uint32_t node, std::optional<std::uint32_t> level) {
    if (level && nodes[*level].code == NESTIM_OP_CONSTANT && nodes[*level].constant == 0)
      level.reset();
    if (std::ranges::count(pairs, Pair{node, level}) == 0) pairs.emplace_back(node, level);
  };
  for (const nestim_operation& node : nodes) {
    if (!has_pieces(node)) continue;
    if (operand_count(node.code) == 2) add(node.right, node.left);
    add(node.left, operand_count(node.code) == 2 ? std::optional(node.right) : std::nullopt);
  }
  for (std::size_t k = 0; k < pairs.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
    const auto [index, level] = pairs[k];
    const auto [code, left, right, constant] = nodes[index];
    if (is_extreme_of_two(code) && level) {
      for (const std::uint32_t operand : {left, right}) {
        add(operand, level);
        add(*level, operand);
      }
    } else if (!level && (code == NESTIM_OP_MULTIPLY || is_extreme_of_two(code))) {
      add(left, level);
      add(right, level);
    } else if (!level && (code == NESTIM_OP_DIVIDE || code == NESTIM_OP_NEGATE)) {
      add(left, level);
    } else if (std::has_single_bit(sets[index]) && (!level || sets[*level] == 0)) {
      switches_.push_back(
          {&curve, index, level, static_cast<std::size_t>(std::countr_zero(sets[index]))});
    }
  }
}

std::vector<double> Knots::breakpoints(std::size_t coefficient) const {
  const Observations& observations = model_.observations();
  const Interval bounds = model_.parameter(coefficient).bounds;
  std::vector<double> found;
  for (const auto& [curve, index, level, variable] : switches_) {
    const Operations nodes = operations_of(*curve).first(std::max(index, level.value_or(0)) + 1);
    const std::vector<std::uint64_t> sets = variables_in(nodes);
    std::vector<double> values(nodes.size());
    for (const Segment& segment : observations.observed_segments()) {
      if (model_.layout().cells[segment.cell][curve->parameters[variable]] != coefficient) continue;
      for (std::size_t row = segment.first; row < segment.first + segment.count; ++row) {
        for (std::size_t i = 0; i < nodes.size(); ++i) {
          const auto [code, left, right, constant] = nodes[i];
          if (sets[i] != 0) continue;
          values[i] =
              operand_count(code) > 0 ? operate(code, values[left], values[right]) : constant;
          if (code == NESTIM_OP_PREDICTOR)
            values[i] = observations.predictors()[curve->predictors[left]][row];
        }
        const double value = parameter_for(nodes, sets, values, index, level ? values[*level] : 0);
        if (value > bounds.lower && value < bounds.upper)
          found.push_back(value - model_.origin(coefficient));
      }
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
