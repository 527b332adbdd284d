// Keeping the selected cells of a file's rows, and refusing whatever would be misread.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <nestim/data/factor_builder.hpp>
#include <nestim/data/layout.hpp>
#include <nestim/data/row_filter.hpp>
#include <nestim/data/source.hpp>
#include <nestim/data/splitter.hpp>
#include <nestim/data/totals.hpp>

namespace nestim {

class Collector {
 public:
  Collector(const Source& source, const FileLayout& layout, const Selection& selection);

  // At most batch_rows.
  void add(std::span<const Record> batch);
  // Makes room for the whole file, judging by the part of it that has been added.
  void reserve(double progress);
  Extract finish();

 private:
  struct NumberColumn {
    std::size_t index;
    NumberReader reader;
    bool may_be_infinite;
    std::vector<double> values;
    Batch<double> latest;  // NaN where a cell holds no number
  };
  struct LabelColumn {
    std::size_t index;
    FactorBuilder builder;
    std::unordered_map<std::string, std::string> spellings;  // by their plain form, if another
  };

  std::size_t index_of(const std::string& name) const;
  bool is_malformed(const Record& row) const;
  void add_rows(std::span<const Record> batch);
  void mark_lines(std::span<const Record> batch);
  void check_numbers(const NumberColumn& column, std::span<const Record> batch) const;
  void add_labels(LabelColumn& column, std::span<const Record> batch) const;
  void refuse_twin(LabelColumn& column, const Record& row) const;
  Error malformed(const Record& row) const;
  Error unreadable(const NumberColumn& column, const Record& row) const;

  const Source& source_;
  const FileLayout& layout_;
  std::size_t named_width_;  // the cells up to the last that has a name
  std::vector<NumberColumn> numbers_;
  std::vector<LabelColumn> labels_;
  std::optional<RowFilter> filter_;
  Batch<bool> is_kept_;
  TotalsWatch totals_;
  Extract rows_;
  std::size_t first_line_ = 0;  // of the first row, once there is one
  std::size_t kept_ = 0, reserved_ = 0;
};

}  // namespace nestim
