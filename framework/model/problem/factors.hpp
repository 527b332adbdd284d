// The columns of labels that a model's formulas read: those of `per` and of brackets, as in
// a[celltype], and those that a condition compares with text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <nestim/model/problem/columns.hpp>

namespace nestim {

class Factors {
 public:
  Factors(const Plan& plan, const Source& source, Columns& columns)
      : plan_(plan), source_(source), columns_(columns) {}

  // With the brackets taken off its parameters, and its indicators among the predictors. Mistakes
  // throw an Error at `place`.
  Formula resolve(Formula formula, const std::string& place);

  const Entries<std::vector<std::string>>& in_brackets() const { return in_brackets_; }
  // Whether a parameter has a value per level, as far as the formulas so far have said.
  bool has(const std::string& parameter) const { return !columns_of(parameter).empty(); }
  // Its index in Columns::factors, to which it is added.
  std::optional<std::size_t> use(const std::string& parameter);

 private:
  std::vector<std::string> columns_of(const std::string& parameter) const;
  // Empty if they name none, and are part of the name.
  std::vector<std::string> columns_in_brackets(const std::string& name,
                                               const std::string& place) const;
  void note(const std::string& parameter, const std::vector<std::string>& columns,
            const std::string& place);

  const Plan& plan_;
  const Source& source_;
  Columns& columns_;
  Entries<std::vector<std::string>> in_brackets_;
};

}  // namespace nestim
