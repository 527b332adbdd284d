#pragma once

#include <vector>

#include <nestim/model/model.hpp>
#include <nestim/support/random.hpp>

namespace nestim {

// The rows of a regression as places to aim a curve at, in an order that does not depend on that of
// the data.
class DesignPoints {
 public:
  // A value of each of the curve's predictors.
  using Place = std::vector<double>;

  void bind(const Model& model);

  // Writes the place of a random row of a cell, and returns its response, or NaN for none.
  double pick(std::size_t cell, RandomStream& random, Place& place) const;
  // Moves each predictor past `reach` of its distinct values, on a logarithmic scale from 0 (to the
  // next) to 1 (past all).
  void neighbour(const Place& from, double reach, bool upward, Place& place) const;
  const Place& lowest() const { return lowest_; }
  const Place& highest() const { return highest_; }
  // The most distinct values that a predictor has.
  std::size_t resolution() const { return resolution_; }
  // The response's spread, as a share of its size.
  double contrast() const { return contrast_; }

 private:
  const double* response_ = nullptr;
  std::vector<const double*> columns_;
  std::vector<std::vector<std::size_t>> rows_of_cell_;
  std::vector<std::vector<double>> distinct_;
  Place lowest_, highest_;
  std::size_t resolution_ = 0;
  double contrast_ = 1;
  bool has_response_ = true;
};

}  // namespace nestim
