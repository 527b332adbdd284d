#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include <nestim/registry/name_tree.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

class NameParser {
 public:
  NameParser(std::string_view text, std::string_view place) : text_(text), place_(place) {}

  NameTree whole() {
    constexpr std::size_t longest = 2000;  // several times what 32 parameters leave room for
    if (text_.size() > longest)
      throw Error(place_, fmt::format("the distribution's name is too long: {} bytes, and the "
                                      "limit is {}",
                                      text_.size(), longest));
    NameTree tree = after_name(word("a distribution"), 1);
    if (at_ < text_.size())
      fail("the distribution should end here",
           text_[at_] == ',' ? R"(Write several as a list: ["weibull", "gamma"].)" : usual_form);
    return tree;
  }

 private:
  static constexpr std::string_view usual_form = "Write it as in mixture(normal, normal).";
  static constexpr std::string_view spaces = " \t\r\n";

  [[noreturn]] void fail(std::string_view cause, std::string_view remedy = usual_form) const {
    throw Error(place_, fmt::format("{}\n{}", cause, excerpt_with_caret(text_, at_)), remedy);
  }

  void skip_spaces() { at_ = std::min(text_.find_first_not_of(spaces, at_), text_.size()); }

  bool take(char sign) {
    if (at_ == text_.size() || text_[at_] != sign) return false;
    ++at_;
    skip_spaces();
    return true;
  }

  // Up to the next sign.
  std::string word(std::string_view expected) {
    skip_spaces();
    const std::string_view rest = text_.substr(at_);
    const std::string_view found = rest.substr(0, rest.find_first_of("(),="));
    if (found.empty()) fail(fmt::format("expected {} here", expected));
    at_ += found.size();
    return std::string(found.substr(0, found.find_last_not_of(spaces) + 1));
  }

  // A number, or the name of a choice, which may stand in quotes.
  TypedOption::second_type value() {
    std::string typed = word("a value");
    double number = 0;
    const char* const last = typed.data() + typed.size();
    if (const auto [end, error] = std::from_chars(typed.data(), last, number);
        error == std::errc{} && end == last)
      return number;
    std::erase_if(typed, [](char c) { return c == '\'' || c == '"'; });
    return typed;
  }

  NameTree after_name(std::string name, int depth) {
    constexpr int deepest = 8;
    NameTree tree{std::move(name)};
    if (!take('(') || take(')')) return tree;
    if (depth > deepest)
      fail(fmt::format("distributions nest at most {} deep", deepest),
           "Give one of them more parts.");
    do {
      const std::size_t start = at_;
      std::string item = word("a distribution or an option");
      if (!take('=')) {
        tree.parts.push_back(after_name(std::move(item), depth + 1));
      } else if (std::ranges::count(tree.options, item, &TypedOption::first) == 0) {
        tree.options.emplace_back(std::move(item), value());
      } else {
        at_ = start;
        fail(fmt::format("the option '{}' is given twice", item), "Remove one.");
      }
    } while (take(','));
    if (!take(')')) fail("expected ',' or ')' here");
    return tree;
  }

  std::string_view text_, place_;
  std::size_t at_ = 0;
};

}  // namespace

NameTree parse_name(std::string_view text, std::string_view place) {
  return NameParser(text, place).whole();
}

}  // namespace nestim
