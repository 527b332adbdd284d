#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <nestim/formula/lexer.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

using namespace std::string_view_literals;

// Longer ones first. The parser says what to write for those that it does not use.
constexpr std::array signs{"**"sv, "=="sv, "!="sv, "<="sv, ">="sv,  "<>"sv,
                           "=<"sv, "=>"sv, "&&"sv, "||"sv, "%in%"sv};

// What word processors put in the place of ASCII. They must not pass for letters of a name.
constexpr auto lookalikes = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"−", "-"},  {"–", "-"}, {"—", "-"},  {"‐", "-"},  {"×", "*"}, {"·", "*"},  {"⋅", "*"},
     {"∗", "*"},  {"÷", "/"}, {"²", "^2"}, {"³", "^3"}, {"∼", "~"}, {"≤", "<="}, {"≥", ">="},
     {"≠", "!="}, {"‘", "'"}, {"’", "'"},  {"“", "'"},  {"”", "'"}, {"π", "pi"}, {"√", "sqrt"}});

constexpr std::array spaces{" "sv,      "\t"sv,     "\n"sv,     "\r"sv,
                            "\u00a0"sv, "\u2009"sv, "\u200b"sv, "\u202f"sv};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_character(char c) {
  const int lowered = c | 0x20;
  return (c & 0x80) || (lowered >= 'a' && lowered <= 'z') || is_digit(c) || c == '_' || c == '.';
}

// The length of the first of the `choices` that `text` starts with; 0 if there is none.
std::size_t match(std::string_view text, const auto& choices) {
  for (const std::string_view choice : choices)
    if (text.starts_with(choice)) return choice.size();
  return 0;
}

// Of the brackets of sd(a|g) or cor(a,b|g), which belong to the name; 0 if there are none such.
std::size_t length_of_random_term(std::string_view text) {
  if (!text.starts_with('(')) return 0;
  const std::size_t close = text.find_first_of("()", 1);
  return close != std::string_view::npos && text[close] == ')' && text.find('|') < close ? close + 1
                                                                                         : 0;
}

}  // namespace

Lexer::Lexer(std::string_view text, std::string_view place) : text_(text), place_(place) {
  if (text.size() > longest_formula)
    throw Error(place, fmt::format("the formula is too long: {} bytes, and the limit is {}",
                                   text.size(), longest_formula));
  for (std::size_t i = 0; i < text.size(); ++i)
    if (is_control(text[i]) && !match(text.substr(i), spaces))
      fail(i, "there is a control character here", "Remove it.");
  next_ = read();
}

Token Lexer::take() { return std::exchange(next_, read()); }

void Lexer::fail(std::size_t offset, std::string_view cause, std::string_view remedy) const {
  throw Error(place_, fmt::format("{}\n{}", cause, excerpt_with_caret(text_, offset)), remedy);
}

Token Lexer::read() {
  while (const std::size_t length = match(text_.substr(position_), spaces)) position_ += length;
  const std::string_view rest = text_.substr(position_);
  if (rest.empty()) return cut(Token::Kind::end, position_);
  const char c = rest[0];
  if (is_digit(c) || (c == '.' && rest.size() > 1 && is_digit(rest[1]))) return read_number();
  if (c == '`' || c == '\'' || c == '"') return read_quoted();
  if (is_name_character(c)) return read_word();
  return cut(Token::Kind::sign, position_ + std::max<std::size_t>(1, match(rest, signs)));
}

Token Lexer::read_number() {
  double number = 0;
  const auto [end, error] = std::from_chars(&text_[position_], text_.data() + text_.size(), number);
  if (error != std::errc()) fail(position_, "this number is out of the range of a double");
  Token token = cut(Token::Kind::number, end - text_.data());
  token.number = number;
  return token;
}

Token Lexer::read_quoted() {
  const char quote = text_[position_];
  const std::size_t close = text_.find(quote, position_ + 1);
  if (close == std::string_view::npos)
    fail(position_, "this quote is never closed", fmt::format("Add the closing {}.", quote));
  if (quote == '`' && close == position_ + 1) fail(position_, "this name is empty");
  Token token = cut(quote == '`' ? Token::Kind::quoted_name : Token::Kind::text, close + 1);
  token.spelling = token.spelling.substr(1, token.spelling.size() - 2);
  return token;
}

Token Lexer::read_word() {
  std::size_t end = position_;
  for (; end < text_.size() && is_name_character(text_[end]); ++end) {
    const std::string_view rest = text_.substr(end);
    if (match(rest, spaces)) break;
    for (const auto& [fancy, plain] : lookalikes)
      if (rest.starts_with(fancy))
        fail(end, fmt::format("{} has no meaning here", fancy),
             fmt::format("Write {} instead, or put a name that has it in back-quotes.", plain));
  }
  if (text_.substr(end).starts_with('[')) {  // a level, as in tau[speed]
    const std::size_t close = text_.find(']', end);
    if (close == std::string_view::npos) fail(end, "this [ is never closed", "Add a ].");
    end = close + 1;
  }
  const std::string_view word = text_.substr(position_, end - position_);
  if (word == "sd" || word == "cor") end += length_of_random_term(text_.substr(end));
  return cut(Token::Kind::word, end);
}

Token Lexer::cut(Token::Kind kind, std::size_t end) {
  const std::size_t start = std::exchange(position_, end);
  return {.kind = kind, .spelling = text_.substr(start, end - start), .offset = start};
}

}  // namespace nestim
