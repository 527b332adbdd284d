// One curve often has several sets of coefficients: two exponentials swapped, a width negated, a
// phase a turn further on. This chooses the set that has the order and signs of the plan's starts,
// and without starts positive signs and ascending order. The formula only suggests the moves; one
// is kept if it leaves the criterion as it was.
#pragma once

#include <nestim/search/curve/anatomy.hpp>
#include <nestim/search/curve/projection.hpp>

namespace nestim {

class CurveSymmetry {
 public:
  CurveSymmetry(Landscape& landscape, const CurveAnatomy& anatomy);

  // The point must stand at an optimum of this value. True if it was moved to an equivalent one.
  bool align(double value, double rounding);

 private:
  using Cell = std::vector<std::size_t>;
  using Swap = std::vector<std::pair<std::size_t, std::size_t>>;

  void flip(const Cell& cell, ParameterSet parameters);
  void turn(const Cell& cell, std::size_t phase);
  bool exchange(const Cell& cell, const Swap& swap);
  bool is_out_of_order(const Cell& cell, const Swap& swap) const;
  int wrong_signs(const Cell& cell, ParameterSet among) const;
  bool is_unchanged();
  bool keep_if(bool is_better);

  const Model& model_;
  Point& point_;
  const CurveAnatomy& anatomy_;
  Projection projection_;
  std::vector<ParameterSet> flips_;
  std::vector<Swap> swaps_;
  double value_ = 0, tolerance_ = 0;
  Point::Saved before_;
};

}  // namespace nestim
