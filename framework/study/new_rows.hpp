// Rows to predict at, read as one model read its own.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <nestim/study/rivals.hpp>
#include <nestim/study/solved.hpp>

namespace nestim {

// It never changes, and is shared by all threads.
class NewRows {
 public:
  // Throws an Error for a column that is lacking, and for a level or a group that was not fitted.
  NewRows(const Rival& rival, Source& source);

  // At the rows of that fit's group.
  Bands bands(const SolvedFit& solved) const;

 private:
  void choose_columns(const Source& source);
  void read(Source& source);
  Factor as_fitted(const Factor& given, const std::string& column) const;
  void sort_into_groups();
  // False if it lacks one that is needed.
  bool copy_covariates(std::size_t row, Covariates& covariates) const;
  bool is_only_random(const std::string& column) const;

  const Rival& rival_;
  const Columns& fitted_;
  const Table& fitted_table_;
  Columns columns_;  // those of `fitted_` that are needed, or may be absent and are there
  Extract read_, rows_;
  // For each of the fitted factors, with the fitted codes and then any others; or empty.
  std::vector<Factor> factors_;
  std::map<std::vector<std::string>, std::vector<std::uint32_t>> rows_by_labels_;
};

}  // namespace nestim
