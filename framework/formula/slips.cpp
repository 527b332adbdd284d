#include <algorithm>
#include <initializer_list>

#include <fmt/format.h>

#include <nestim/formula/slips.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string_view remedy_in_condition(std::string_view sign) {
  if (sign == "=") return "Write == to compare.";
  if (is_among(sign, {"&&", "&"})) return "Write 'and'.";
  if (is_among(sign, {"||", "|"})) return "Write 'or'.";
  if (sign == "!") return "Write 'not'.";
  if (sign == "<>") return "Write !=.";
  if (sign == "=<") return "Write <=.";
  if (sign == "=>") return "Write >=.";
  if (sign == "%in%") return "Write x in (1, 2).";
  if (is_among(sign, {"<", "<=", ">", ">=", "==", "!="}))
    return "Join two comparisons with 'and', as in 1 < x and x < 2.";
  return "";
}

}  // namespace

std::string_view remedy_for_sign(std::string_view sign, Dialect dialect, bool is_in_brackets) {
  if (is_among(sign, {"[", "]", "{", "}"})) return "Use round brackets.";
  if (sign == ",") return "Decimals take a point, and only min and max take several arguments.";
  if (sign == ")") return "Check that the brackets pair up, with a value inside each pair.";
  if (dialect == Dialect::condition) return remedy_in_condition(sign);
  if (sign == "|" && dialect == Dialect::model)
    return "Join conditions with 'or'. In place of (1|id), write a = { random = \"id\" } in "
           "[parameters]; or a[id] gives each level its own value.";
  if (is_in_brackets && !remedy_in_condition(sign).empty()) return remedy_in_condition(sign);
  if (is_among(sign, {"=", "~"})) {
    return dialect == Dialect::model ? "A model has one ~ after its response, as in y ~ a + b*x."
                                     : "Write only the right-hand side here.";
  }
  if (is_among(sign, {"<", "<=", ">", ">=", "==", "!="}))
    return "Put a condition in brackets, as in b*(x > 2).";
  if (sign == ":") return "Write a product with its coefficient, as in b*x1*x2.";
  return "";
}

std::string remedy_for_function(std::string_view name, std::span<const std::string> known) {
  const std::string lowered = lower_case(name);
  if (lowered == "ln") return "Write log, which is the natural logarithm.";
  if (lowered == "log2") return "Write log(x)/log(2).";
  if (is_among(lowered, {"pmin", "pmax"})) return fmt::format("Write {}.", lowered.substr(1));
  if (lowered == "arctan") return "Write atan.";
  if (is_among(lowered, {"pow", "power"})) return "Write a power as x^y.";
  if (lowered == "surv")
    return R"(Write the time alone, and in [data] give event = "status == 1".)";
  if (lowered == "cbind")
    return "Write the successes alone, and name a column of `trials` in [data].";
  if (is_among(lowered, {"factor", "as.factor"}))
    return "For one value per level, write a[column].";
  if (lowered == "median" && std::ranges::count(known, "quantile") > 0)
    return "Write quantile(0.5).";
  if (lowered == "poly") return "Write out the terms, as in a + b*x + c*x^2.";
  if (lowered == "offset") return "Add the term itself, without a coefficient.";
  if (lowered == "ifelse") return "A condition is 1 or 0, as in a*(x < 2) + b*(x >= 2).";
  const bool is_short = name.size() <= 2;
  if (!is_short && nearest_name(name, known)) return suggestion(name, known);
  return fmt::format("To multiply, write {}*(...). The functions are {}.", name,
                     list_in_words(known));
}

}  // namespace nestim
