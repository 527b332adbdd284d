// The framework's own loops over rows. Like a distribution, they are built once per CPU level and
// loaded through the registry. Columns are block_rows apart, in the order of the ABI.
#pragma once

#include <cstddef>
#include <cstdint>

#include <nestim/abi/nestim.h>

namespace nestim {

enum class LinkFunction : std::uint8_t { identity, log, logit, probit };

struct ColumnKernels {
  std::uint32_t size;

  // Fills in the range and moments of sample->x, which must not be empty.
  void (*describe)(nestim_sample* sample);
  void (*subtract)(const double* x, std::size_t rows, double origin, double* result);
  // Whether every value is strictly between the two; NaN is not.
  bool (*all_between)(const double* x, std::size_t rows, double lower, double upper);
  // Multiplies each of `count` columns by the weights.
  void (*weigh)(double* columns, std::size_t count, const double* weights, std::size_t rows);
  // The sum of a b c, where b and c may be null for ones.
  double (*sum_product)(const double* a, const double* b, const double* c, std::size_t rows);
  // Adds that sum to each of `count` totals, with each of `others` as c. Those that are null are 0.
  void (*add_products)(const double* a, const double* b, const double* const* others,
                       std::size_t count, std::size_t rows, double* totals);
  // The inverse of a link, in three columns: its value, slope and curvature.
  void (*unlink)(LinkFunction link, const double* predictor, std::size_t rows, double* columns);
  // Turns derivatives in variable k into those in its predictor, given those three columns.
  void (*chain)(double* columns, std::size_t variables, std::size_t k, const double* inner,
                unsigned order, std::size_t rows);
  // Replaces a by log(exp a - exp b), with its derivatives up to `order`. The two may overlap,
  // with b ahead of a, and b may be read up to 8 values past its last column.
  void (*log_difference)(double* a, const double* b, std::size_t variables, unsigned order,
                         std::size_t rows);
  // (fitted - response) * scale, where scale may be null. Returns the sum of their squares.
  double (*residuals)(const double* fitted, const double* response, const double* scale,
                      std::size_t rows, double* result);
  // Folds a block of rows into the root [R z] of a least-squares problem. The Jacobian's columns
  // (null for zeros) are multiplied by `scale`.
  void (*fold)(double* root, std::size_t variables, const double* const* jacobian,
               const double* residuals, const double* scale, std::size_t rows, double* scratch);

  static constexpr std::size_t scratch_for_fold(std::size_t variables) {
    return (variables + 1) * (NESTIM_BLOCK_ROWS + 1);
  }
};

}  // namespace nestim
