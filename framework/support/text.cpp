#include <algorithm>
#include <cstdint>

#include <fmt/format.h>
#include <utf8proc.h>

#include <nestim/support/text.hpp>

namespace nestim {
namespace {

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

// These reverse the text that follows them, and with it the rest of a table's row.
bool sets_direction(char32_t code) {
  return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::string escape(const Character& character) {
  const auto code = static_cast<std::uint32_t>(character.code);
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  return character.bytes == 1 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
}

int width_on_terminal(utf8proc_int32_t code) {
  switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_CC:  // controls
    case UTF8PROC_CATEGORY_CN:  // unassigned
    case UTF8PROC_CATEGORY_ZL:  // the separators of lines and paragraphs
    case UTF8PROC_CATEGORY_ZP:
      return -1;
    case UTF8PROC_CATEGORY_MC:  // spacing marks, to which terminals give a column
      return 1;
    default:
      return utf8proc_charwidth(code);
  }
}

bool is_continuation(char c) { return (c & 0xC0) == 0x80; }

// Terminal columns of the character that starts with this byte. East Asian scripts and emoji are
// wide, and combining accents take none.
std::size_t columns_of(char byte) {
  const auto lead = static_cast<unsigned char>(byte);
  if (is_continuation(byte) || lead == 0xCC) return 0;
  return (lead >= 0xE3 && lead <= 0xED) || lead >= 0xF0 ? 2 : 1;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size(); start += pieces.back().size() + 1)
    pieces.push_back(text.substr(start, text.find(separator, start) - start));
  return pieces;
}

Character first_character(std::string_view text) {
  const auto byte = static_cast<unsigned char>(text.front());
  if (byte < 0x80) return {byte, 1, is_plain(text.substr(0, 1)) ? 1 : -1, true};

  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t bytes = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  if (bytes < 0) return {byte, 1, -1, false};
  return {static_cast<char32_t>(code), static_cast<std::size_t>(bytes), width_on_terminal(code),
          true};
}

std::string printable(std::string_view text) {
  if (is_plain(text)) return std::string(text);
  std::string shown;
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.width < 0 || sets_direction(character.code))
      shown += escape(character);
    else
      shown += text.substr(0, character.bytes);
    text.remove_prefix(character.bytes);
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (const std::string_view line : split(text, '\n')) shown += printable(line) + '\n';
  return shown;
}

std::size_t display_width(std::string_view text) {
  if (is_plain(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    width += std::max(character.width, 0);
    text.remove_prefix(character.bytes);
  }
  return width;
}

std::string paragraph(std::string_view text, std::string_view lead) {
  std::string lines(lead);
  const std::size_t indent = display_width(lead);
  std::size_t used = indent;
  const std::string shown = printable(text);
  for (const std::string_view word : split(shown, ' ')) {
    const std::size_t width = display_width(word);
    if (used > indent && used + 1 + width > prose_width) {
      lines += '\n' + std::string(indent, ' ');
      used = indent;
    } else if (used > indent) {
      lines += ' ';
      ++used;
    }
    lines += word;
    used += width;
  }
  return lines + '\n';
}

std::string excerpt_with_caret(std::string_view text, std::size_t offset) {
  constexpr std::size_t before = 60;
  constexpr std::size_t width = 90;
  std::size_t first = text.size() > width && offset > before ? offset - before : 0;
  while (first < offset && is_continuation(text[first])) ++first;
  std::size_t last = std::min(text.size(), first + width);
  while (last > offset && last < text.size() && is_continuation(text[last])) --last;

  std::string line = first > 0 ? "..." : "";
  std::size_t indent = line.size();
  for (std::size_t i = first; i < last; ++i) {
    line += is_control(text[i]) ? ' ' : text[i];
    if (i < offset) indent += columns_of(text[i]);
  }
  return fmt::format("    {}{}\n    {}^", line, last < text.size() ? "..." : "",
                     std::string(indent, ' '));
}

void add_sentence(std::string& message, std::string_view sentence) {
  if (!message.empty() && !sentence.empty()) message += ' ';
  message += sentence;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace nestim
