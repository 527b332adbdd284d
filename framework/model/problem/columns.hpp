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

  // Each returns the column's index, adding it if it is new.
  std::size_t use_predictor(const std::string& column);
  std::size_t use_factor(const std::string& column);
  std::size_t use_input(const FamilyInput& input);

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
