// A text file as a Source: its layout from the first rows, then one pass over all of it.
#include <algorithm>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/collector.hpp>
#include <nestim/data/input.hpp>
#include <nestim/data/layout.hpp>
#include <nestim/data/source.hpp>
#include <nestim/data/splitter.hpp>
#include <nestim/support/checkpoint.hpp>

namespace nestim {
namespace {

class FileSource final : public Source {
 public:
  FileSource(const std::string& path, const FileFormat& format, std::string_view place)
      : input_(path, place), layout_(find_layout(input_, format)), splitter_(layout_.separator) {
    for (const FileColumn& column : layout_.columns)
      if (!column.name.empty()) columns_.push_back(column.name);
  }

  const std::string& name() const override { return input_.name(); }
  const std::vector<std::string>& columns() const override { return columns_; }
  std::string layout_hint() const override { return layout_.hint; }

  std::vector<std::string> numeric_columns() const override {
    std::vector<std::string> names;
    for (const FileColumn& column : layout_.columns)
      if (column.is_numeric && !column.name.empty()) names.push_back(column.name);
    return names;
  }

  Extract read(const Selection& selection) override {
    Collector collector(*this, layout_, selection);
    std::vector<Record> batch(batch_rows);
    for (;; input_.advance(splitter_.consumed(), splitter_.line())) {
      checkpoint();
      splitter_.start(input_.window(), input_.first_line(), input_.is_last());
      while (splitter_.line() < layout_.data_line && splitter_.skip_line()) continue;
      const std::string_view closing = input_.is_last() ? set_closing_lines_aside() : "";
      while (const std::size_t rows = fill(batch)) collector.add(std::span(batch).first(rows));
      if (input_.is_last()) {
        Extract rows = collector.finish();
        if (!closing.empty()) rows.notes.push_back(note_on(closing));
        return rows;
      }
      if (input_.window().size() - splitter_.consumed() > longest_row)
        throw Error(place_of(name(), splitter_.line()),
                    "a quote opens in this row and is not closed within 1 MiB",
                    "Close the quote, or remove it.");
      if (const auto progress = input_.progress()) collector.reserve(*progress);
    }
  }

 private:
  std::string_view set_closing_lines_aside() {
    const std::string_view rest = input_.window().substr(splitter_.consumed());
    const std::string_view closing = closing_lines(rest, layout_.shape);
    splitter_.start(rest.substr(0, rest.size() - closing.size()), splitter_.line(), true);
    return closing;
  }

  // Once the rows above them have been read.
  std::string note_on(std::string_view closing) const {
    return fmt::format("{}: took {} as the end of the table, and left out {}",
                       place_of(name(), splitter_.line()),
                       in_quotes(closing.substr(0, closing.find_first_of("\r\n"))),
                       count_of(count_line_ends(closing), "line"));
  }

  // With the next rows of the window. Returns their number.
  std::size_t fill(std::span<Record> batch) {
    std::size_t rows = splitter_.take_plain(batch, layout_.columns.size());
    while (rows < batch.size() && splitter_.next(batch[rows])) {
      if (batch[rows].is_comment())
        require_remark(batch[rows]);
      else if (!batch[rows].is_blank())
        ++rows;
    }
    return rows;
  }

  // "#1,0.52" under a column of labels may be a row.
  void require_remark(const Record& comment) {
    const std::string_view text = trimmed(comment.text).substr(1);
    if (layout_.columns.size() == 1 || layout_.columns[0].is_numeric || leading_space(text) > 0)
      return;
    const Record row = splitter_.split_comment(comment);
    if (row.cells.size() == layout_.columns.size() && std::ranges::any_of(row.cells, is_number))
      throw Error(place_of(name(), comment.line),
                  in_quotes(comment.text) + " could be a comment or a row",
                  "Put a space after the # for a comment, or quotes around the label for a row.");
  }

  Input input_;
  FileLayout layout_;
  Splitter splitter_;
  std::vector<std::string> columns_;
};

}  // namespace

std::unique_ptr<Source> open_file(const std::string& path, const FileFormat& format,
                                  std::string_view place) {
  return std::make_unique<FileSource>(path, format, place);
}

}  // namespace nestim
