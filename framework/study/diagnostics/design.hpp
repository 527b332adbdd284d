// How the rows of a group differ, in all that some models read of them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nestim/result/regression.hpp>
#include <nestim/study/prepared.hpp>

namespace nestim {

// One job in one group. The samples of a group's fits hold the same rows in the same order.
struct DrawnFit {
  const PreparedPlan* prepared;
  const Job* job;
  const Sample* sample;
  std::size_t fit;  // an index into Fits::fits

  const Columns& columns() const { return prepared->columns(); }
  // Its index in Columns::inputs, if the family reads a number of trials.
  std::optional<std::size_t> trials() const;
};

struct RowDesign {
  struct Level {
    LevelLabels labels;
    std::vector<std::size_t> rows;
  };

  bool is_regression = false;  // or else the rows of a level all have one distribution
  bool has_trials = false, has_predictors = false;
  std::size_t random_columns = 0;  // the most that a model has
  Regression::Axis axis = Regression::Axis::none;
  std::string predictor;  // of that axis, with its values and their errors, if any
  std::span<const double> x, sigma_x;
  // Of every factor, and of the predictors with few values beside that of the axis. Rows that count
  // no units are in none.
  std::vector<Level> levels;
  std::vector<std::uint32_t> level_of_row;
  std::vector<std::size_t> rows;  // of all levels

  // Or else counts are best compared by their frequencies.
  bool compares_proportions() const { return has_trials && (has_predictors || levels.size() > 1); }
};

// The fits share a response.
RowDesign design_of(std::span<const DrawnFit> drawn);

// Whether values are spread much more evenly on a logarithmic axis than on a linear one. They may
// include 0.
bool is_geometric(std::span<const double> values);

// All rows, or about `most` that are spread evenly over them.
std::vector<std::size_t> spread_of(std::span<const std::size_t> rows, std::size_t most);

}  // namespace nestim
