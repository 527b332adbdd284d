// A few rows of a large regression, on which a search can afford to wander.
#pragma once

#include <nestim/strategy/landscape.hpp>

namespace nestim {

class Subsample {
 public:
  // Draws seeded rows of each cell, and returns their landscape, with the same coefficients and
  // cells; or `whole` itself, if it has few rows. Valid until the next call.
  Landscape& of(Landscape& whole);

 private:
  void choose_rows(const Landscape& whole);
  void copy_rows(const Sample& from);

  std::vector<std::size_t> rows_;
  std::deque<std::vector<double>> columns_;
  std::deque<std::vector<std::uint32_t>> codes_;
  Sample sample_;
  std::unique_ptr<Landscape> landscape_;
};

}  // namespace nestim
