#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include <nestim/formula/graph.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

// Products up to this power stay within a few units in the last place.
constexpr double largest_expanded_power = 8;

}  // namespace

Graph::Graph() {
  constant(0);
  constant(1);
}

Node Graph::intern(const nestim_operation& operation) {
  const Key key{operation.code, operation.left, operation.right,
                std::bit_cast<std::uint64_t>(operation.constant)};
  const auto [entry, is_new] = known_.try_emplace(key, static_cast<Node>(nodes_.size()));
  if (is_new) nodes_.push_back(operation);
  if (nodes_.size() > most_operations)
    throw Error("formula",
                fmt::format("with its derivatives it takes more than the limit of {} operations",
                            most_operations),
                "Use fewer parameters, or compile the curve as a plugin.");
  return entry->second;
}

Node Graph::constant(double value) {
  return intern({.code = NESTIM_OP_CONSTANT, .constant = value == 0 ? 0 : value});
}

Node Graph::leaf(std::uint32_t code, std::size_t index) {
  return intern({.code = code, .left = static_cast<std::uint32_t>(index)});
}

Node Graph::verbatim(std::uint32_t code, Node a, Node b) { return intern({code, a, b}); }

std::optional<Node> Graph::folded(std::uint32_t code, Node a, Node b) {
  if (!is_constant(a) || !is_constant(b)) return std::nullopt;
  return constant(operate(code, nodes_[a].constant, nodes_[b].constant));
}

Node Graph::apply(std::uint32_t code, Node a, Node b) {
  if (operand_count(code) == 1) b = a;
  if (const auto value = folded(code, a, b)) return *value;
  switch (code) {
    case NESTIM_OP_NEGATE:
      return negate(a);
    case NESTIM_OP_ADD:
      return add(a, b);
    case NESTIM_OP_SUBTRACT:
      return subtract(a, b);
    case NESTIM_OP_MULTIPLY:
    case NESTIM_OP_CHAIN:
    case NESTIM_OP_DIVIDE:
      return product(code, a, b);
    case NESTIM_OP_POWER:
      return power(a, b);
    case NESTIM_OP_MIN:
    case NESTIM_OP_MAX:  // max(0, u) and max(u, 0) are one node, and alike at the tie
      return is_constant(a) ? verbatim(code, b, a) : verbatim(code, a, b);
    default:
      return verbatim(code, a, b);
  }
}

Node Graph::negate(Node a) {
  if (is_constant(a)) return constant(-nodes_[a].constant);
  return is_negation(a) ? nodes_[a].left : verbatim(NESTIM_OP_NEGATE, a, a);
}

// Makes the node positive in form, and says whether that changed its sign.
bool Graph::strip_sign(Node& node) {
  const bool is_negative = is_negation(node) || nodes_[node].constant == -1;
  if (is_negative) node = negate(node);
  return is_negative;
}

Node Graph::add(Node a, Node b) {
  if (a == zero) return b;
  if (b == zero) return a;
  if (const auto value = folded(NESTIM_OP_ADD, a, b)) return *value;
  const bool minus_a = strip_sign(a);
  const bool minus_b = strip_sign(b);
  if (minus_a != minus_b) return verbatim(NESTIM_OP_SUBTRACT, minus_a ? b : a, minus_a ? a : b);
  const Node sum = verbatim(NESTIM_OP_ADD, std::min(a, b), std::max(a, b));
  return minus_a ? negate(sum) : sum;
}

Node Graph::product(std::uint32_t code, Node a, Node b) {
  if (const auto value = folded(code, a, b)) return *value;
  const bool commutes = code != NESTIM_OP_DIVIDE;
  if (a == zero || (commutes && b == zero)) return zero;
  const bool is_negative = strip_sign(a) != strip_sign(b);
  const Key plain{NESTIM_OP_MULTIPLY, std::min(a, b), std::max(a, b), 0};
  Node result = zero;
  if (b == one) {
    result = a;
  } else if (commutes && a == one) {
    result = b;
  } else if (const auto safe = commutes ? std::nullopt : logistic(a, b)) {
    result = *safe;
  } else if (code == NESTIM_OP_MULTIPLY || (commutes && known_.contains(plain))) {
    // A chain may share a typed product: where they differ, the formula itself is NaN.
    result = verbatim(NESTIM_OP_MULTIPLY, std::min(a, b), std::max(a, b));
  } else {
    result = verbatim(code, a, b);
  }
  return is_negative ? negate(result) : result;
}

// c exp(u) / (1 + exp(u)) as c / (1 + exp(-u)), which has a value where the exponential overflows.
std::optional<Node> Graph::logistic(Node above, Node below) {
  const nestim_operation sum = nodes_[below];
  if (sum.code != NESTIM_OP_ADD || sum.left != one || nodes_[sum.right].code != NESTIM_OP_EXP)
    return std::nullopt;
  const nestim_operation top = nodes_[above];
  const bool is_factor =
      top.code == NESTIM_OP_MULTIPLY && (top.left == sum.right || top.right == sum.right);
  if (above != sum.right && !is_factor) return std::nullopt;
  const Node other = top.left == sum.right ? top.right : top.left;
  const Node falling = apply(NESTIM_OP_EXP, negate(nodes_[sum.right].left));
  return divide(is_factor ? other : one, add(one, falling));
}

Node Graph::whole_power(Node base, unsigned exponent) {
  if (exponent == 0) return one;
  const Node root = whole_power(base, exponent / 2);
  const Node square = multiply(root, root);
  return exponent % 2 == 1 ? multiply(square, base) : square;
}

Node Graph::power(Node base, Node exponent) {
  if (!is_constant(exponent)) {
    // The derivative needs the logarithm, and if it comes first the evaluator can start from it.
    apply(NESTIM_OP_LOG, base);
    return verbatim(NESTIM_OP_POWER, base, exponent);
  }
  const double value = nodes_[exponent].constant;
  const double size = std::abs(value);
  if (size > largest_expanded_power || 2 * size != std::floor(2 * size))
    return verbatim(NESTIM_OP_POWER, base, exponent);
  Node result = whole_power(base, static_cast<unsigned>(size));
  if (size != std::floor(size)) result = multiply(result, verbatim(NESTIM_OP_SQRT, base, base));
  return value < 0 ? reciprocal(result) : result;
}

Node Graph::insert(std::span<const nestim_operation> formula, std::span<const Node> leaves) {
  std::vector<Node> copies;
  for (const auto& [code, left, right, value] : formula) {
    if (operand_count(code) == 0)
      copies.push_back(code == NESTIM_OP_CONSTANT ? constant(value) : leaves[left]);
    else
      copies.push_back(apply(code, copies[left], copies[right]));
  }
  return copies.back();
}

std::vector<bool> Graph::needed_by(std::span<const Node> roots) const {
  std::vector<bool> needed(nodes_.size());
  for (const Node root : roots) needed[root] = true;
  for (std::size_t i = nodes_.size(); i-- > 0;) {
    if (!needed[i] || operand_count(nodes_[i].code) == 0) continue;
    needed[nodes_[i].left] = true;
    needed[nodes_[i].right] = true;
  }
  return needed;
}

std::vector<nestim_operation> Graph::extract(std::span<Node> roots) const {
  const std::vector<bool> needed = needed_by(roots);
  std::vector<Node> renumbered(nodes_.size());
  std::vector<nestim_operation> kept;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (!needed[i]) continue;
    renumbered[i] = static_cast<Node>(kept.size());
    nestim_operation& copy = kept.emplace_back(nodes_[i]);
    if (operand_count(copy.code) == 0) continue;
    copy.left = renumbered[copy.left];
    copy.right = renumbered[copy.right];
  }
  for (Node& root : roots) root = renumbered[root];
  return kept;
}

}  // namespace nestim
