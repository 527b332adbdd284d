#include <cmath>

#include <nestim/model/censoring.hpp>

namespace nestim {
namespace {

bool difference_of(KnownRows& rows, std::uint32_t function, const nestim_block& more,
                   const nestim_block& less, unsigned order, double* result) {
  const Problem& problem = rows.problem;
  if (!problem.distribution.rows(function, more, order, result) ||
      !problem.distribution.rows(function, less, order, rows.other))
    return false;
  if (const double lost = rows.other[0] / (rows.other[0] - result[0]); std::isfinite(lost))
    rows.cancellation = lost;
  problem.kernels->log_difference(result, rows.other, problem.arguments.size(), order, more.rows);
  return true;
}

// The logarithm of the survival function is accurate in both tails, until the cdf underflows.
// Only rows that far out take the difference of the cdf instead.
bool rows_between(KnownRows& rows, const nestim_block& lower, const double* ends, unsigned order) {
  constexpr double underflow = -600;  // a double ends at e^-708, and a difference needs room
  nestim_block upper = lower;
  upper.x = ends;
  rows.cancellation = 1;
  if (!difference_of(rows, NESTIM_LOG_SF, lower, upper, order, rows.columns)) return false;
  if (rows.problem.kernels->all_between(rows.columns, lower.rows, underflow, infinity)) return true;
  if (!difference_of(rows, NESTIM_LOG_CDF, upper, lower, order, rows.spare)) return false;
  const std::size_t end = column_count(rows.problem.arguments.size(), order) * block_rows;
  for (std::size_t row = 0; row < lower.rows; ++row) {
    if (rows.columns[row] > underflow || !std::isfinite(rows.spare[row])) continue;
    for (std::size_t at = row; at < end; at += block_rows) rows.columns[at] = rows.spare[at];
  }
  return true;
}

}  // namespace

bool KnownRows::evaluate(Known known, const nestim_block& block, const double* upper,
                         unsigned order) {
  switch (known) {
    case Known::exactly:
      return problem.distribution.rows(NESTIM_LOG_PDF, block, order, columns);
    case Known::above:
      return problem.distribution.rows(NESTIM_LOG_SF, block, order, columns);
    case Known::below:
      return problem.distribution.rows(NESTIM_LOG_CDF, block, order, columns);
    default:
      return rows_between(*this, block, upper, order);
  }
}

}  // namespace nestim
