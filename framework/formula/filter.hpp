// The condition that a row must meet to be kept, such as: rt < 3 and censor == 'FALSE'.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/formula/parser.hpp>

namespace nestim {

// It keeps working space, so each thread needs its own copy.
class Filter {
 public:
  // What the text of a cell means, which depends on the file.
  struct Cell {
    enum class Kind { number, text, missing, undecodable };
    Kind kind = Kind::missing;
    double number = 0;
  };

  enum class Outcome {
    kept,
    removed,
    unknown,  // it depends on a missing value, or on arithmetic that gave NaN
    fault     // it depends on ordering, or computing with, text, or on an undecodable cell
  };

  struct Decision {
    Outcome outcome = Outcome::kept;
    std::uint32_t column = 0;  // of a fault: an index into names()
  };

  // Rows are decided together, one operation at a time.
  static constexpr std::size_t most_rows = 128;

  // Mistakes throw an Error at `place`.
  Filter(std::string_view text, std::string_view place) : Filter(parse_condition(text, place)) {}
  explicit Filter(Syntax terms);

  // The columns that it reads, as typed, each once.
  const std::vector<std::string>& names() const { return names_; }

  // Gives one of names() its cell in a row. The text must last until decide().
  void set(std::uint32_t column, std::size_t row, std::string_view text, Cell cell) {
    Value& value = values_[column][row];
    value.is_text = cell.kind == Cell::Kind::text;
    const Outcome doubt = cell.kind == Cell::Kind::missing ? Outcome::unknown : Outcome::fault;
    value.state = {cell.kind == Cell::Kind::number ? Outcome::kept : doubt, column};
    value.number = cell.number;
    value.text = text;
  }
  // Decides the first `rows`, and allocates nothing.
  void decide(std::size_t rows);
  Decision decision(std::size_t row) const { return values_.back()[row].state; }
  // Of terms that give a number, in a row that is kept.
  double number(std::size_t row) const { return values_.back()[row].number; }

 private:
  // A value in one row. For anything but a condition, `kept` means "is a number".
  struct Value {
    Decision state;
    double number = 0;
    std::string_view text;
    bool is_text = false;
  };
  // A term that has operands, with its places in values_.
  struct Step {
    SyntaxNode::Kind kind;
    std::uint32_t code;
    std::size_t left, right, result;
  };

  static Decision equality(const Value& a, const Value& b);
  void run(const Step& step, std::size_t rows);

  std::shared_ptr<const Syntax> terms_;  // owns the text of quoted labels
  std::vector<std::string> names_;
  std::vector<std::array<Value, most_rows>> values_;  // the columns, then the terms
  std::vector<Step> steps_;
};

}  // namespace nestim
