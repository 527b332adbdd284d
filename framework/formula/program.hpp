// A formula with its derivatives, in the form that the evaluator plugin runs.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <nestim/abi/nestim.h>
#include <nestim/formula/formula.hpp>

namespace nestim {

inline constexpr std::size_t most_formula_parameters = 64;
inline constexpr std::size_t most_formula_predictors = 64;

class Program {
 public:
  // `parameters` and `predictors` list every symbol once, by index, in the order that the
  // evaluator takes them. `in_predictors` is as for nestim_curve.create. Throws an Error past the
  // limits above, or if the derivatives take too many operations.
  Program(const Formula& formula, std::span<const std::size_t> parameters,
          std::span<const std::size_t> predictors, bool in_predictors);

  // Valid while this program lives.
  nestim_program view() const;

 private:
  std::uint32_t parameter_count_, predictor_count_;
  std::vector<nestim_operation> operations_;
  std::vector<std::int32_t> outputs_;
};

// A largest set of the `candidates` (symbols) in which, together, the formula is linear.
// Where two exclude each other, as in a*b*x, the one listed first is taken.
std::vector<std::size_t> linear_symbols(const Formula& formula,
                                        std::span<const std::size_t> candidates);

}  // namespace nestim
