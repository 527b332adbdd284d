// A plan's `where`, bound to the columns of a source.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/data/number.hpp>
#include <nestim/data/source.hpp>
#include <nestim/formula/filter.hpp>

namespace nestim {

class RowFilter {
 public:
  struct Column {
    std::string name;  // as the source spells it
    NumberReader numbers{'.'};
    bool holds_labels = false;  // it is compared with quoted text
  };

  RowFilter(const Selection& selection, const Source& source);

  std::span<Column> columns() { return columns_; }
  // `cells` has one for each of columns().
  bool keeps(std::span<const std::string_view> cells, std::size_t line);
  // Adds the counts and notes. Throws if nothing was kept, or a label was typed in the wrong case.
  void finish(Rows& rows) const;

 private:
  struct Label {
    std::size_t column;
    std::string text;
    bool occurs = false;
    std::string other_case;
  };

  Filter::Cell read(std::size_t column, std::string_view cell, std::size_t line);

  std::string source_, where_, place_;
  Filter filter_;
  std::vector<Column> columns_;
  std::vector<Label> labels_;
  std::size_t kept_ = 0, removed_ = 0, undecided_ = 0;
};

}  // namespace nestim
