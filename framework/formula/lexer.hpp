// Cuts a formula or a filter into tokens, and points at mistakes in it.
#pragma once

#include <cstddef>
#include <string_view>

namespace nestim {

inline constexpr std::size_t longest_formula = 20'000;  // bytes

struct Token {
  enum class Kind { end, number, word, quoted_name, text, sign };

  Kind kind = Kind::end;
  std::string_view spelling;  // without quotes
  std::size_t offset = 0;
  double number = 0;

  bool is(std::string_view sign) const { return kind == Kind::sign && spelling == sign; }
};

class Lexer {
 public:
  // Both views must outlive it.
  Lexer(std::string_view text, std::string_view place);

  const Token& peek() const { return next_; }
  Token take();

  // Throws an Error that shows the text, with a caret under byte `offset`.
  [[noreturn]] void fail(std::size_t offset, std::string_view cause,
                         std::string_view remedy = {}) const;

 private:
  Token read();
  Token read_number();
  Token read_quoted();
  Token read_word();
  Token cut(Token::Kind kind, std::size_t end);

  std::string_view text_, place_;
  std::size_t position_ = 0;
  Token next_;
};

}  // namespace nestim
