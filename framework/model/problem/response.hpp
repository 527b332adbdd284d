// Turns every way of giving a response into the two ends of Sample.
#pragma once

#include <span>
#include <vector>

#include <nestim/model/problem/columns.hpp>
#include <nestim/optimize/solution.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

class ResponseEnds {
 public:
  // The table must outlive it. Without a response in `columns`, every value is zero.
  ResponseEnds(const Plan& plan, const Columns& columns, const Table& table,
               const Registry& registry);

  std::span<const double> lower() const { return lower_.empty() ? column_ : lower_; }
  // Empty if every value is exact.
  std::span<const double> upper() const { return upper_; }

  // Each row's own limits of truncation; empty unless one is a column.
  std::span<const double> window_lower() const { return window_lower_; }
  std::span<const double> window_upper() const { return window_upper_; }

 private:
  void censor(const Plan& plan, const Columns& columns, const Table& table);
  // Returns the least window that holds those of all rows.
  Interval take_windows(const Plan& plan, const Columns& columns, const Table& table);

  std::span<const double> column_;  // which is not copied where it can stand for the lower ends
  std::vector<double> lower_, upper_, window_lower_, window_upper_;
};

}  // namespace nestim
