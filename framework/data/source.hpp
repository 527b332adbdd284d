// Where rows come from: a file as people save it, or a table in memory.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/data/table.hpp>

namespace nestim {

// What a plan may say of a file's layout. Whatever is left out is worked out from the file.
struct FileFormat {
  std::optional<std::size_t> skip;   // lines above the header, or above the data with `columns`
  std::vector<std::string> columns;  // names for a file without a header
  std::optional<char> separator;     // ' ' means any run of spaces and tabs
  std::optional<char> decimal;
};

// The columns to keep, spelt as Source::columns() spells them.
struct Selection {
  std::vector<std::string> numbers;    // an infinite value here is an error
  std::vector<std::string> open_ends;  // numbers that may be infinite
  std::vector<std::string> labels;
  std::string where;  // the rows to keep; empty for all
  std::string where_place;
};

struct Extract {
  Table table;
  std::size_t filtered_out = 0;
  std::vector<std::string> notes;  // what was assumed or skipped, for standard error
  std::size_t undecided = 0;       // left out because a value that the filter needs is missing
};

class Source {
 public:
  virtual ~Source() = default;

  virtual const std::string& name() const = 0;
  // A bare column of numbers with no header is called "x".
  virtual const std::vector<std::string>& columns() const = 0;
  // Those whose first rows hold nothing but numbers and missing values.
  virtual std::vector<std::string> numeric_columns() const = 0;
  // May be called once. Faults throw an Error with the file, line, cause and remedy.
  virtual Extract read(const Selection& selection) = 0;
  // What else could explain a column that is not found; empty if nothing.
  virtual std::string layout_hint() const { return {}; }
};

// "-" is standard input. `place` is where the file was named.
std::unique_ptr<Source> open_file(const std::string& path, const FileFormat& format,
                                  std::string_view place = {});
std::unique_ptr<Source> open_table(Table table);
struct Data;
// `data` must outlive it.
std::unique_ptr<Source> open_lent(const Data& data);

// The column that `typed` names: the exact spelling, or else the only one in another letter case.
std::optional<std::string> find_column(std::string_view typed,
                                       std::span<const std::string> columns);
// The same, but throws an Error at `place` that offers the nearest column.
std::string require_column(std::string_view typed, const Source& source, std::string_view place);
// For a name that is no column. Throws an Error at `place` if it may be one in another encoding.
void refuse_undecodable_column(std::string_view typed, const Source& source,
                               std::string_view place);

}  // namespace nestim
