// Parameters and derived quantities in the tables of `fit`.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/report/writers/text_table.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

using FitRows = std::span<const Fit* const>;

// Whether derived term number `index` has a place in a grid, and so a table of its own.
bool is_prediction(const Fit& fit, std::size_t index);
// The parameters, then the derived quantities that are no predictions.
std::vector<const Estimate*> terms_of(const Fit& fit);

// A row for each term.
void add_term_columns(TextTable& table, std::string_view interval_title);
void add_term_cells(TextTable& table, const Estimate& term);
// The same without its name.
void add_figure_columns(TextTable& table, std::string_view interval_title);
void add_figure_cells(TextTable& table, const Estimate& term);

// A few columns for each term, and a row for each fit.
class TermsAcross {
 public:
  // Nothing if there are too many terms to stand side by side.
  static std::optional<TermsAcross> of(FitRows fits);

  // Then a standard error is shown only for a term with no interval.
  void prefer_intervals() { errors_beside_intervals_ = false; }

  void add_columns(TextTable& table) const;
  void add_cells(TextTable& table, const Fit& fit) const;
  // What the brackets hold; empty if there are none.
  std::string legend(FitRows fits, std::string_view interval_title) const;

 private:
  struct Term {
    std::string name;
    std::optional<int> usual_place;
  };

  bool shows_error(const Estimate& term) const;

  std::vector<Term> terms_;
  bool errors_beside_intervals_ = true;
};

}  // namespace nestim
