// Which columns of the data a plan reads, and as what.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <nestim/data/source.hpp>
#include <nestim/formula/formula.hpp>
#include <nestim/plan/plan.hpp>

namespace nestim {

// What a family reads beside the response.
struct FamilyInput {
  std::string name;    // as the family calls it
  std::string column;  // empty where all rows have the one value
  double value = 0;
  bool is_choice = false;
  bool has_labels = false;  // as `data.choice` names them

  bool operator==(const FamilyInput&) const = default;
};

// A predictor that is 1 where a column has a label, and otherwise 0.
struct Indicator {
  std::string name;  // that of indicator_name()
  std::string column, label;
  std::string place;
};

// One of `data.compute`, or the condition of `data.event`.
struct ComputedColumn {
  std::string name;
  std::string text;  // with other computed columns written out
  Formula formula;   // its symbols are the source's columns, and comparisons of them with text
  std::string place;
};

// A level that the plan names, and that some row must have.
struct NamedLevel {
  std::size_t factor;
  std::vector<std::optional<std::string>> labels;  // as in LevelSettings
  std::string place;
};

// Names are spelt as the data spell them, and empty where the plan uses no such column.
struct Columns {
  std::string response_text;        // for output, such as "log(y)"
  std::optional<Formula> response;  // its symbols are columns
  std::string lower, upper;         // instead of those: a response then transforms each
  bool holds_lower = false;         // the interval is of whole numbers, and includes both its ends
  std::string event, count, sigma;
  std::string window_lower, window_upper;  // of truncation
  std::vector<std::string> by, predictors, factors;
  std::vector<std::string> predictor_sigmas;  // one for each predictor
  std::vector<FamilyInput> inputs;
  // For each factor. One of several columns is named "a, b", and has levels such as "adeno,2".
  std::vector<std::vector<std::string>> factor_columns;
  std::vector<Indicator> indicators;  // those among the predictors
  std::vector<ComputedColumn> computed;
  std::vector<NamedLevel> named_levels;
  std::string where;  // with computed columns written out

  // Each returns the column's index, adding it if it is new.
  std::size_t use_predictor(const std::string& column);
  std::size_t use_factor(const std::vector<std::string>& columns);
  std::size_t use_indicator(const Indicator& indicator);  // as a predictor
  std::size_t use_input(const FamilyInput& input);

  // The columns in which a row needs a value, among them those that are made from others.
  Selection used() const;
  // What to read from the source, so that those can be made.
  Selection selection(const Plan& plan) const;
};

Formula formula_of_column(const std::string& column, bool logarithm);

// The columns that [data] names, apart from the response and sigma_x.
Columns named_columns(const Plan& plan, const Source& source);

// These two complete `columns` once its predictors are known.
void choose_predictor_sigmas(Columns& columns, const Plan& plan, const Source& source);
// `left_side` is that of the model's formula, if there is one.
void choose_response(Columns& columns, const Plan& plan, const Source& source,
                     const std::optional<Formula>& left_side, bool logarithm);

}  // namespace nestim
