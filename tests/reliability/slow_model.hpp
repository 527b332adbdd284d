// What a case asks for, read from its plan and columns: the coefficients, and what is known of each
// row. It understands the keys that cases.cpp writes, and refuses any other.
#pragma once

#include <limits>
#include <optional>

#include "case.hpp"
#include "families.hpp"

namespace nestim::reliability {

struct Range {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();

  auto operator<=>(const Range&) const = default;
};

struct SlowModel {
  struct Coefficient {
    // A formula is a + b*z, or the exponential of that for a positive argument.
    enum class Kind { plain, intercept, slope };

    std::string name;
    std::size_t argument;
    Kind kind = Kind::plain;
    std::optional<std::size_t> level;
    // A position is measured from a value of the data, which keeps its digits beside an offset.
    double origin = 0;
    // Both as the plan gives them, and so not from the origin.
    std::optional<double> fixed;
    Range bounds;
  };

  struct Row {
    Range ends;  // within the window, and equal for an exact value
    double weight, z;
    std::size_t level;
    double origin = 0;  // of the position that serves this row
  };

  explicit SlowModel(const Case& sample);

  const Argument& argument_of(std::size_t coefficient) const {
    return family->arguments[coefficients[coefficient].argument];
  }
  // Whether the likelihood can grow without limit as a shift nears an exact least value.
  bool may_have_pole() const;

  const Family* family = nullptr;
  std::string estimator = "ml";
  Range window;
  std::vector<Row> rows;
  std::vector<Coefficient> coefficients;
  bool is_identical = true;  // no formula and no `per`
  // One value inside the support for each row, from its origin and in rising order.
  std::vector<Value> typical;
};

}  // namespace nestim::reliability
