// A few rows of a large regression, on which a search can afford to wander.
#pragma once

#include <nestim/model/problem/dataset.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

class Subsample {
 public:
  // Draws about so many seeded rows, some of each cell, and returns their estimation, with the same
  // coefficients and cells; or `whole` itself, if it has no more than twice as many. Valid until
  // the next call.
  Estimation& of(Estimation& whole, std::size_t rows);

 private:
  void choose_rows(const Estimation& whole, std::size_t rows);

  std::vector<std::uint32_t> rows_;
  std::vector<double> counts_;
  SampleStorage storage_;
  Sample sample_;
  std::unique_ptr<Estimation> estimation_;
};

}  // namespace nestim
