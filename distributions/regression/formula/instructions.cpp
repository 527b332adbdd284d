#include "instructions.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include <nestim/sdk/operation.hpp>

namespace nestim::evaluator {
namespace {

class Selector {
 public:
  Selector(const nestim_program& program, std::size_t variables)
      : operations_(program.operations, program.operation_count),
        outputs_(program.outputs, program.outputs + column_count(variables, 2)),
        variables_(variables),
        uses_(operations_.size()) {
    for (const nestim_operation& operation : operations_) {
      if (operand_count(operation.code) > 0) ++uses_[operation.left];
      if (operand_count(operation.code) > 1) ++uses_[operation.right];
    }
    for (const std::int32_t output : outputs_)
      if (output >= 0) ++uses_[output];
  }

  Listing select() && {
    for (const nestim_operation& operation : operations_) list_.push_back(translate(operation));
    for (std::int32_t& output : outputs_)
      if (output >= 0 && !list_[output].per_row) output = spread(output);
    assign_orders();
    return {std::move(list_), std::move(outputs_)};
  }

 private:
  Instruction translate(const nestim_operation& operation) {
    Instruction next{.code = operation.code,
                     .operands = {operation.left, operation.right},
                     .reads_parameters = operation.code == NESTIM_OP_PARAMETER,
                     .per_row = operation.code == NESTIM_OP_PREDICTOR};
    next.operands.resize(operand_count(operation.code));
    for (const std::size_t operand : next.operands) {
      next.reads_parameters |= list_[operand].reads_parameters;
      next.per_row |= list_[operand].per_row;
    }
    if (next.code == NESTIM_OP_LOG) logarithms_[operation.left] = list_.size();
    if (!next.per_row || next.operands.empty()) return next;
    if (next.code == NESTIM_OP_POWER) cheapen_power(next);
    if (!fuse(next, 0) && !fuse(next, 1))
      next.kernel = plain_kernel(next.code, uniform(next.operands));
    return next;
  }

  // pow costs as much as a logarithm and an exponential, or as many divisions.
  void cheapen_power(Instruction& power) {
    const std::size_t base = power.operands[0];
    const nestim_operation& exponent = operations_[power.operands[1]];
    powers_[{base, power.operands[1]}] = list_.size();
    const bool is_lowered = exponent.code == NESTIM_OP_SUBTRACT &&
                            operations_[exponent.right].constant == 1 &&
                            powers_.contains({base, exponent.left});
    if (is_lowered) {
      power.code = op_lowered_power;
      power.operands.push_back(powers_[{base, exponent.left}]);
    } else if (list_[power.operands[1]].reads_parameters && logarithms_.contains(base)) {
      power.code = op_power_from_log;
      power.operands.push_back(logarithms_[base]);
    }
  }

  // Takes in a product that nothing else uses. Uses are counted over all orders, so that a value
  // rounds alike whichever order is asked for.
  bool fuse(Instruction& outer, std::size_t side) const {
    if (side >= outer.operands.size() || uses_[outer.operands[side]] != 1) return false;
    const Instruction& inner = list_[outer.operands[side]];
    const bool runs_with_it = inner.per_row && inner.reads_parameters == outer.reads_parameters;
    if (!runs_with_it || inner.operands.size() != 2) return false;
    std::vector<std::size_t> operands = inner.operands;
    if (outer.operands.size() == 2) operands.push_back(outer.operands[1 - side]);
    std::uint32_t code = outer.code;
    if (code == NESTIM_OP_SUBTRACT && side == 1) code = op_subtract_from;
    outer.kernel = fused_kernel(code, inner.code, uniform(operands));
    if (outer.kernel != nullptr) outer.operands = std::move(operands);
    return outer.kernel != nullptr;
  }

  unsigned uniform(std::span<const std::size_t> operands) const {
    unsigned mask = 0;
    for (std::size_t k = 0; k < operands.size(); ++k)
      if (!list_[operands[k]].per_row) mask |= 1U << k;
    return mask;
  }

  // A column of one value.
  std::int32_t spread(std::size_t scalar) {
    list_.push_back({.code = op_copy,
                     .operands = {scalar},
                     .kernel = plain_kernel(op_copy, 1),
                     .reads_parameters = true,
                     .per_row = true});
    return static_cast<std::int32_t>(list_.size() - 1);
  }

  void assign_orders() {
    for (unsigned order = orders; order-- > 0;)
      for (const std::int32_t output : std::span(outputs_).first(column_count(variables_, order)))
        if (output >= 0) list_[output].order = order;
    for (std::size_t i = list_.size(); i-- > 0;)
      for (const std::size_t operand : list_[i].operands)
        list_[operand].order = std::min(list_[operand].order, list_[i].order);
  }

  std::span<const nestim_operation> operations_;
  std::vector<std::int32_t> outputs_;
  std::size_t variables_;
  std::vector<unsigned> uses_;
  std::vector<Instruction> list_;
  std::map<std::size_t, std::size_t> logarithms_;                      // by operand
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> powers_;  // by base and exponent
};

}  // namespace

Listing select_instructions(const nestim_program& program, std::size_t variables) {
  return Selector(program, variables).select();
}

}  // namespace nestim::evaluator
