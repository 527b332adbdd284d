#include "schedule.hpp"

#include <algorithm>
#include <limits>

namespace nestim::evaluator {
namespace {

constexpr std::size_t forever = std::numeric_limits<std::size_t>::max();

// The instructions with a kernel: first those on data alone, then the others by order.
std::vector<std::size_t> running_order(const std::vector<Instruction>& list) {
  std::vector<std::size_t> sequence;
  for (unsigned rank = 0; rank <= orders; ++rank) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      const bool runs = list[i].kernel != nullptr && list[i].order < orders;
      if (runs && rank == (list[i].is_data() ? 0 : 1 + list[i].order)) sequence.push_back(i);
    }
  }
  return sequence;
}

// For each instruction, the one after which its block is free again.
std::vector<std::size_t> last_uses(const Listing& listing,
                                   const std::vector<std::size_t>& sequence) {
  const std::vector<Instruction>& list = listing.instructions;
  std::vector<std::size_t> last(list.size(), forever);
  for (const std::size_t i : sequence) {
    for (const std::size_t operand : list[i].operands) {
      const bool is_temporary =
          list[operand].kernel != nullptr && list[operand].is_data() == list[i].is_data();
      last[operand] = is_temporary ? i : forever;
    }
  }
  for (const std::int32_t output : listing.outputs)
    if (output >= 0) last[output] = forever;
  return last;
}

bool is_cheap(std::uint32_t code) {
  return code == NESTIM_OP_ADD || code == NESTIM_OP_SUBTRACT || code == NESTIM_OP_MULTIPLY ||
         code == NESTIM_OP_CHAIN || code == NESTIM_OP_NEGATE;
}

}  // namespace

Schedule::Schedule(const nestim_program& program, std::size_t variables)
    : parameters(program.parameter_count),
      predictors(program.predictor_count),
      scalars_(program.operation_count) {
  const Listing listing = select_instructions(program, variables);
  std::vector<double*> places = place_leaves(program, listing);
  lay_out_scalars(listing, places);
  lay_out_rows(listing, places);
  for (const std::int32_t output : listing.outputs)
    outputs.push_back(output < 0 ? nullptr : places[output]);
}

// Where each instruction's result is, except for those with a kernel.
std::vector<double*> Schedule::place_leaves(const nestim_program& program, const Listing& listing) {
  std::vector<double*> places(listing.instructions.size());
  for (std::size_t i = 0; i < program.operation_count; ++i) {
    const nestim_operation& operation = program.operations[i];
    scalars_[i] = operation.constant;
    places[i] = &scalars_[i];
    if (operation.code == NESTIM_OP_PARAMETER) places[i] = &parameters.at(operation.left);
    if (operation.code == NESTIM_OP_PREDICTOR) {
      double*& block = predictors.at(operation.left);
      if (block == nullptr) block = new_block();
      places[i] = block;
    }
  }
  return places;
}

void Schedule::lay_out_scalars(const Listing& listing, const std::vector<double*>& places) {
  for (unsigned order = 0; order < orders; ++order) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      const Instruction& next = listing.instructions[i];
      if (next.per_row || next.operands.empty() || next.order != order) continue;
      const ScalarStep step{next.code, places[i], places[next.operands.front()],
                            places[next.operands.back()]};
      if (next.reads_parameters)
        scalar.steps.push_back(step);
      else
        step.run();  // now, since steps on data may need it
    }
    scalar.ends[order] = scalar.steps.size();
  }
}

void Schedule::lay_out_rows(const Listing& listing, std::vector<double*>& places) {
  const std::vector<std::size_t> sequence = running_order(listing.instructions);
  std::vector<std::size_t> last = last_uses(listing, sequence);
  std::vector<double*> spare;
  for (const std::size_t i : sequence) {
    const Instruction& next = listing.instructions[i];
    Step step{.kernel = next.kernel};
    for (std::size_t k = 0; k < next.operands.size(); ++k) {
      const std::size_t operand = next.operands[k];
      step.operands[k] = places[operand];
      if (last[operand] != i) continue;
      spare.push_back(places[operand]);
      last[operand] = forever;  // a square names it twice
    }
    if (spare.empty()) spare.push_back(new_block());
    step.result = places[i] = spare.back();
    spare.pop_back();

    if (next.is_data()) {
      data.push_back(step);
      data_is_costly |= !is_cheap(next.code);
      if (last[i] == forever) data_results.push_back(step.result);
    } else {
      mixed.steps.push_back(step);
      std::fill(mixed.ends.begin() + next.order, mixed.ends.end(), mixed.steps.size());
    }
  }
}

}  // namespace nestim::evaluator
