// The condition that a row must meet to be kept, such as: rt < 3 and censor == 'FALSE'.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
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
    enum class Kind { number, text, missing };
    Kind kind = Kind::missing;
    double number = 0;
  };
  using CellReader = std::function<Cell(std::string_view)>;

  enum class Outcome {
    kept,
    removed,
    unknown,  // it depends on a missing value, or on arithmetic that gave NaN
    fault     // it depends on ordering, or computing with, a cell that holds text
  };

  struct Decision {
    Outcome outcome = Outcome::kept;
    std::size_t column = 0;  // of a fault: an index into names()
  };

  // Mistakes throw an Error at `place`.
  Filter(std::string_view text, std::string_view place);

  // The columns that it reads, as typed, each once.
  const std::vector<std::string>& names() const { return names_; }

  // `cells` has the row's text for each of names(). Allocates nothing.
  Decision keeps(std::span<const std::string_view> cells, const CellReader& read);

 private:
  // A term's value in the current row. For anything but a condition, `kept` means "is a number".
  struct Value {
    Decision state;
    double number = 0;
    std::string_view text;
  };

  Value evaluate(const Term& term) const;
  Decision equality(const Term& term) const;

  Syntax terms_;  // the `left` of a name is its index in names_
  std::vector<std::string> names_;
  std::vector<Value> columns_, values_;
};

}  // namespace nestim
