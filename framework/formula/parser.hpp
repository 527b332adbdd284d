// The one grammar of models, derived quantities and filters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/formula/formula.hpp>

namespace nestim {

inline constexpr std::size_t deepest_nesting = 100;  // of brackets, signs and powers

struct SyntaxNode {
  enum class Kind {
    number,
    name,
    call,        // of a function that the caller supplies, `text`, at `number`
    arithmetic,  // `code`
    truth,       // a condition as a number: 1 or 0
    text,
    // Conditions, from here on.
    equal,
    less,
    less_or_equal,
    both,
    either,
    negation
  };

  Kind kind = Kind::number;
  std::uint32_t code = 0;
  std::size_t left = 0, right = 0;  // earlier terms; the same one if there is one operand
  double number = 0;
  std::string text;
  std::size_t offset = 0;  // in what was typed

  bool is_condition() const { return kind >= Kind::equal; }
};

// What was typed, with operands before their uses, so that no reader of it needs recursion.
// Arithmetic on numbers alone is already done. The last term is the result.
using Syntax = std::vector<SyntaxNode>;

struct ModelSyntax {
  Syntax response, location;
};

enum class Relation { equal, at_most, at_least };

struct RelationSyntax {
  Syntax left, right;
  Relation relation;
  std::string text;
};

// A constraint. One such as 0 <= x <= 1 gives two.
std::vector<RelationSyntax> parse_relations(std::string_view text, std::string_view place);

Syntax parse_arithmetic(std::string_view text, std::string_view place,
                        std::span<const std::string> calls, const Constants& constants = {});
ModelSyntax parse_model(std::string_view text, std::string_view place);
Syntax parse_condition(std::string_view text, std::string_view place);
// A number, or a condition that stands for one and needs no brackets.
Syntax parse_computation(std::string_view text, std::string_view place);

}  // namespace nestim
