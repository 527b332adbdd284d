#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <nestim/formula/derivative.hpp>
#include <nestim/formula/formula.hpp>
#include <nestim/formula/graph.hpp>
#include <nestim/formula/parser.hpp>
#include <nestim/formula/program.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_symbols = most_formula_parameters + most_formula_predictors;

// A graph, with the symbols that its leaves stand for.
struct Builder {
  Graph graph;
  std::vector<Symbol> symbols;

  Node leaf(const Symbol& symbol) {
    const auto is_same = [&](const Symbol& other) {
      return other.name == symbol.name && other.is_call == symbol.is_call &&
             other.argument == symbol.argument;
    };
    const std::size_t index = std::ranges::find_if(symbols, is_same) - symbols.begin();
    if (index == symbols.size()) symbols.push_back(symbol);
    return graph.leaf(NESTIM_OP_PARAMETER, index);
  }

  Node insert(const Formula& formula) {
    std::vector<Node> leaves;
    leaves.reserve(formula.symbols.size());
    for (const Symbol& symbol : formula.symbols) leaves.push_back(leaf(symbol));
    return graph.insert(formula.nodes, leaves);
  }

  Formula finish(Node result) { return {graph.extract({&result, 1}), std::move(symbols)}; }
};

using Term = SyntaxNode::Kind;

// The name and the text that a term compares; nulls unless it does.
std::pair<const SyntaxNode*, const SyntaxNode*> name_and_text(const Syntax& syntax,
                                                              const SyntaxNode& term) {
  if (term.kind != Term::equal) return {};
  if (syntax[term.left].kind == Term::text) return {&syntax[term.right], &syntax[term.left]};
  if (syntax[term.right].kind == Term::text) return {&syntax[term.left], &syntax[term.right]};
  return {};
}

// A name that is only compared with text is no symbol of its own.
std::vector<bool> computed_with(const Syntax& syntax) {
  std::vector<bool> is_used(syntax.size());
  is_used.back() = true;
  for (const SyntaxNode& term : syntax)
    if ((term.kind == Term::arithmetic || term.is_condition()) &&
        !name_and_text(syntax, term).first)
      is_used[term.left] = is_used[term.right] = true;
  return is_used;
}

// Of a term that has operands. A condition is 1 or 0.
Node operation_of(Graph& graph, const SyntaxNode& term, Node a, Node b) {
  // clang-format off
  switch (term.kind) {
    case Term::truth:         return a;
    case Term::equal:         return graph.apply(NESTIM_OP_EQUAL, a, b);
    case Term::less:          return graph.apply(NESTIM_OP_LESS, a, b);
    case Term::less_or_equal: return graph.apply(NESTIM_OP_LESS_EQUAL, a, b);
    case Term::both:          return graph.multiply(a, b);
    case Term::either:        return graph.subtract(graph.add(a, b), graph.multiply(a, b));
    case Term::negation:      return graph.subtract(Graph::one, a);
    default:                  return graph.apply(term.code, a, b);
  }
  // clang-format on
}

Formula from_syntax(const Syntax& syntax, std::string_view place) {
  Builder builder;
  const std::vector<bool> is_used = computed_with(syntax);
  std::vector<Node> nodes;
  for (const SyntaxNode& term : syntax) {
    if (const auto [name, label] = name_and_text(syntax, term); name)
      nodes.push_back(builder.leaf({.name = indicator_name(name->text, label->text),
                                    .column = name->text,
                                    .label = label->text}));
    else if (term.kind == Term::number)
      nodes.push_back(builder.graph.constant(term.number));
    else if (term.kind == Term::text || (term.kind == Term::name && !is_used[nodes.size()]))
      nodes.push_back(Graph::zero);
    else if (term.kind == Term::name || term.kind == Term::call)
      nodes.push_back(builder.leaf({term.text, term.kind == Term::call, term.number}));
    else
      nodes.push_back(operation_of(builder.graph, term, nodes[term.left], nodes[term.right]));
    if (builder.symbols.size() > most_symbols)
      throw Error(place,
                  fmt::format("the formula has too many names: the limit is {}", most_symbols));
  }
  return builder.finish(nodes.back());
}

}  // namespace

std::string indicator_name(std::string_view column, std::string_view label) {
  return fmt::format("{} == '{}'", column, label);
}

double Formula::evaluate(std::span<const double> values) const {
  // A response is transformed row by row, so short formulas stay off the heap.
  std::array<double, 64> few;
  std::vector<double> many(nodes.size() > few.size() ? nodes.size() : 0);
  double* results = many.empty() ? few.data() : many.data();
  double result = not_a_number;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto& [code, left, right, constant] = nodes[i];
    if (operand_count(code) == 0)
      result = code == NESTIM_OP_CONSTANT ? constant : values[left];
    else
      result = operate(code, results[left], results[right]);
    results[i] = result;
  }
  return result;
}

Formula Formula::derivative(std::size_t symbol) const {
  Builder builder;
  const Node root = builder.insert(*this);
  const Node variable = builder.leaf(symbols[symbol]);
  return builder.finish(differentiate(builder.graph, {&root, 1}, variable).front());
}

Formula Formula::substituted(std::string_view name, const Formula& replacement) const {
  Builder builder;
  std::vector<Node> leaves;
  for (const Symbol& symbol : symbols) {
    const bool is_replaced = !symbol.is_call && symbol.name == name;
    leaves.push_back(is_replaced ? builder.insert(replacement) : builder.leaf(symbol));
  }
  return builder.finish(builder.graph.insert(nodes, leaves));
}

void fix_symbol(Formula& formula, std::size_t symbol, double value) {
  for (nestim_operation& node : formula.nodes)
    if (node.code == NESTIM_OP_PARAMETER && node.left == symbol)
      node = {.code = NESTIM_OP_CONSTANT, .constant = value};
}

Formula parse_formula(std::string_view text, std::string_view place,
                      std::span<const std::string> calls, const Constants& constants) {
  return from_syntax(parse_arithmetic(text, place, calls, constants), place);
}

std::vector<ConstraintFormula> parse_constraints(std::string_view text, std::string_view place) {
  std::vector<ConstraintFormula> constraints;
  for (const RelationSyntax& typed : parse_relations(text, place)) {
    Builder builder;
    const Node left = builder.insert(from_syntax(typed.left, place));
    const Node right = builder.insert(from_syntax(typed.right, place));
    const bool is_reversed = typed.relation == Relation::at_least;
    const Node excess =
        is_reversed ? builder.graph.subtract(right, left) : builder.graph.subtract(left, right);
    constraints.push_back(
        {typed.text, builder.finish(excess), typed.relation == Relation::equal, is_reversed});
  }
  return constraints;
}

ModelFormula parse_model_formula(std::string_view text, std::string_view place) {
  const ModelSyntax syntax = parse_model(text, place);
  return {from_syntax(syntax.response, place), from_syntax(syntax.location, place)};
}

}  // namespace nestim
