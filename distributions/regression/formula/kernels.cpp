#include "kernels.hpp"

#include <numbers>
#include <stdexcept>

#include <nestim/sdk/operation.hpp>
#include <nestim/sdk/pack.hpp>

namespace nestim::evaluator {
namespace {

NESTIM_INLINE Pack chain(Pack a, Pack b) { return select(a != 0.0 && b != 0.0, a * b, 0.0); }

// The two cheap ways to a power leave the rows where they would be wrong to pow.
NESTIM_INLINE Pack power_unless(Mask is_wrong, Pack cheap, Pack a, Pack b) {
  return any(is_wrong) ? select(is_wrong, pow(a, b), cheap) : cheap;
}

// Where neither operand is NaN.
template <std::uint32_t code>
NESTIM_INLINE Pack compare(Pack a, Pack b) {
  if constexpr (code == NESTIM_OP_MIN) return min(a, b);
  if constexpr (code == NESTIM_OP_MAX) return max(a, b);
  if constexpr (code == NESTIM_OP_LESS) return select(a < b, 1.0, 0.0);
  if constexpr (code == NESTIM_OP_LESS_EQUAL) return select(a <= b, 1.0, 0.0);
  return select(a == b, 1.0, 0.0);
}

template <std::uint32_t code>
NESTIM_INLINE Pack compute(Pack a, [[maybe_unused]] Pack b, [[maybe_unused]] Pack c) {
  if constexpr (code == NESTIM_OP_ADD) return a + b;
  if constexpr (code == NESTIM_OP_SUBTRACT) return a - b;
  if constexpr (code == NESTIM_OP_MULTIPLY) return a * b;
  if constexpr (code == NESTIM_OP_CHAIN) return chain(a, b);
  if constexpr (code == NESTIM_OP_DIVIDE) return a / b;
  if constexpr (code == NESTIM_OP_POWER) return pow(a, b);
  if constexpr (code == NESTIM_OP_NEGATE) return -a;
  if constexpr (code == NESTIM_OP_EXP) return exp(a);
  if constexpr (code == NESTIM_OP_LOG) return log(a);
  if constexpr (code == NESTIM_OP_SQRT) return sqrt(a);
  if constexpr (code == NESTIM_OP_ABS) return abs(a);
  if constexpr (code == NESTIM_OP_SIGN) return select(a > 0.0, 1.0, select(a < 0.0, -1.0, 0.0));
  if constexpr (code == NESTIM_OP_SIN) return sin(a);
  if constexpr (code == NESTIM_OP_COS) return cos(a);
  if constexpr (code == NESTIM_OP_TAN) return tan(a);
  if constexpr (code == NESTIM_OP_ATAN) return atan(a);
  if constexpr (code == NESTIM_OP_TANH) return tanh(a);
  if constexpr (code == NESTIM_OP_ERF) return erf(a);
  if constexpr (code == NESTIM_OP_ERFC) return erfc(a);
  if constexpr (code == NESTIM_OP_PNORM) return 0.5 * erfc(a * (-0.5 * std::numbers::sqrt2));
  if constexpr (code == NESTIM_OP_LOGISTIC) return 1.0 / (1.0 + exp(-a));
  if constexpr (code == NESTIM_OP_LGAMMA) return each_lane(detail::log_gamma, a);
  if constexpr (code == NESTIM_OP_LOG1P) return log1p(a);
  if constexpr (code == NESTIM_OP_EXPM1) return expm1(a);
  if constexpr (code == NESTIM_OP_POLYGAMMA) return each_lane(detail::polygamma, a, b);
  if constexpr (code >= NESTIM_OP_MIN && code <= NESTIM_OP_EQUAL)
    return select(a <= infinity && b <= infinity, compare<code>(a, b), not_a_number);
  if constexpr (code == op_subtract_from) return b - a;
  if constexpr (code == op_power_from_log) return power_unless(a < 0.0, exp(chain(b, c)), a, b);
  if constexpr (code == op_lowered_power)
    return power_unless(!(abs(c) > 1e-300 && abs(c) < infinity), c / a, a, b);
  return a;
}

constexpr std::uint32_t unfused = NESTIM_OP_CONSTANT;

constexpr unsigned arity(std::uint32_t code, std::uint32_t product) {
  if (product != unfused) return arity(code, unfused) + 1;
  if (code == op_copy) return 1;
  return code >= op_power_from_log ? 3 : operand_count(code);
}

template <std::uint32_t code, std::uint32_t product, unsigned uniform>
void run(const Step& step, std::size_t rows) {
  // Copies, which the stores cannot be suspected of changing.
  const auto operands = step.operands;
  double* const result = step.result;
  const auto operand = [&]<unsigned k>() {
    if constexpr (k >= arity(code, product))
      return [](std::size_t) { return Pack(0.0); };
    else if constexpr (uniform >> k & 1)
      return [value = Pack(*operands[k])](std::size_t) { return value; };
    else
      return [values = operands[k]](std::size_t row) { return load(values + row); };
  };
  const auto a = operand.template operator()<0>();
  const auto b = operand.template operator()<1>();
  const auto c = operand.template operator()<2>();
  std::size_t row = 0;
  do {
    if constexpr (product == unfused)
      store(result + row, compute<code>(a(row), b(row), c(row)));
    else
      store(result + row, compute<code>(compute<product>(a(row), b(row), 0.0), c(row), 0.0));
    row += lanes;
  } while (row < rows);
}

// No operation but a copy has only uniform operands: the rest are done in scalar arithmetic.
template <std::uint32_t code, std::uint32_t product, unsigned candidate = 0>
Kernel specialised(unsigned uniform) {
  constexpr unsigned last = code == op_copy ? 1 : (1U << arity(code, product)) - 2;
  if constexpr (candidate < last) {
    if (uniform != candidate) return specialised<code, product, candidate + 1>(uniform);
  }
  return run<code, product, candidate>;
}

template <std::uint32_t product, std::uint32_t... codes>
Kernel among(std::uint32_t code, unsigned uniform) {
  Kernel kernel = nullptr;
  ((kernel = code == codes ? specialised<codes, product>(uniform) : kernel), ...);
  return kernel;
}

template <std::uint32_t product>
Kernel fused(std::uint32_t code, unsigned uniform) {
  return among<product, NESTIM_OP_NEGATE, NESTIM_OP_ADD, NESTIM_OP_SUBTRACT, op_subtract_from,
               product>(code, uniform);
}

}  // namespace

Kernel plain_kernel(std::uint32_t code, unsigned uniform) {
  const Kernel kernel =
      among<unfused, NESTIM_OP_ADD, NESTIM_OP_SUBTRACT, NESTIM_OP_MULTIPLY, NESTIM_OP_CHAIN,
            NESTIM_OP_DIVIDE, NESTIM_OP_POWER, NESTIM_OP_NEGATE, NESTIM_OP_EXP, NESTIM_OP_LOG,
            NESTIM_OP_SQRT, NESTIM_OP_ABS, NESTIM_OP_SIGN, NESTIM_OP_SIN, NESTIM_OP_COS,
            NESTIM_OP_TAN, NESTIM_OP_ATAN, NESTIM_OP_TANH, NESTIM_OP_ERF, NESTIM_OP_ERFC,
            NESTIM_OP_PNORM, NESTIM_OP_LOGISTIC, NESTIM_OP_LGAMMA, NESTIM_OP_LOG1P, NESTIM_OP_EXPM1,
            NESTIM_OP_POLYGAMMA, NESTIM_OP_MIN, NESTIM_OP_MAX, NESTIM_OP_LESS, NESTIM_OP_LESS_EQUAL,
            NESTIM_OP_EQUAL, op_copy, op_power_from_log, op_lowered_power>(code, uniform);
  if (kernel == nullptr) throw std::invalid_argument("the program has an unknown operation");
  return kernel;
}

Kernel fused_kernel(std::uint32_t code, std::uint32_t product, unsigned uniform) {
  if (product == NESTIM_OP_MULTIPLY) return fused<NESTIM_OP_MULTIPLY>(code, uniform);
  return product == NESTIM_OP_CHAIN ? fused<NESTIM_OP_CHAIN>(code, uniform) : nullptr;
}

}  // namespace nestim::evaluator
