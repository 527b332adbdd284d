// A plan's `where`, bound to the columns of a source.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/data/batch.hpp>
#include <nestim/data/number.hpp>
#include <nestim/data/source.hpp>
#include <nestim/data/splitter.hpp>
#include <nestim/formula/filter.hpp>
#include <nestim/support/text_map.hpp>

namespace nestim {

class RowFilter {
 public:
  struct Column {
    std::string name;   // as the source spells it
    std::size_t index;  // among the cells of a record
    NumberReader numbers{'.'};
    bool holds_labels = false;                    // it is compared with quoted text
    bool is_text = false;                         // as in FileColumn
    const Batch<double>* already_read = nullptr;  // NaN where only the cell can tell
  };

  RowFilter(const Selection& selection, const Source& source);

  std::span<Column> columns() { return columns_; }
  void decide(std::span<const Record> batch, Batch<bool>& is_kept);
  // Adds the counts and notes. Throws if nothing was kept, or a label was typed in the wrong case.
  void finish(Extract& rows) const;

 private:
  struct Label {
    std::size_t column;
    std::string text;
    bool occurs = false;
    std::string other_case;
  };

  void load(std::uint32_t column, std::span<const Record> batch);
  Filter::Cell read(Column& column, const Record& row) const;
  // Null unless the cell is text.
  const std::string* decoded(std::string_view cell);
  void look_for(Label& label, std::size_t rows) const;
  Error fault(const Column& column, const Record& row) const;

  std::string source_, where_, place_;
  Filter filter_;
  std::vector<Column> columns_;
  std::vector<Label> labels_;
  Batch<std::string_view> texts_;  // of the column that was last loaded, in normal form
  TextMap<std::string> normal_forms_;
  std::size_t seen_ = 0, kept_ = 0, undecided_ = 0;
};

}  // namespace nestim
