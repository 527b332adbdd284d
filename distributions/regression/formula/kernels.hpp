// The loops that the formula evaluator strings together: one operation over one block of rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace nestim::evaluator {

struct Step;

// Works on whole packs, so it may go a little past `rows`.
using Kernel = void (*)(const Step& step, std::size_t rows);

struct Step {
  Kernel kernel;
  double* result;  // may be one of the operands
  std::array<const double*, 3> operands;
};

// Operations beyond those of the ABI, on the operands a, b and c.
enum : std::uint32_t {
  op_copy = 100,
  op_subtract_from,   // b - a
  op_power_from_log,  // a^b, where c is log a
  op_lowered_power    // a^b, where c is a^(b + 1)
};

// Bit k of `uniform` is set if operand k is one value for all rows.
Kernel plain_kernel(std::uint32_t code, unsigned uniform);

// For code(product(a, b), c), where `product` multiplies or chains. Null if there is none.
Kernel fused_kernel(std::uint32_t code, std::uint32_t product, unsigned uniform);

}  // namespace nestim::evaluator
