// Turns a program into instructions that know when they must run, and with which kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <nestim/abi/nestim.h>

#include "kernels.hpp"

namespace nestim::evaluator {

inline constexpr unsigned orders = 3;

struct Instruction {
  std::uint32_t code = NESTIM_OP_CONSTANT;
  std::vector<std::size_t> operands;  // earlier instructions
  Kernel kernel = nullptr;            // null for a leaf, and for what is the same in all rows
  bool reads_parameters = false;
  bool per_row = false;
  unsigned order = orders;  // the lowest that needs it; `orders` if none does

  bool is_data() const { return per_row && !reads_parameters; }
};

struct Listing {
  std::vector<Instruction> instructions;  // one per operation of the program, then some copies
  std::vector<std::int32_t> outputs;      // as the program's, but each has a value per row
};

Listing select_instructions(const nestim_program& program, std::size_t variables);

}  // namespace nestim::evaluator
