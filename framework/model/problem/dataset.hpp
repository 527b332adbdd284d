// The rows that a plan reads, split into groups.
#pragma once

#include <string>
#include <vector>

#include <nestim/model/problem/columns.hpp>
#include <nestim/model/problem/response.hpp>
#include <nestim/model/problem/sample.hpp>
#include <nestim/registry/registry.hpp>

namespace nestim {

// Marks on the rows of a table. A list is empty if it has none.
struct UnusableRows {
  std::vector<bool> incomplete;  // for a missing value
  std::vector<bool> uncounted;   // of a group or a level whose counts are all zero

  bool operator==(const UnusableRows&) const = default;
};

class Dataset {
 public:
  struct Group {
    std::uint32_t row = 0;               // one that has its labels
    std::uint32_t first = 0, count = 0;  // in the rows as sorted by group
    std::uint32_t dropped = 0;           // for a missing value
  };

  // Without a response in `columns`, samples hold the design alone and a response of zeros.
  // It leaves out the rows of `unusable` as it does those that it finds so itself.
  Dataset(const Plan& plan, const Columns& columns, Source& source, const Registry& registry,
          UnusableRows unusable = {});
  Dataset(const Dataset&) = delete;
  Dataset& operator=(const Dataset&) = delete;

  // In order of first appearance.
  const std::vector<Group>& groups() const { return groups_; }
  // One for each column of `by`.
  std::vector<std::string> labels(const Group& group) const;
  // Lasts until `storage` is used again.
  const Sample& sample(const Group& group, SampleStorage& storage) const;

  const Extract& rows() const { return rows_; }
  const UnusableRows& unusable() const { return unusable_; }
  // Rows that belong to no group, for want of a label.
  std::size_t ungrouped() const { return ungrouped_; }

 private:
  // Adds to those that are marked already.
  std::vector<bool> incomplete_rows(const Columns& columns, std::vector<bool> incomplete) const;
  // Takes the rows of each group or level whose counts are all zero out of `group_of`.
  void leave_out_uncounted(const Columns& columns, std::vector<std::uint32_t>& group_of);
  void split(const Columns& columns, const std::vector<bool>& incomplete);

  Extract rows_;
  ResponseEnds response_;
  std::vector<std::vector<double>> inputs_;  // those that are no column of numbers
  Sample whole_;
  UnusableRows unusable_;
  std::vector<std::uint32_t> order_;  // empty if there is one group with every row
  std::vector<const Factor*> by_;
  std::vector<Group> groups_;
  std::size_t ungrouped_ = 0;
};

}  // namespace nestim
