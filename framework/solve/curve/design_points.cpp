#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/solve/curve/design_points.hpp>

namespace nestim {

void DesignPoints::bind(const Model& model) {
  const Observations& observations = model.observations();
  const nestim_sample& response = observations.summary();
  response_ = response.x;
  has_response_ = !model.problem().is_typed;
  contrast_ = response.sd > 0 ? response.sd / std::hypot(response.mean, response.sd) : 1;
  columns_.clear();
  for (const std::size_t predictor : model.problem().arguments[0].curve->predictors)
    columns_.push_back(observations.predictors()[predictor]);

  distinct_.resize(columns_.size());
  lowest_.clear();
  highest_.clear();
  resolution_ = 0;
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    std::vector<double>& values = distinct_[k];
    values.assign(columns_[k], columns_[k] + observations.rows());
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    lowest_.push_back(values.front());
    highest_.push_back(values.back());
    resolution_ = std::max(resolution_, values.size());
  }

  rows_of_cell_.resize(model.layout().cells.size());
  for (auto& rows : rows_of_cell_) rows.assign(1, 0);  // for a cell whose counts are all zero
  for (const Segment& segment : observations.segments()) {
    std::vector<std::size_t>& rows = rows_of_cell_[segment.cell];
    rows.resize(segment.count);
    std::iota(rows.begin(), rows.end(), segment.first);
    std::ranges::sort(rows, [&](std::size_t a, std::size_t b) {
      for (const double* column : columns_)
        if (column[a] != column[b]) return column[a] < column[b];
      return response_[a] < response_[b];
    });
  }
}

double DesignPoints::pick(std::size_t cell, RandomStream& random, Place& place) const {
  const std::vector<std::size_t>& rows = rows_of_cell_[cell];
  const std::size_t row = rows[random.below(rows.size())];
  place.resize(columns_.size());
  for (std::size_t k = 0; k < columns_.size(); ++k) place[k] = columns_[k][row];
  return has_response_ ? response_[row] : not_a_number;
}

void DesignPoints::neighbour(const Place& from, double reach, bool upward, Place& place) const {
  place.resize(columns_.size());
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const std::vector<double>& values = distinct_[k];
    const auto below =
        static_cast<std::size_t>(std::ranges::lower_bound(values, from[k]) - values.begin());
    const std::size_t above = values.size() - 1 - below;
    const auto steps = static_cast<std::size_t>(std::pow(values.size(), reach));
    const bool fits_either_way = steps <= std::min(above, below);
    place[k] = (fits_either_way ? upward : above > below) ? values[below + std::min(steps, above)]
                                                          : values[below - std::min(steps, below)];
  }
}

}  // namespace nestim
