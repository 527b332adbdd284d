#pragma once

#include <span>
#include <vector>

#include <nestim/formula/graph.hpp>

namespace nestim {

// The derivative of each root in the leaf `variable`.
std::vector<Node> differentiate(Graph& graph, std::span<const Node> roots, Node variable);

}  // namespace nestim
