// Noticing a row that sums up the others, which would otherwise be fitted as an observation.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nestim/data/batch.hpp>
#include <nestim/data/splitter.hpp>
#include <nestim/support/error.hpp>

namespace nestim {

class TotalsWatch {
 public:
  explicit TotalsWatch(std::string source) : source_(std::move(source)) {}

  // Where the numbers of one column will be in each batch; NaN where there is none.
  void watch(const Batch<double>& numbers) { columns_.push_back({&numbers}); }
  // Takes every row, kept by the filter or not.
  void see(std::span<const Record> batch, const Batch<bool>& is_kept);
  // Throws if the file ended with totals; returns a note if it only may have.
  std::optional<std::string> finish() const;

 private:
  struct Suspect {
    std::size_t row = 0, line = 0;
    std::string label;
  };

  struct Column {
    const Batch<double>* numbers;
    double sum = 0;  // since the last subtotal
  };

  // Adds a whole batch to the sums, unless its first column has a number that is near its sum.
  bool pass_over(std::size_t rows);
  // `at` is a row's place in the batch, which has so many rows `above` it.
  bool is_sum(std::size_t at, double tolerance) const;
  // Returns whether the row is a subtotal that the filter removed.
  bool see_sum(const Record& row, std::size_t above, std::size_t at, bool is_kept);
  void see_label(Suspect row);
  Error error(std::size_t line, std::string_view evidence) const;

  std::string source_;
  std::size_t rows_ = 0;
  std::vector<Column> columns_;
  std::size_t summed_rows_ = 0;
  std::vector<std::string> first_row_;
  std::optional<Suspect> unlabelled_, coincident_;
  std::vector<Suspect> labelled_;  // the first row with each word; `line` is 0 if it is harmless
};

}  // namespace nestim
