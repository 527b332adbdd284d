// Which bytes are text, and which texts are the same.
#pragma once

#include <string>
#include <string_view>

namespace nestim {

// Without NUL.
bool is_ascii_text(std::string_view bytes);

// UTF-8 without NUL.
bool is_utf8_text(std::string_view bytes);

// NFC, in which an e with a combining accent is the one character. Bytes that are not text stay as
// they are.
std::string normal_form(std::string_view text);

}  // namespace nestim
