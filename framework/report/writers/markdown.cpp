#include <algorithm>
#include <vector>

#include <nestim/report/writers/markup.hpp>
#include <nestim/support/ascii.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

bool is_word_at(std::string_view text, std::size_t index) {
  return index < text.size() && ascii::is_alphanumeric(text[index]);
}

bool is_markdown_at(std::string_view text, std::size_t index) {
  const char letter = text[index];
  // Inside a word, as in not_converged, it starts no emphasis.
  if (letter == '_') return !(is_word_at(text, index - 1) && is_word_at(text, index + 1));
  // These would make a link of an address.
  if (letter == ':') return text.substr(index).starts_with("://");
  if (letter == '.') return text.substr(0, index).ends_with("www");
  return std::string_view("\\`*[]<>|&~$^@").find(letter) != std::string_view::npos;
}

std::string as_markdown(std::string_view text) {
  std::string escaped;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (is_markdown_at(text, index)) escaped += '\\';
    escaped += text[index];
  }
  return escaped;
}

// An error or an interval shares the cell of its estimate.
std::vector<TextTable::Cell> leading_cells(std::vector<TextTable::Cell> cells) {
  std::erase_if(cells, [](const TextTable::Cell& cell) { return cell.continues; });
  return cells;
}

std::vector<std::string> markdown_cells(const std::vector<TextTable::Cell>& cells) {
  std::vector<std::string> texts;
  for (const TextTable::Cell& cell : cells) {
    if (!cell.continues) texts.emplace_back();
    if (!texts.back().empty() && !cell.text.empty()) texts.back() += ' ';
    texts.back() += as_markdown(cell.text);
  }
  return texts;
}

}  // namespace

std::string markdown_paragraph(std::string_view text) {
  std::string escaped = as_markdown(printable(text));
  // At the start of a line these would make a heading or a list.
  const std::size_t first = escaped.find_first_not_of("0123456789");
  const std::string_view marks = first == 0 ? "#-+=" : ".)";
  if (first != std::string::npos && marks.find(escaped[first]) != std::string_view::npos)
    escaped.insert(first, 1, '\\');
  return escaped;
}

void write_markdown_table(const TextTable& table, const Sink& sink) {
  // One long label should not pad all the other rows.
  constexpr std::size_t narrowest = 3;
  constexpr std::size_t widest = 60;
  const std::vector<TextTable::Cell> columns = leading_cells(table.titles());
  std::vector<std::size_t> widths(columns.size(), narrowest);
  const auto measure = [&](const std::vector<std::string>& texts) {
    for (std::size_t i = 0; i < texts.size(); ++i)
      widths[i] = std::clamp(display_width(texts[i]), widths[i], widest);
  };
  const auto write_line = [&](const std::vector<std::string>& texts) {
    std::string line = "|";
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const std::string spare(widths[i] - std::min(widths[i], display_width(texts[i])), ' ');
      line += ' ' + (columns[i].align == Align::left ? texts[i] + spare : spare + texts[i]) + " |";
    }
    sink(line + '\n');
  };
  measure(markdown_cells(table.titles()));
  for (std::size_t row = 0; row < table.rows(); ++row) measure(markdown_cells(table.row(row)));

  std::vector<std::string> rules;
  rules.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    rules.push_back(std::string(widths[i] - 1, '-') +
                    (columns[i].align == Align::left ? '-' : ':'));
  write_line(markdown_cells(table.titles()));
  write_line(rules);
  for (std::size_t row = 0; row < table.rows(); ++row) write_line(markdown_cells(table.row(row)));
  sink("\n");
}

}  // namespace nestim
