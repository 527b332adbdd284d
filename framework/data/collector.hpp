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

  void add(const Record& row);
  // Makes room for the whole file, judging by the part of it that has been added.
  void reserve(double progress);
  Rows finish();

 private:
  struct NumberColumn {
    std::size_t index;
    NumberReader reader;
    bool may_be_infinite;
    std::vector<double> values;
  };
  struct LabelColumn {
    std::size_t index;
    FactorBuilder builder;
    std::unordered_map<std::string, std::string> spellings;  // by their plain form, if another
  };

  std::size_t index_of(const std::string& name) const;
  bool passes_filter(const Record& row);
  void add_label(LabelColumn& column, const Record& row);
  Error ragged(const Record& row) const;
  Error unreadable(const NumberColumn& column, const Record& row) const;

  const Source& source_;
  const FileLayout& layout_;
  std::size_t named_width_;  // the cells up to the last that has a name
  std::vector<NumberColumn> numbers_;
  std::vector<LabelColumn> labels_;
  std::optional<RowFilter> filter_;
  std::vector<std::size_t> filter_indices_;
  std::vector<std::string_view> filter_cells_;
  std::vector<double> row_numbers_;
  TotalsWatch totals_;
  Rows rows_;
  std::size_t seen_ = 0, kept_ = 0, reserved_ = 0;
};

}  // namespace nestim
