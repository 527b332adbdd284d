#include <algorithm>

#include <nestim/plan/syntax_remedy.hpp>
#include <nestim/support/ascii.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool starts_with_digit(std::string_view text) {
  return !text.empty() && ascii::is_digit(text.front());
}

std::string_view remedy_for_repetition(std::string_view line) {
  if (line.starts_with("[model]") || line.starts_with("[[model]]"))
    return "Several models each start with [[model]], and have a `name`.";
  if (line.starts_with("[strategy]") || line.starts_with("[[strategy]]"))
    return "Several strategies each start with [[strategy]].";
  return "Write each key and [table] once.";
}

// `value` runs from the start of the faulty value to the end of its line.
std::string_view remedy_for_value(std::string_view value) {
  const std::string_view word = value.substr(0, value.find_first_of(" ,}]#\r"));
  if (word.empty()) return "Give a value after the =, on the same line.";
  if (value.starts_with("“") || value.starts_with("‘"))
    return "Use straight quotes: these are a word processor's.";
  for (const std::string_view known : {"true", "false", "inf", "-inf"})
    if (word != known && equal_ignoring_case(word, known))
      return "Write true, false and inf in lower case.";
  if (word.starts_with('.') || word.starts_with("-.") ||
      (starts_with_digit(word) && word.ends_with('.')))
    return "A decimal point needs a digit on each side, as in 0.5 or 2.0.";
  if (starts_with_digit(word) && word.ends_with('%')) return "For 95%, write 0.95.";
  const std::string_view rest = value.substr(word.size());
  if (starts_with_digit(word) && rest.starts_with(',') && starts_with_digit(rest.substr(1)))
    return "Decimals take a point, and a list takes brackets, as in [1, 2].";
  if (!value.starts_with('"') && !value.starts_with('\''))
    return starts_with_digit(word)
               ? "A number stands alone, without arithmetic. Put text in quotes."
               : "Put text in quotes.";
  const std::size_t close = value.find(value.front(), 1);
  if (close == std::string_view::npos) return "Close the quote on the same line.";
  if (value.substr(close + 1).starts_with(',')) return R"(A list takes brackets: ["a", "b"].)";
  return R"(Inside quotes use the other kind, as in "sex == 'male'". Between entries put a comma.)";
}

}  // namespace

std::string_view syntax_remedy(std::string_view fault, std::string_view line, std::size_t offset) {
  if (mentions(fault, "redefine")) return remedy_for_repetition(line);
  if (mentions(fault, "utf-8")) return "Save the plan as UTF-8.";
  if (mentions(fault, "escape") || mentions(fault, "unicode scalar"))
    return "Put text that has backslashes in single quotes.";
  if (mentions(fault, "dangling comma")) return "Remove the comma before the }.";
  if (mentions(fault, "inline table"))
    return "Keep each { ... } on one line, with commas between its entries.";
  if (mentions(fault, "table header")) return "A table starts with its name in brackets: [data].";
  if (mentions(fault, "array")) return "Put commas between a list's items, and close it with ].";
  if (mentions(fault, "expected '='") && !mentions(line, "=") &&
      line.find_first_of(",;\t") != std::string_view::npos)
    return "This looks like data, and a plan is needed here. 'nestim fit DATA ... --print-plan' "
           "writes one.";
  if (mentions(fault, "expected '='") && mentions(fault, "saw '['"))
    return R"(A key with brackets takes quotes, as in "a[adeno]" = { start = 3 }.)";
  const std::size_t equals = line.rfind('=', offset);
  if (mentions(fault, "expected '='") || mentions(fault, "parsing key:") ||
      equals == std::string_view::npos)
    return "A plan is TOML: key = value, with text in quotes and each { ... } on one line.";
  // An = inside quotes starts no value.
  const std::size_t quote = line.find_first_of("\"'", line.find('='));
  const bool is_quoted = std::ranges::count(line.substr(0, equals), '"') % 2 == 1;
  const std::size_t start = is_quoted ? quote : line.find_first_not_of(" [", equals + 1);
  return remedy_for_value(line.substr(std::min(start, line.size())));
}

}  // namespace nestim
