// Splits a group's rows by the columns that its models depend on, as far as a figure has room.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <nestim/result/chart.hpp>
#include <nestim/study/diagnostics/design.hpp>

namespace nestim {

// Units with the distribution of one row.
struct Cohort {
  std::size_t row;
  double share;
};

struct StratumRows {
  Stratum name;
  std::vector<std::size_t> rows{};  // none for a setting
  std::vector<Cohort> cohorts{};    // of very many, an even spread
  Entries<double> given{};          // predictors, with the values that replace those of the rows
  Interval window{};                // the least that holds each row's limits of truncation
};

struct Strata {
  std::vector<StratumRows> list;
  std::vector<std::string> averaged;  // the columns that had too many levels
};

// The predictor `along` splits nothing.
Strata strata_of(std::span<const DrawnFit> rivals, std::string_view along = "");

// The points of `inference.at` that give every covariate, for each level that they leave open.
// Each suits at least one of the models.
std::vector<StratumRows> settings_of(std::span<const DrawnFit> rivals);

// The column that a predictor was computed from, one to one, and by which readers know its levels;
// or else the predictor.
std::string source_of(const DrawnFit& drawn, const std::string& predictor);

// A row's label in a column that was read as labels.
const std::string& label_in(const Sample& sample, const std::string& column, std::size_t row);

}  // namespace nestim
