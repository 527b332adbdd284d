#include "spelling.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include <nestim/support/error.hpp>

namespace nestim::r {
namespace {

// How tightly an operator binds. R and nestim agree on the order.
enum Binding { either, both, negation, comparison, sum, product, sign, power, atom };

struct Operator {
  std::string_view in_r, spelling;
  Binding binding;
};

constexpr auto operators = std::to_array<Operator>({{"|", " or ", either},
                                                    {"||", " or ", either},
                                                    {"&", " and ", both},
                                                    {"&&", " and ", both},
                                                    {"==", " == ", comparison},
                                                    {"!=", " != ", comparison},
                                                    {"<", " < ", comparison},
                                                    {"<=", " <= ", comparison},
                                                    {">", " > ", comparison},
                                                    {">=", " >= ", comparison},
                                                    {"+", " + ", sum},
                                                    {"-", " - ", sum},
                                                    {"*", "*", product},
                                                    {"/", "/", product},
                                                    {"^", "^", power},
                                                    {"**", "^", power}});

// Keeps the recursion within the stack. A sum of as many terms fills the longest formula.
constexpr int deepest = 4000;

struct Piece {
  std::string text;
  Binding binding = atom;

  std::string within(Binding least) && {
    return binding < least ? "(" + text + ")" : std::move(text);
  }
  // Where a condition is needed, R takes any number but 0 as true.
  Piece as_condition() && {
    return binding <= comparison ? std::move(*this) : Piece{text + " != 0", comparison};
  }
};

std::string joined(const std::vector<std::string>& items, std::string_view between) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : between).append(item);
  return text;
}

bool is_plain_name(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_plain = [&](char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '.';
  };
  constexpr auto words = std::to_array<std::string_view>({"and", "or", "not", "in", "e"});
  return !name.empty() && std::ranges::all_of(name, is_plain) && !is_digit(name[0]) &&
         name[0] != '.' && std::ranges::count(words, name) == 0;
}

std::string_view head_of(SEXP expression) {
  const bool has_one = TYPEOF(expression) == LANGSXP && TYPEOF(CAR(expression)) == SYMSXP;
  return has_one ? CHAR(PRINTNAME(CAR(expression))) : "";
}

class Speller {
 public:
  explicit Speller(const Spelling& spelling) : spelling_(spelling) {}

  std::string whole(SEXP expression) {
    if (head_of(expression) == "~") {
      if (Rf_length(expression) == 3)
        return piece(CADR(expression)).within(sum) + " ~ " + piece(CADDR(expression)).within(sum);
      expression = CADR(expression);
    }
    return (spelling_.is_condition ? piece(expression).as_condition() : piece(expression)).text;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause, std::string_view remedy) const {
    throw Error(spelling_.place, cause, remedy);
  }

  Piece piece(SEXP expression) {
    if (TYPEOF(expression) == SYMSXP) return {name(utf8_of(PRINTNAME(expression)))};
    if (TYPEOF(expression) != LANGSXP) {
      if (Rf_xlength(expression) != 1)
        refuse("a constant must be one number or text", "Put a vector in the data, as a column.");
      return constant(expression, 0);
    }
    if (++depth_ > deepest) refuse("the formula is too long", "Split it into a list of terms.");
    Piece result = call(expression);
    --depth_;
    return result;
  }

  std::string name(const std::string& text) const {
    if (text.find('`') != std::string::npos)
      refuse("the name " + text + " holds a back-quote", "Rename it.");
    return is_plain_name(text) && !(text == "pi" && spelling_.pi_is_name) ? text : '`' + text + '`';
  }

  Piece label(SEXP string) const {
    const std::string text = utf8_of(string);
    const char quote = text.find('\'') == std::string::npos ? '\'' : '"';
    if (text.find(quote) != std::string::npos)
      refuse("the label " + text + " holds both kinds of quote", "Rename it.");
    return {quote + text + quote};
  }

  Piece constant(SEXP vector, R_xlen_t i) const {
    double number = NAN;
    if (TYPEOF(vector) == STRSXP && strings_of(vector)[i] != NA_STRING)
      return label(strings_of(vector)[i]);
    if (TYPEOF(vector) == REALSXP) number = reals_of(vector)[i];
    if ((TYPEOF(vector) == INTSXP || TYPEOF(vector) == LGLSXP) &&
        integers_of(vector)[i] != NA_INTEGER)
      number = integers_of(vector)[i];
    if (!std::isfinite(number))
      refuse("a constant is missing, infinite or not a number",
             "If it is computed from a column that has NA, add na.rm = TRUE.");
    std::array<char, 32> digits{};
    char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    return {{digits.data(), end}, std::signbit(number) ? sign : atom};
  }

  std::string arguments(SEXP rest) {
    std::vector<std::string> items;
    for (; rest != R_NilValue; rest = CDR(rest)) {
      if (TAG(rest) != R_NilValue)
        refuse("the argument '" + utf8_of(PRINTNAME(TAG(rest))) + "' cannot go with parameters",
               "Write the function out in arithmetic.");
      items.push_back(piece(CAR(rest)).text);
    }
    return joined(items, ", ");
  }

  Piece membership(SEXP value, SEXP choices) {
    std::vector<std::string> items;
    if (head_of(choices) == "c") {
      items.push_back(arguments(CDR(choices)));
    } else if (Rf_isVectorAtomic(choices)) {
      for (R_xlen_t i = 0; i < Rf_xlength(choices); ++i) items.push_back(constant(choices, i).text);
    } else {
      refuse("%in% needs a list of values", "Write it as in x %in% c(1, 2).");
    }
    return {piece(value).within(sum) + " in (" + joined(items, ", ") + ")", comparison};
  }

  // As in a[group, day]. The brackets are part of the name.
  Piece indexed(SEXP rest) {
    const auto bare = [&](SEXP item) {
      if (TYPEOF(item) == SYMSXP) return utf8_of(PRINTNAME(item));
      return Rf_isString(item) && Rf_length(item) == 1 ? utf8_of(strings_of(item)[0])
                                                       : piece(item).text;
    };
    const std::string parameter = bare(CAR(rest));
    std::vector<std::string> indices;
    while ((rest = CDR(rest)) != R_NilValue) indices.push_back(bare(CAR(rest)));
    const std::string text = parameter + '[' + joined(indices, ",") + ']';
    return {is_plain_name(parameter) ? text : name(text)};
  }

  Piece binary(const Operator& joint, SEXP first, SEXP second) {
    Piece left = piece(first);
    Piece right = piece(second);
    if (joint.binding <= both) {
      left = std::move(left).as_condition();
      right = std::move(right).as_condition();
    }
    const auto tighter = static_cast<Binding>(joint.binding + 1);
    const bool runs_left = joint.binding != power && joint.binding != comparison;
    std::string text = std::move(left).within(runs_left ? joint.binding : tighter);
    text.append(joint.spelling).append(std::move(right).within(tighter));
    return {std::move(text), joint.binding};
  }

  Piece call(SEXP expression) {
    const std::string_view head = head_of(expression);
    SEXP rest = CDR(expression);
    const int count = Rf_length(rest);
    if (count == 1 && (head == "(" || head == "I" || head == "+")) return piece(CAR(rest));
    if (count == 1 && head == "-") return {"-" + piece(CAR(rest)).within(power), sign};
    if (count == 1 && head == "!")
      return {"not " + piece(CAR(rest)).as_condition().within(comparison), negation};
    if (count == 2 && head == "%in%") return membership(CAR(rest), CADR(rest));
    if (count >= 2 && head == "[") return indexed(rest);
    const auto* const joint = std::ranges::find(operators, head, &Operator::in_r);
    if (count == 2 && joint != operators.end()) return binary(*joint, CAR(rest), CADR(rest));
    if (!is_plain_name(head))
      refuse("'" + std::string(head) + "' cannot go in a formula that has parameters",
             "Write arithmetic, as in y ~ a + b*x*z. A name that is no column is a parameter.");
    const bool is_parallel = head == "pmin" || head == "pmax";
    return {std::string(head.substr(is_parallel ? 1 : 0)) + '(' + arguments(rest) + ')'};
  }

  const Spelling& spelling_;
  int depth_ = 0;
};

}  // namespace

std::string spelt(SEXP expression, const Spelling& spelling) {
  return Speller(spelling).whole(expression);
}

}  // namespace nestim::r
