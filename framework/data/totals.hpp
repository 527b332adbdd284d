// Noticing a row that sums up the others, which would otherwise be fitted as an observation.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nestim/data/splitter.hpp>
#include <nestim/support/error.hpp>

namespace nestim {

class TotalsWatch {
 public:
  explicit TotalsWatch(std::string source) : source_(std::move(source)) {}

  // Takes every row, kept by the filter or not, with its numbers; NaN where there is none.
  void see(const Record& row, std::span<const double> numbers, bool is_kept);
  // Throws if the file ended with totals; returns a note if it only may have.
  std::optional<std::string> finish() const;

 private:
  struct Suspect {
    std::size_t row = 0, line = 0;
    std::string label;
  };

  bool is_sum(std::span<const double> numbers, double tolerance) const;
  // Returns whether the row is a subtotal that the filter removed.
  bool see_sum(const Record& row, std::span<const double> numbers, bool is_kept);
  void see_label(const Record& row, std::string_view label, bool is_kept);
  Error error(std::size_t line, std::string_view evidence) const;

  std::string source_;
  std::size_t rows_ = 0;
  std::vector<double> sums_;  // since the last subtotal
  std::size_t summed_rows_ = 0;
  std::vector<std::string> first_row_;
  std::optional<Suspect> unlabelled_, coincident_;
  std::vector<Suspect> labelled_;  // the first row with each word; `line` is 0 if it is harmless
};

}  // namespace nestim
