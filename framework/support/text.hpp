// UTF-8 text on a terminal, whatever the locale.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace nestim {

inline constexpr std::size_t prose_width = 100;

struct Character {
  char32_t code;
  std::size_t bytes;
  int width;   // in terminal columns; negative if it does not print
  bool valid;  // if not, `code` is a stray byte
};

inline bool is_control(char c) { return (c & 0xE0) == 0 || c == 0x7F; }

// What stands between the separators, empty pieces too.
std::vector<std::string_view> split(std::string_view text, char separator);

// `text` must not be empty.
Character first_character(std::string_view text);

// Writes control characters and stray bytes as escapes, so that they cannot drive the terminal.
std::string printable(std::string_view text);
// The same for each line of a message.
std::string printable_lines(std::string_view text);

// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);

// Printable lines of about prose_width: the first after `lead`, and the rest indented to match.
std::string paragraph(std::string_view text, std::string_view lead = {});

// Two indented lines: the text about an offset, and a caret under that place.
std::string excerpt_with_caret(std::string_view text, std::size_t offset);

// Appends whole sentences, which may be none, to a message that may have some.
void add_sentence(std::string& message, std::string_view sentence);

// "1 row", "2 rows".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace nestim
