// One curve often has several sets of coefficients: two exponentials swapped, a width negated, a
// phase a turn further on. This chooses the set that has the order and signs of the plan's starts,
// and without starts positive signs and ascending order. The formula only suggests the moves; one
// is kept if it leaves the criterion as it was.
#pragma once

#include <nestim/solve/curve/projection.hpp>
#include <nestim/solve/curve/structure.hpp>

namespace nestim {

class CurveSymmetry {
 public:
  CurveSymmetry(Estimation& estimation, const FormulaStructure& structure);

  // The optimum's equivalent in that labelling.
  Vector align(const Space& space, const Solution& optimum);

 private:
  using Cell = std::vector<std::size_t>;
  using Swap = std::vector<std::pair<std::size_t, std::size_t>>;

  void flip(const Cell& cell, ParameterSet parameters);
  void turn(const Cell& cell, std::size_t phase);
  bool exchange(const Cell& cell, const Swap& swap);
  bool is_out_of_order(const Cell& cell, const Swap& swap) const;
  int wrong_signs(const Vector& theta, const Cell& cell, ParameterSet among) const;
  std::optional<Vector> if_equivalent(const Vector& theta);

  const Model& model_;
  const FormulaStructure& structure_;
  Projection projection_;
  std::vector<ParameterSet> flips_;
  std::vector<Swap> swaps_;

  // Of the call that is under way.
  const Space* space_ = nullptr;
  Vector theta_;
  double highest_value_ = 0;
};

}  // namespace nestim
