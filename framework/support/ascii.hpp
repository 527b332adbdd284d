// Classes of characters that, unlike those of <cctype>, are the same in every locale.
#pragma once

namespace nestim::ascii {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_alphanumeric(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_punctuation(char c) { return c > ' ' && c <= '~' && !is_alphanumeric(c); }

}  // namespace nestim::ascii
