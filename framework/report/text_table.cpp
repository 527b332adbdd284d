#include <algorithm>

#include <nestim/report/text_table.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// One long label pushes its own row out of line instead of padding all the others.
constexpr std::size_t widest_column = 60;

std::size_t tail_of(std::string_view cell, Align align) {
  if (align != Align::point || cell.find_first_of("-0123456789") != 0) return 0;
  const std::size_t point = cell.find_first_of(".e");
  return point == std::string_view::npos ? 0 : display_width(cell.substr(point));
}

}  // namespace

std::size_t TextTable::Column::width() const {
  return std::min(std::max(display_width(title), head + tail), widest_column);
}

void TextTable::add_column(std::string_view title, Align align, std::size_t gap) {
  columns_.push_back({printable(title), align, gap});
}

void TextTable::add(std::string_view cell) {
  Column& column = columns_[cells_.size() % columns_.size()];
  const std::string& text = cells_.emplace_back(printable(cell));
  const std::size_t tail = tail_of(text, column.align);
  column.head = std::max(column.head, display_width(text) - tail);
  column.tail = std::max(column.tail, tail);
}

void TextTable::end_row() {
  while (cells_.size() % columns_.size() != 0) cells_.emplace_back();
}

std::size_t TextTable::width() const {
  std::size_t total = 0;
  for (const Column& column : columns_)
    if (column.used()) total += (total > 0 ? column.gap : 0) + column.width();
  return total;
}

// `cell(index)` gives a column's text and the spaces to keep on its right.
template <class Cell>
std::string TextTable::line(std::size_t indent, Cell cell) const {
  std::string text(indent, ' ');
  bool first = true;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    if (!column.used()) continue;
    const auto [content, kept] = cell(i);
    const std::size_t width = column.width();
    const std::size_t spare = width - std::min(width, display_width(content));
    const std::size_t after = column.align == Align::left ? spare : std::min(kept, spare);
    text.append((first ? 0 : column.gap) + spare - after, ' ').append(content).append(after, ' ');
    first = false;
  }
  text.erase(text.find_last_not_of(' ') + 1);
  return text += '\n';
}

void TextTable::write(const Sink& sink, std::size_t indent) const {
  using Cell = std::pair<std::string_view, std::size_t>;
  const std::string header = line(indent, [&](std::size_t i) {
    return Cell{columns_[i].title, 0};
  });
  if (header != "\n") sink(header);
  for (std::size_t row = 0; row < cells_.size(); row += columns_.size())
    sink(line(indent, [&](std::size_t i) {
      const std::string& text = cells_.at(row + i);
      return Cell{text, columns_[i].tail - tail_of(text, columns_[i].align)};
    }));
}

}  // namespace nestim
