#include <algorithm>

#include <nestim/report/writers/text_table.hpp>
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

std::size_t TextTable::width_of(const Column& column) const {
  const std::size_t widest = std::max(display_width(column.title), column.head + column.tail);
  return aligns_long_cells_ ? widest : std::min(widest, widest_column);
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
    if (column.used()) total += (total > 0 ? column.gap : 0) + width_of(column);
  return total;
}

std::vector<TextTable::Cell> TextTable::titles() const {
  std::vector<Cell> cells;
  for (const Column& column : columns_)
    if (column.used())
      cells.push_back({column.title, column.align, 0, column.gap == 1 && !cells.empty()});
  return cells;
}

std::vector<TextTable::Cell> TextTable::row(std::size_t index) const {
  std::vector<Cell> cells;
  cells.reserve(columns_.size());
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    const std::string& text = cells_[index * columns_.size() + i];
    if (column.used())
      cells.push_back({text, column.align, column.tail - tail_of(text, column.align),
                       column.gap == 1 && !cells.empty()});
  }
  return cells;
}

std::string TextTable::line(std::size_t indent, const std::vector<Cell>& cells) const {
  std::string text(indent, ' ');
  auto cell = cells.begin();
  for (const Column& column : columns_) {
    if (!column.used()) continue;
    const std::size_t gap = cell == cells.begin() ? 0 : column.gap;
    const auto [content, align, padding, continues] = *cell++;
    const std::size_t width = width_of(column);
    const std::size_t spare = width - std::min(width, display_width(content));
    const std::size_t after = align == Align::left ? spare : std::min(padding, spare);
    text.append(gap + spare - after, ' ').append(content).append(after, ' ');
  }
  text.erase(text.find_last_not_of(' ') + 1);
  return text += '\n';
}

void TextTable::write(const Sink& sink, std::size_t indent) const {
  if (sink.take_table) return sink.take_table(*this);
  const std::string header = line(indent, titles());
  if (header != "\n") sink(header);
  for (std::size_t index = 0; index < rows(); ++index) sink(line(indent, row(index)));
}

}  // namespace nestim
