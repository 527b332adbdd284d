#include <algorithm>

#include <nestim/plan/nesting_check.hpp>

namespace nestim {
namespace {

// Just past the string that opens at `first`.
std::size_t end_of_string(std::string_view text, std::size_t first) {
  const char quote = text[first];
  const auto run_at = [&](std::size_t at) {
    return std::min(text.find_first_not_of(quote, at), text.size()) - at;
  };
  const std::size_t fence = run_at(first) >= 3 ? 3 : 1;
  for (std::size_t at = first + fence; at < text.size(); ++at) {
    if (text[at] == '\\' && quote == '"') {
      ++at;
    } else if (text[at] == quote && run_at(at) >= fence) {
      return at + (fence == 1 ? 1 : run_at(at));  // a long string may end in quotes of its own
    }
  }
  return text.size();
}

}  // namespace

std::optional<std::size_t> line_deeper_than(std::size_t most, std::string_view text) {
  std::size_t dots = 0;
  std::size_t brackets = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'') at = end_of_string(text, at) - 1;
    if (letter == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (letter == '.') ++dots;
    if (letter == ',' || letter == '=' || letter == '\n') dots = 0;
    if (letter == '[' || letter == '{') ++brackets;
    if ((letter == ']' || letter == '}') && brackets > 0) --brackets;
    if (std::max(dots, brackets) > most) return 1 + std::ranges::count(text.substr(0, at), '\n');
  }
  return std::nullopt;
}

}  // namespace nestim
