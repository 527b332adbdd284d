// Forward differentiation of a graph. Two habits keep derivatives finite wherever the value is:
//  - Every product is a chain, which a zero factor settles, and every quotient is a chain with a
//    reciprocal. So (x/c)^b at x = 0 has the derivatives 0, and not 0 times infinity.
//  - Factors are multiplied from the outside in. In a logistic, 1/(1 + exp u) then meets exp u
//    before u' can make it overflow, and all the variables inside u share that product.

#include <numbers>

#include <nestim/formula/derivative.hpp>
#include <nestim/sdk/operation.hpp>

namespace nestim {
namespace {

// Keeps the work for a long product in proportion to its length.
constexpr unsigned deepest_regrouping = 6;

// factor * ((p * q) * r) as ((factor * p) * q) * r.
Node scaled(Graph& graph, Node factor, Node slope, unsigned depth = 0) {
  const nestim_operation inner = graph[slope];
  if (inner.code == NESTIM_OP_NEGATE) return graph.negate(scaled(graph, factor, inner.left, depth));
  if (inner.code != NESTIM_OP_CHAIN || depth == deepest_regrouping)
    return graph.chain(factor, slope);
  return graph.chain(scaled(graph, factor, inner.left, depth + 1), inner.right);
}

// height * exp(-rate * a^2)
Node bell(Graph& graph, double height, double rate, Node a) {
  const Node exponent = graph.multiply(graph.constant(rate), graph.multiply(a, a));
  return graph.chain(graph.constant(height), graph.apply(NESTIM_OP_EXP, graph.negate(exponent)));
}

// The derivative of `node` in its first operand, the only one that can have a say.
Node outer_slope(Graph& graph, Node node) {
  const Node a = graph[node].left;
  switch (graph[node].code) {
    case NESTIM_OP_EXP:
      return node;
    case NESTIM_OP_LOG:
      return graph.reciprocal(a);
    case NESTIM_OP_SQRT:
      return graph.divide(graph.constant(0.5), node);
    case NESTIM_OP_ABS:
      return graph.apply(NESTIM_OP_SIGN, a);
    case NESTIM_OP_SIN:
      return graph.apply(NESTIM_OP_COS, a);
    case NESTIM_OP_COS:
      return graph.negate(graph.apply(NESTIM_OP_SIN, a));
    case NESTIM_OP_TAN:
      return graph.add(Graph::one, graph.multiply(node, node));
    case NESTIM_OP_ATAN:
      return graph.reciprocal(graph.add(Graph::one, graph.multiply(a, a)));
    case NESTIM_OP_TANH:
      return graph.subtract(Graph::one, graph.multiply(node, node));
    case NESTIM_OP_ERF:
      return bell(graph, 2 * std::numbers::inv_sqrtpi, 1, a);
    case NESTIM_OP_ERFC:
      return graph.negate(bell(graph, 2 * std::numbers::inv_sqrtpi, 1, a));
    case NESTIM_OP_PNORM:
      return bell(graph, std::numbers::inv_sqrtpi / std::numbers::sqrt2, 0.5, a);
    case NESTIM_OP_LOGISTIC:  // not 1 - node, which is 0 all through the upper tail
      return graph.chain(node, graph.apply(NESTIM_OP_LOGISTIC, graph.negate(a)));
    case NESTIM_OP_LOG1P:
      return graph.reciprocal(graph.add(Graph::one, a));
    case NESTIM_OP_EXPM1:
      return graph.apply(NESTIM_OP_EXP, a);
    case NESTIM_OP_LGAMMA:
      return graph.apply(NESTIM_OP_POLYGAMMA, a, Graph::zero);
    case NESTIM_OP_POLYGAMMA:
      return graph.apply(NESTIM_OP_POLYGAMMA, a, graph.add(graph[node].right, Graph::one));
    default:  // the sign, and comparisons
      return Graph::zero;
  }
}

Node power_slope(Graph& graph, Node node, Node base_slope, Node exponent_slope) {
  const Node base = graph[node].left;
  const Node exponent = graph[node].right;
  // Verbatim, so that the evaluator sees it and divides where it can.
  const Node lowered = graph.verbatim(NESTIM_OP_POWER, base,
                                      graph.verbatim(NESTIM_OP_SUBTRACT, exponent, Graph::one));
  const Node in_base = scaled(graph, graph.chain(exponent, lowered), base_slope);
  const Node logarithm = graph.apply(NESTIM_OP_LOG, base);
  return graph.add(in_base, scaled(graph, graph.chain(node, logarithm), exponent_slope));
}

// That of the operand that is chosen: at a tie, the first.
Node extreme_slope(Graph& graph, Node node, Node da, Node db) {
  const auto [code, a, b, constant] = graph[node];
  const Node takes_b =
      code == NESTIM_OP_MIN ? graph.apply(NESTIM_OP_LESS, b, a) : graph.apply(NESTIM_OP_LESS, a, b);
  const Node in_a = scaled(graph, graph.subtract(Graph::one, takes_b), da);
  return graph.add(in_a, scaled(graph, takes_b, db));
}

// From the derivatives of the node's operands.
Node slope_of(Graph& graph, Node node, Node da, Node db) {
  const Node a = graph[node].left;
  const Node b = graph[node].right;
  switch (const std::uint32_t code = graph[node].code) {
    case NESTIM_OP_NEGATE:
    case NESTIM_OP_ADD:
    case NESTIM_OP_SUBTRACT:
      return graph.apply(code, da, db);
    case NESTIM_OP_MULTIPLY:
    case NESTIM_OP_CHAIN: {
      if (a == b) return scaled(graph, graph.chain(graph.constant(2), a), da);
      const Node in_a = scaled(graph, b, da);
      return graph.add(in_a, scaled(graph, a, db));
    }
    case NESTIM_OP_DIVIDE: {
      // Never the square of the denominator, which overflows long before the quotient does.
      const Node inverse = graph.reciprocal(b);
      const Node in_a = scaled(graph, inverse, da);
      return graph.subtract(in_a, graph.chain(node, scaled(graph, inverse, db)));
    }
    case NESTIM_OP_POWER:
      return power_slope(graph, node, da, db);
    case NESTIM_OP_MIN:
    case NESTIM_OP_MAX:
      return extreme_slope(graph, node, da, db);
    default:
      return scaled(graph, outer_slope(graph, node), da);
  }
}

}  // namespace

std::vector<Node> differentiate(Graph& graph, std::span<const Node> roots, Node variable) {
  const std::vector<bool> needed = graph.needed_by(roots);
  std::vector<Node> slopes(needed.size(), Graph::zero);
  slopes[variable] = Graph::one;
  for (Node node = variable; node < needed.size(); ++node) {
    const nestim_operation operation = graph[node];
    if (!needed[node] || operand_count(operation.code) == 0) continue;
    const Node da = slopes[operation.left];
    const Node db = slopes[operation.right];
    if (da != Graph::zero || db != Graph::zero) slopes[node] = slope_of(graph, node, da, db);
  }
  std::vector<Node> derivatives;
  for (const Node root : roots) derivatives.push_back(slopes[root]);
  return derivatives;
}

}  // namespace nestim
