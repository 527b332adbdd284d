#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include <nestim/formula/derivative.hpp>
#include <nestim/formula/graph.hpp>
#include <nestim/formula/program.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

std::uint32_t count_within(std::span<const std::size_t> symbols, std::size_t limit,
                           std::string_view what) {
  if (symbols.size() > limit)
    throw Error("formula",
                fmt::format("it has {} {}, and the limit is {}", symbols.size(), what, limit));
  return static_cast<std::uint32_t>(symbols.size());
}

// The value with its first and second derivatives, in the order of the ABI's columns.
std::vector<Node> derivative_columns(Graph& graph, Node value, std::span<const Node> variables) {
  const std::size_t count = variables.size();
  std::vector<Node> columns(column_count(count, 2), value);
  for (std::size_t i = 0; i < count; ++i)
    columns[1 + i] = differentiate(graph, {&value, 1}, variables[i]).front();
  for (std::size_t i = 0; i < count; ++i) {
    const std::vector<Node> row = differentiate(graph, {&columns[1], i + 1}, variables[i]);
    std::ranges::copy(row, &columns[second_column(count, i, 0)]);
  }
  return columns;
}

bool is_linear(const Formula& formula, std::span<const std::size_t> symbols) {
  std::vector<bool> depends(formula.nodes.size());
  for (std::size_t i = 0; i < depends.size(); ++i) {
    const auto& [code, left, right, constant] = formula.nodes[i];
    if (operand_count(code) == 0) {
      depends[i] = code == NESTIM_OP_PARAMETER && std::ranges::count(symbols, left) > 0;
      continue;
    }
    depends[i] = depends[left] || (operand_count(code) == 2 && depends[right]);
    const bool is_sum =
        code == NESTIM_OP_ADD || code == NESTIM_OP_SUBTRACT || code == NESTIM_OP_NEGATE;
    const bool is_product = code == NESTIM_OP_MULTIPLY || code == NESTIM_OP_CHAIN;
    const bool only_scales = (is_product && depends[left] != depends[right]) ||
                             (code == NESTIM_OP_DIVIDE && !depends[right]);
    if (depends[i] && !is_sum && !only_scales) return false;
  }
  return true;
}

}  // namespace

Program::Program(const Formula& formula, std::span<const std::size_t> parameters,
                 std::span<const std::size_t> predictors, bool in_predictors)
    : parameter_count_(count_within(parameters, most_formula_parameters, "parameters")),
      predictor_count_(count_within(predictors, most_formula_predictors, "columns")) {
  Graph graph;
  std::vector<Node> leaves(formula.symbols.size());
  std::vector<Node> variables;
  for (std::size_t i = 0; i < parameters.size(); ++i)
    variables.push_back(leaves[parameters[i]] = graph.leaf(NESTIM_OP_PARAMETER, i));
  for (std::size_t i = 0; i < predictors.size(); ++i) {
    leaves[predictors[i]] = graph.leaf(NESTIM_OP_PREDICTOR, i);
    if (in_predictors) variables.push_back(leaves[predictors[i]]);
  }

  const Node value = graph.insert(formula.nodes, leaves);
  const std::vector<Node> columns = derivative_columns(graph, value, variables);
  std::vector<Node> renumbered = columns;
  operations_ = graph.extract(renumbered);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool vanishes = i > 0 && columns[i] == Graph::zero;
    outputs_.push_back(vanishes ? -1 : static_cast<std::int32_t>(renumbered[i]));
  }
}

nestim_program Program::view() const {
  return {.parameter_count = parameter_count_,
          .predictor_count = predictor_count_,
          .operation_count = static_cast<std::uint32_t>(operations_.size()),
          .operations = operations_.data(),
          .outputs = outputs_.data()};
}

// Greedy, from each candidate in turn: in a*(b*x + c), starting from a would shut out b and c.
std::vector<std::size_t> linear_symbols(const Formula& formula,
                                        std::span<const std::size_t> candidates) {
  std::vector<std::size_t> best;
  for (const std::size_t seed : candidates) {
    if (std::ranges::count(best, seed) > 0 || !is_linear(formula, {&seed, 1})) continue;
    std::vector<std::size_t> chosen{seed};
    for (const std::size_t candidate : candidates) {
      chosen.push_back(candidate);
      if (!is_linear(formula, chosen)) chosen.pop_back();
    }
    chosen.erase(chosen.begin());  // the seed also took its place among the candidates
    if (chosen.size() > best.size()) best = chosen;
  }
  return best;
}

}  // namespace nestim
