#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <nestim/data/table.hpp>

namespace nestim {

struct Labels {
  std::span<const std::uint32_t> codes;
  const std::vector<std::string>* levels = nullptr;
};

// All that is given of one row, apart from its response and its levels. NaN where it is not.
struct Covariates {
  std::vector<double> predictors, inputs;  // as in Columns
  double sigma = std::numeric_limits<double>::quiet_NaN();
};

// The rows of one fit, none with a missing value, in memory that someone else owns.
// A span that does not apply is empty.
struct Sample {
  // Row i lies between response[i] and upper[i]: equal ends are an exact value, and an infinite
  // end is open. Without `upper` every value is exact.
  std::span<const double> response, upper;
  std::span<const double> counts, sigma;
  std::vector<std::span<const double>> predictors, predictor_sigmas;  // as in Columns
  std::vector<Labels> factors;
  std::vector<std::span<const double>> inputs;         // as in Columns
  std::span<const double> window_lower, window_upper;  // where each row has its own truncation

  // Where the rows came from, for messages. Without `rows` they are the table's, in order.
  const Table* table = nullptr;
  std::span<const std::uint32_t> rows;

  std::size_t size() const { return response.size(); }
  double upper_end(std::size_t row) const { return upper.empty() ? response[row] : upper[row]; }
  double count(std::size_t row) const { return counts.empty() ? 1 : counts[row]; }
  std::size_t table_row(std::size_t row) const { return rows.empty() ? row : rows[row]; }
  std::size_t line_of(std::size_t row) const {
    return table ? table->line_of(table_row(row)) : table_row(row) + 1;
  }
  void copy_covariates(std::size_t row, Covariates& covariates) const;
};

// The memory behind a Sample, reused from one group to the next.
struct SampleStorage {
  Sample sample;
  std::vector<std::vector<double>> numbers;
  std::vector<std::vector<std::uint32_t>> codes;
};

// Copies the given rows of a sample. They must last as long as the result.
const Sample& gather_rows(const Sample& whole, std::span<const std::uint32_t> rows,
                          SampleStorage& storage);

}  // namespace nestim
