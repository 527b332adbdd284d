// A few rows of a large regression, on which a search can afford to wander.
#pragma once

#include <nestim/model/problem/dataset.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

// Some rows of a sample, each with a count of its own.
class CountedRows {
 public:
  void clear() {
    rows_.clear();
    counts_.clear();
  }
  void add(std::size_t row, double count) {
    rows_.push_back(static_cast<std::uint32_t>(row));
    counts_.push_back(count);
  }
  std::size_t size() const { return rows_.size(); }
  // `whole` itself if they cannot be fitted. Valid until the next call.
  Estimation& estimation_for(Estimation& whole);

 private:
  std::vector<std::uint32_t> rows_;
  std::vector<double> counts_;
  SampleStorage storage_;
  std::unique_ptr<Estimation> estimation_;
};

class Subsample {
 public:
  // Draws about so many seeded rows, some of each cell, and returns their estimation, with the same
  // coefficients and cells; or `whole` itself, if it has no more than twice as many. Valid until
  // the next call.
  Estimation& of(Estimation& whole, std::size_t rows);

 private:
  void choose_rows(const Estimation& whole, std::size_t rows);

  CountedRows rows_;
};

}  // namespace nestim
