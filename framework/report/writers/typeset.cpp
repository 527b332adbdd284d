#include <algorithm>
#include <utility>

#include <nestim/report/writers/markup.hpp>
#include <nestim/report/writers/typeset.hpp>
#include <nestim/support/text.hpp>

namespace nestim {

std::vector<std::string> paragraphs_in(std::string_view text) {
  std::vector<std::string> paragraphs;
  std::string joined;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    joined.append(line.substr(std::min(line.find_first_not_of(' '), line.size())));
    const std::size_t word = std::min(text.find_first_not_of(' '), text.size());
    const std::string_view next = text.substr(word, text.find_first_of(" \n", word) - word);
    const bool ends_sentence = line.ends_with('.') && (word == 0 || next.ends_with(':'));
    const bool was_broken = !next.empty() && !ends_sentence &&
                            display_width(line) + 1 + display_width(next) > prose_width;
    if (was_broken) {
      joined += ' ';
    } else if (!joined.empty()) {
      paragraphs.push_back(std::exchange(joined, {}));
    }
  }
  return paragraphs;
}

Sink typeset(Format format, const Sink& sink) {
  if (format != Format::markdown && format != Format::latex) return sink;
  const bool is_latex = format == Format::latex;
  Sink typesetter([&sink, is_latex](std::string_view text) {
    for (const std::string& each : paragraphs_in(text))
      sink((is_latex ? latex_paragraph(each) : markdown_paragraph(each)) + "\n\n");
  });
  typesetter.take_table = [&sink, is_latex](const TextTable& table) {
    if (table.width() > 0) (is_latex ? write_latex_table : write_markdown_table)(table, sink);
  };
  return typesetter;
}

}  // namespace nestim
