// Builds arithmetic in which equal subexpressions are one node, simplifying as it goes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include <nestim/abi/nestim.h>

namespace nestim {

inline constexpr std::size_t most_operations = 100'000;

using Node = std::uint32_t;

// Nothing typed but a logistic is rearranged, so it rounds as written. Signs move outwards, where
// they cancel or join a sum. A node of one operand has it as both `left` and `right`.
class Graph {
 public:
  static constexpr Node zero = 0;
  static constexpr Node one = 1;

  Graph();

  nestim_operation operator[](Node node) const { return nodes_[node]; }
  std::size_t size() const { return nodes_.size(); }

  Node constant(double value);
  Node leaf(std::uint32_t code, std::size_t index);
  Node apply(std::uint32_t code, Node a, Node b);
  Node apply(std::uint32_t code, Node a) { return apply(code, a, a); }
  // Without simplifying.
  Node verbatim(std::uint32_t code, Node a, Node b);

  Node negate(Node a);
  Node add(Node a, Node b);
  Node subtract(Node a, Node b) { return add(a, negate(b)); }
  Node multiply(Node a, Node b) { return product(NESTIM_OP_MULTIPLY, a, b); }
  Node chain(Node a, Node b) { return product(NESTIM_OP_CHAIN, a, b); }
  Node divide(Node a, Node b) { return product(NESTIM_OP_DIVIDE, a, b); }
  Node reciprocal(Node a) { return divide(one, a); }

  // Copies the nodes of a Formula, with `leaves` in the place of its symbols.
  Node insert(std::span<const nestim_operation> formula, std::span<const Node> leaves);

  // For each node, whether the roots depend on it.
  std::vector<bool> needed_by(std::span<const Node> roots) const;
  // The nodes that the roots depend on, in order. The roots are renumbered to match.
  std::vector<nestim_operation> extract(std::span<Node> roots) const;

 private:
  using Key = std::tuple<std::uint32_t, Node, Node, std::uint64_t>;

  Node intern(const nestim_operation& operation);
  Node product(std::uint32_t code, Node a, Node b);
  std::optional<Node> logistic(Node above, Node below);
  Node power(Node base, Node exponent);
  Node whole_power(Node base, unsigned exponent);
  std::optional<Node> folded(std::uint32_t code, Node a, Node b);
  bool is_negation(Node node) const { return nodes_[node].code == NESTIM_OP_NEGATE; }
  bool is_constant(Node node) const { return nodes_[node].code == NESTIM_OP_CONSTANT; }
  bool strip_sign(Node& node);

  std::vector<nestim_operation> nodes_;
  std::map<Key, Node> known_;
};

}  // namespace nestim
