#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include <fmt/format.h>

#include <nestim/formula/lexer.hpp>
#include <nestim/formula/parser.hpp>
#include <nestim/formula/slips.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

using Kind = SyntaxNode::Kind;

struct Function {
  std::string_view name;
  std::uint32_t code;
  bool may_have_levels = false;  // as a parameter's name: max[speed] is no slip for max(speed)
};

constexpr auto functions = std::to_array<Function>({
    {"exp", NESTIM_OP_EXP},
    {"log", NESTIM_OP_LOG},
    {"log10", NESTIM_OP_LOG},
    {"sqrt", NESTIM_OP_SQRT},
    {"abs", NESTIM_OP_ABS},
    {"sin", NESTIM_OP_SIN},
    {"cos", NESTIM_OP_COS},
    {"tan", NESTIM_OP_TAN},
    {"atan", NESTIM_OP_ATAN},
    {"tanh", NESTIM_OP_TANH},
    {"erf", NESTIM_OP_ERF},
    {"erfc", NESTIM_OP_ERFC, true},
    {"pnorm", NESTIM_OP_PNORM, true},
    {"logistic", NESTIM_OP_LOGISTIC, true},
    {"lgamma", NESTIM_OP_LGAMMA, true},
    {"log1p", NESTIM_OP_LOG1P, true},
    {"expm1", NESTIM_OP_EXPM1, true},
    {"min", NESTIM_OP_MIN, true},
    {"max", NESTIM_OP_MAX, true},
});

// Recursive descent, loosest binding first. Each rule returns the index of its term.
class Parser {
 public:
  Parser(std::string_view text, std::string_view place, Dialect dialect,
         std::span<const std::string> calls = {}, Constants constants = {})
      : lexer_(text, place), dialect_(dialect), calls_(calls), constants_(std::move(constants)) {}

  // Everything up to the end of the text.
  Syntax rest(bool is_condition = false) {
    const std::size_t result = dialect_ == Dialect::condition ? disjunction() : sum();
    if (lexer_.peek().kind != Token::Kind::end) reject_after_value();
    if (is_condition)
      need_condition(result);
    else
      as_number(result);
    return std::exchange(terms_, {});
  }

  // Everything before the ~.
  Syntax response() {
    constexpr auto remedy = "Write the response, ~ and the curve, as in y ~ a + b*x.";
    if (lexer_.peek().is("~")) lexer_.fail(0, "the formula has no response", remedy);
    Syntax left = sum_without_conditions(
        "a response cannot hold a condition",
        R"(Make it a column in [data], as in compute = { dead = "status == 2" }.)");
    if (lexer_.peek().kind == Token::Kind::end) lexer_.fail(0, "the formula has no ~", remedy);
    if (!accept("~")) reject_after_value();
    return left;
  }

  // Everything, as sums with =, <= or >= between them.
  std::vector<RelationSyntax> relations(std::string_view text) {
    std::vector<RelationSyntax> found;
    std::size_t begin = lexer_.peek().offset;
    const auto side = [&] {
      return sum_without_conditions("a constraint cannot hold a condition",
                                    "Write each constraint on its own, as in x + y <= 1.");
    };
    Syntax left = side();
    do {
      const Relation relation = take_relation(found.empty());
      const std::size_t next = lexer_.peek().offset;
      const Syntax right = side();
      const std::string_view typed = text.substr(begin, lexer_.peek().offset - begin);
      found.push_back({std::exchange(left, right), right, relation,
                       std::string(typed.substr(0, typed.find_last_not_of(" \t\r\n") + 1))});
      begin = next;
    } while (lexer_.peek().kind != Token::Kind::end);
    return found;
  }

 private:
  Syntax sum_without_conditions(std::string_view cause, std::string_view remedy) {
    as_number(sum());
    for (const SyntaxNode& term : terms_)
      if (term.is_condition()) lexer_.fail(term.offset, cause, remedy);
    return std::exchange(terms_, {});
  }

  Relation take_relation(bool is_first) {
    if (accept("=") || accept("==")) return Relation::equal;
    if (accept("<=")) return Relation::at_most;
    if (accept(">=")) return Relation::at_least;
    const Token& next = lexer_.peek();
    if (next.is("<") || next.is(">"))
      lexer_.fail(next.offset, "a constraint cannot be strict, as the optimum may lie on it",
                  fmt::format("Write {}=.", next.spelling));
    if (is_first && next.kind == Token::Kind::end)
      reject("=, <= or >=", "Write a constraint as in x + y <= 1.");
    reject_after_value();
  }

  std::size_t disjunction() {
    std::size_t left = conjunction();
    while (accept_keyword("or")) left = logic(Kind::either, left, conjunction());
    return left;
  }

  std::size_t conjunction() {
    std::size_t left = negation();
    while (accept_keyword("and")) left = logic(Kind::both, left, negation());
    return left;
  }

  std::size_t negation() {
    bool negated = false;
    while (accept_keyword("not")) negated = !negated;
    const std::size_t operand = comparison();
    return negated ? opposite(operand) : operand;
  }

  std::size_t comparison() {
    const std::size_t left = sum();
    if (accept("==")) return compare(Kind::equal, left, sum());
    if (accept("!=")) return opposite(compare(Kind::equal, left, sum()));
    if (accept("<")) return compare(Kind::less, left, sum());
    if (accept("<=")) return compare(Kind::less_or_equal, left, sum());
    if (accept(">")) return compare(Kind::less, sum(), left);
    if (accept(">=")) return compare(Kind::less_or_equal, sum(), left);
    if (accept_keyword("in")) return membership(left);
    if (!accept_keyword("not")) return left;
    if (!accept_keyword("in")) reject("'in'", "Write x not in (1, 2), or x != 1.");
    return opposite(membership(left));
  }

  std::size_t membership(std::size_t value) {
    const std::size_t open = lexer_.peek().offset;
    if (!accept("(")) reject("a list in round brackets", "Write x in (1, 2).");
    std::size_t any = compare(Kind::equal, value, sum());
    while (accept(",")) any = logic(Kind::either, any, compare(Kind::equal, value, sum()));
    close(open);
    return any;
  }

  std::size_t sum() {
    for (std::size_t left = product();;) {
      if (accept("+"))
        left = arithmetic(NESTIM_OP_ADD, left, product());
      else if (accept("-"))
        left = arithmetic(NESTIM_OP_SUBTRACT, left, product());
      else
        return left;
    }
  }

  std::size_t product() {
    for (std::size_t left = factor();;) {
      if (accept("*"))
        left = arithmetic(NESTIM_OP_MULTIPLY, left, factor());
      else if (accept("/"))
        left = arithmetic(NESTIM_OP_DIVIDE, left, factor());
      else
        return left;
    }
  }

  // Every cycle of the grammar passes through here.
  std::size_t factor() {
    if (depth_++ > deepest_nesting)
      lexer_.fail(
          lexer_.peek().offset,
          fmt::format("the formula is nested too deeply: the limit is {} levels", deepest_nesting));
    const std::size_t result = signed_power();
    --depth_;
    return result;
  }

  std::size_t signed_power() {
    if (accept("+")) return factor();
    if (accept("-")) {
      const std::size_t operand = factor();
      return arithmetic(NESTIM_OP_NEGATE, operand, operand);
    }
    const Token first = lexer_.peek();
    const std::size_t base = value();
    if (!accept("^") && !accept("**")) return base;
    const std::size_t exponent = factor();
    const bool is_e = first.kind == Token::Kind::word && first.spelling == "e";
    if (is_e && terms_[exponent].kind != Kind::number)
      lexer_.fail(first.offset, "e is not a constant in formulas",
                  "Write exp(...), or `e` in back-quotes for a column or parameter of that name.");
    return arithmetic(NESTIM_OP_POWER, base, exponent);
  }

  std::size_t value() {
    const Token token = lexer_.peek();
    if (accept("(")) return bracketed(token.offset);
    if (token.kind == Token::Kind::end || token.kind == Token::Kind::sign)
      reject("a number, a name or (", remedy_for_sign(token.spelling, dialect_, depth_ > 1));
    lexer_.take();
    if (token.kind == Token::Kind::number) return number(token.number, token.offset);
    if (token.kind == Token::Kind::word) return word(token);
    return named(token.kind == Token::Kind::text ? Kind::text : Kind::name, token);
  }

  std::size_t word(const Token& token) {
    const std::size_t open = lexer_.peek().offset;
    if (token.spelling == "pi") return number(std::numbers::pi, token.offset);
    if (accept("(")) return call(token, open);
    for (const auto& [name, code, may_have_levels] : functions)
      if (!may_have_levels && token.spelling.starts_with(name) &&
          token.spelling.substr(name.size()).starts_with('['))
        lexer_.fail(token.offset + name.size(), "a function takes round brackets",
                    fmt::format("Write {}(...).", name));
    return named(Kind::name, token);
  }

  std::size_t call(const Token& token, std::size_t open) {
    std::vector<std::string> known;
    for (const auto& [name, code, may_have_levels] : functions) {
      known.emplace_back(name);
      if (name != token.spelling) continue;
      if (operand_count(code) == 2) return extreme(name, code, open);
      const std::size_t argument = bracketed(open);
      const std::size_t result = arithmetic(code, argument, argument);
      if (name != "log10") return result;
      return arithmetic(NESTIM_OP_DIVIDE, result, number(std::numbers::ln10, open));
    }
    for (const std::string& listed : calls_) {
      const std::string name = known.emplace_back(listed.substr(0, listed.find('(')));
      if (name != token.spelling) continue;
      if (name != listed) {
        if (!accept(")")) lexer_.fail(open + 1, fmt::format("{} takes no argument", listed));
        return named(Kind::call, token);
      }
      SyntaxNode& argument = terms_[bracketed(open)];
      if (argument.kind != Kind::number)
        lexer_.fail(open + 1, fmt::format("the argument of {} must be a number", name),
                    "It may be a name that `at` gives a number, or a list of them.");
      argument.kind = Kind::call;
      argument.text = name;
      return terms_.size() - 1;
    }
    lexer_.fail(token.offset, fmt::format("unknown function '{}'", token.spelling),
                remedy_for_function(token.spelling, known));
  }

  // min or max, of two values or more.
  std::size_t extreme(std::string_view name, std::uint32_t code, std::size_t open) {
    std::size_t result = disjunction();
    if (lexer_.peek().is(")"))
      lexer_.fail(
          open, fmt::format("{} needs at least two values", name),
          fmt::format("It compares within a row, as in {}(x, 0), not down a column.", name));
    while (accept(",")) result = arithmetic(code, result, disjunction());
    close(open);
    return result;
  }

  std::size_t bracketed(std::size_t open) {
    const std::size_t inside = disjunction();
    close(open);
    return inside;
  }

  void close(std::size_t open) {
    if (lexer_.peek().kind == Token::Kind::end)
      lexer_.fail(open, "this bracket is never closed", "Add the missing ).");
    if (!accept(")")) reject_after_value();
  }

  std::size_t add(SyntaxNode term) {
    terms_.push_back(std::move(term));
    return terms_.size() - 1;
  }

  std::size_t join(Kind kind, std::size_t left, std::size_t right, std::uint32_t code = 0) {
    return add({kind, code, left, right, 0, "", terms_[left].offset});
  }

  std::size_t number(double value, std::size_t offset) {
    if (!std::isfinite(value)) lexer_.fail(offset, "this arithmetic has no finite value");
    return add({.kind = Kind::number, .number = value, .offset = offset});
  }

  // "cor(a,b|g)" of "cor(a, b | g)".
  static std::string tight_term(std::string name) {
    for (const char* loose : {"( ", " )", ", ", " ,", "| ", " |"})
      for (std::size_t at = name.find(loose); at != std::string::npos; at = name.find(loose))
        name.erase(at + (loose[0] == ' ' ? 0 : 1), 1);
    return name;
  }

  std::size_t named(Kind kind, const Token& token) {
    std::string name = normal_form(token.spelling);
    if (token.kind == Token::Kind::word && name.ends_with(')')) name = tight_term(name);
    if (const auto constant = constants_ && kind == Kind::name ? constants_(name) : std::nullopt)
      return number(*constant, token.offset);
    return add({.kind = kind, .text = std::move(name), .offset = token.offset});
  }

  std::size_t arithmetic(std::uint32_t code, std::size_t left, std::size_t right) {
    const bool is_unary = left == right;
    left = as_number(left);
    right = is_unary ? left : as_number(right);
    if (terms_[left].kind != Kind::number || terms_[right].kind != Kind::number)
      return join(Kind::arithmetic, left, right, code);
    const double result = operate(code, terms_[left].number, terms_[right].number);
    const std::size_t offset = terms_[left].offset;
    terms_.resize(left);  // the operands are the last terms
    return number(result, offset);
  }

  std::size_t compare(Kind kind, std::size_t left, std::size_t right) {
    const auto operand = [&](std::size_t side, std::size_t other) {
      const bool matches_text = kind == Kind::equal && terms_[other].kind == Kind::name;
      return matches_text && terms_[side].kind == Kind::text ? side : as_number(side);
    };
    left = operand(left, right);
    right = operand(right, left);
    return join(kind, left, right);
  }

  std::size_t logic(Kind kind, std::size_t left, std::size_t right) {
    need_condition(left);
    need_condition(right);
    return join(kind, left, right);
  }

  std::size_t opposite(std::size_t operand) { return logic(Kind::negation, operand, operand); }

  std::size_t as_number(std::size_t index) {
    const SyntaxNode& term = terms_[index];
    if (term.kind == Kind::text)
      lexer_.fail(
          term.offset, "text can only be compared with a column, by ==, != or in",
          "A number takes no quotes, and a name with spaces takes back-quotes: `like this`.");
    return term.is_condition() ? join(Kind::truth, index, index) : index;
  }

  void need_condition(std::size_t index) const {
    if (terms_[index].is_condition()) return;
    // A stray sign is the likelier mistake: `a > 1 and b = 2`.
    if (lexer_.peek().kind == Token::Kind::sign && !lexer_.peek().is(")")) reject_after_value();
    lexer_.fail(terms_[index].offset, "this is a value, where a condition is needed",
                "Compare it with something, as in rt < 3 or correct == 'TRUE'.");
  }

  bool accept(std::string_view sign) {
    if (!lexer_.peek().is(sign)) return false;
    lexer_.take();
    return true;
  }

  bool accept_keyword(std::string_view keyword) {
    const Token& next = lexer_.peek();
    if (next.kind != Token::Kind::word || !equal_ignoring_case(next.spelling, keyword))
      return false;
    lexer_.take();
    return true;
  }

  [[noreturn]] void reject(std::string_view expected, std::string_view remedy) const {
    const bool ended = lexer_.peek().kind == Token::Kind::end;
    lexer_.fail(lexer_.peek().offset,
                fmt::format("expected {} {}", expected, ended ? "before the end" : "here"), remedy);
  }

  [[noreturn]] void reject_after_value() const {
    const Token& next = lexer_.peek();
    if (next.kind != Token::Kind::sign || next.is("("))
      reject(
          "an operator",
          "Multiply with *, as in 2*x. A name with spaces, or a digit first, takes back-quotes.");
    lexer_.fail(next.offset, fmt::format("unexpected '{}'", next.spelling),
                remedy_for_sign(next.spelling, dialect_, depth_ > 0));
  }

  Lexer lexer_;
  Dialect dialect_;
  std::span<const std::string> calls_;
  Constants constants_;
  Syntax terms_;
  std::size_t depth_ = 0;
};

}  // namespace

Syntax parse_arithmetic(std::string_view text, std::string_view place,
                        std::span<const std::string> calls, const Constants& constants) {
  return Parser(text, place, Dialect::arithmetic, calls, constants).rest();
}

ModelSyntax parse_model(std::string_view text, std::string_view place) {
  Parser parser(text, place, Dialect::model);
  return {parser.response(), parser.rest()};
}

std::vector<RelationSyntax> parse_relations(std::string_view text, std::string_view place) {
  return Parser(text, place, Dialect::arithmetic).relations(text);
}

Syntax parse_condition(std::string_view text, std::string_view place) {
  return Parser(text, place, Dialect::condition).rest(true);
}

Syntax parse_computation(std::string_view text, std::string_view place) {
  return Parser(text, place, Dialect::condition).rest();
}

}  // namespace nestim
