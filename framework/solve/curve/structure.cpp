#include <nestim/sdk/operation.hpp>
#include <nestim/solve/curve/structure.hpp>

namespace nestim {
namespace {

// In what function of a node the curve is linear, handed down from its one user.
enum class Linearity { unused, itself, reciprocal, exponential, none };

Linearity linearity_of_operand(Linearity form, std::uint32_t code, bool is_right) {
  const bool adds = code == NESTIM_OP_ADD || (code == NESTIM_OP_SUBTRACT && !is_right);
  if (form == Linearity::exponential) return adds ? form : Linearity::none;
  if (code == NESTIM_OP_MULTIPLY || (code == NESTIM_OP_DIVIDE && !is_right)) return form;
  if (form != Linearity::itself) return Linearity::none;
  if (code == NESTIM_OP_DIVIDE) return Linearity::reciprocal;
  if (code == NESTIM_OP_EXP) return Linearity::exponential;
  return adds || code == NESTIM_OP_SUBTRACT || code == NESTIM_OP_NEGATE ? form : Linearity::none;
}

enum class Form { constant, linear, log_linear, other };

Form form_of(const FormulaStructure::Node& node, Form left, Form right) {
  using enum Form;
  if (node.parameters == 0) return constant;
  const Form most = std::max(left, right);
  switch (node.code) {
    case NESTIM_OP_PARAMETER:
      return linear;
    case NESTIM_OP_ADD:
    case NESTIM_OP_SUBTRACT:
      return most == linear ? linear : other;
    case NESTIM_OP_NEGATE:
      return left;
    case NESTIM_OP_MULTIPLY:
    case NESTIM_OP_DIVIDE:
      if (right == constant || (left == constant && node.code == NESTIM_OP_MULTIPLY)) return most;
      return most == log_linear && node.scalable ? log_linear : other;
    case NESTIM_OP_EXP:
      return left == linear ? log_linear : other;

    case NESTIM_OP_POWER:
      return left == constant && right == linear ? log_linear : other;
    default:
      return other;
  }
}

}  // namespace

FormulaStructure::FormulaStructure(const Problem& problem) {
  for (std::size_t i = 0; i < problem.parameters.size(); ++i) {
    const Parameter& parameter = problem.parameters[i];
    if (parameter.fixed || i == problem.residual_sd) continue;
    (parameter.linear ? linear : nonlinear) |= only(i);
    if (parameter.start) started |= only(i);
  }
  const auto& program = problem.arguments[0].curve->program;
  if (!program) return;
  const nestim_program view = program->view();
  for (std::int32_t i = 0; i <= view.outputs[0]; ++i) add_node(view.operations[i]);
  std::vector<Form> forms(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i)
    forms[i] = operand_count(nodes[i].code) == 0
                   ? form_of(nodes[i], {}, {})
                   : form_of(nodes[i], forms[nodes[i].left], forms[nodes[i].right]);
  is_log_linear = forms.back() != Form::other;
  find_features();
  find_disguised_amplitudes();
}

void FormulaStructure::add_node(const nestim_operation& operation) {
  Node node{operation};
  if (operand_count(node.code) == 0) {
    node.scalable = node.shiftable = node.code == NESTIM_OP_PARAMETER;
    node.parameters = node.scalable ? only(node.left) : 0;
    node.varies = node.code == NESTIM_OP_PREDICTOR;
  } else {
    const Node& left = nodes[node.left];
    const Node& right = nodes[node.right];
    node.parameters = left.parameters | right.parameters;
    node.varies = left.varies || right.varies;
    if (node.code == NESTIM_OP_MULTIPLY || node.code == NESTIM_OP_DIVIDE) {
      node.scalable = left.scalable || right.scalable;
      node.shiftable = node.scalable && !node.varies;
      if (node.parameters & nonlinear) amplitudes |= node.parameters & linear;
    }
    if (node.code == NESTIM_OP_ADD || node.code == NESTIM_OP_SUBTRACT ||
        node.code == NESTIM_OP_NEGATE) {
      node.scalable = left.scalable && right.scalable;
      node.shiftable = left.shiftable || right.shiftable;
    }
    if (node.code == NESTIM_OP_EXP) node.scalable = left.shiftable;
    if (node.code == NESTIM_OP_POWER) node.scalable = right.shiftable && !left.varies;
    if (node.code == NESTIM_OP_DIVIDE && !right.varies) divisors |= right.parameters;
  }
  nodes.push_back(node);
}

void FormulaStructure::find_features() {
  std::vector<bool> is_bent(nodes.size());  // it has more in it than sums and products
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = nodes[i];
    const ParameterSet parameters = node.parameters & nonlinear;
    if (parameters == 0 || !node.varies) continue;
    const bool is_sum = node.code == NESTIM_OP_ADD || node.code == NESTIM_OP_SUBTRACT;
    const bool is_product = node.code == NESTIM_OP_MULTIPLY || node.code == NESTIM_OP_NEGATE ||
                            (node.code == NESTIM_OP_DIVIDE && !nodes[node.right].varies);
    is_bent[i] = is_bent[node.left] || is_bent[node.right] || !(is_sum || is_product);
    if (is_bent[i] && !is_sum &&
        std::ranges::count(features, parameters, &Feature::parameters) == 0)
      features.push_back({parameters, node.code});
    if (node.code == NESTIM_OP_SIN || node.code == NESTIM_OP_COS) {
      phases |= added_in(node.left) & nonlinear;
      periodic |= parameters;
    }
  }
  periodic &= ~phases;
}

void FormulaStructure::find_disguised_amplitudes() {
  std::vector<Linearity> forms(nodes.size());
  forms.back() = Linearity::itself;
  for (std::size_t i = nodes.size(); i-- > 0;) {
    const Node& node = nodes[i];
    const ParameterSet own = node.code == NESTIM_OP_PARAMETER ? node.parameters & nonlinear : 0;
    if (forms[i] == Linearity::reciprocal) reciprocals |= own;
    if (forms[i] == Linearity::exponential) logarithms |= own;
    for (int side = 0; side < static_cast<int>(operand_count(node.code)); ++side) {
      Linearity& form = forms[side == 0 ? node.left : node.right];
      form = form == Linearity::unused ? linearity_of_operand(forms[i], node.code, side == 1)
                                       : Linearity::none;
    }
  }
}

// The parameters that are whole terms of a short sum.
ParameterSet FormulaStructure::added_in(std::uint32_t node) const {
  constexpr std::size_t most_terms = 16;
  ParameterSet found = 0;
  std::vector<std::uint32_t> terms{node};
  for (std::size_t i = 0; i < std::min(terms.size(), most_terms); ++i) {
    const Node& term = nodes[terms[i]];
    if (term.code == NESTIM_OP_PARAMETER) found |= term.parameters;
    if (term.code == NESTIM_OP_ADD || term.code == NESTIM_OP_SUBTRACT)
      terms.insert(terms.end(), {term.left, term.right});
  }
  return found;
}

}  // namespace nestim
