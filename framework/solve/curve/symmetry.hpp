// One curve often has several sets of coefficients: two exponentials swapped, a width negated, a
// phase a turn further on. The formula only suggests such moves; one is a symmetry if it leaves the
// criterion as it was.
#pragma once

#include <nestim/optimize/profile.hpp>
#include <nestim/solve/curve/projection.hpp>
#include <nestim/solve/curve/structure.hpp>

namespace nestim {

// What tells one such set from its equivalents.
struct Labelling {
  Indices signs;   // the coefficients that keep their sign
  Indices phases;  // or stay within half a turn
  std::vector<Order> orders;
};

class CurveSymmetry {
 public:
  CurveSymmetry(Estimation& estimation, const FormulaStructure& structure);

  // The optimum's equivalent that has the order and signs of `like`, or else of the plan's starts,
  // or else positive signs and ascending order.
  Vector align(const Space& space, const Solution& optimum, std::span<const double> like = {});
  // Unless `everywhere`, only of the equivalents that are within some of these standard errors.
  Labelling labelling_of(const Space& space, const Solution& optimum, const Vector& errors,
                         bool everywhere);

 private:
  using Cell = std::vector<std::size_t>;
  using Swap = std::vector<std::pair<std::size_t, std::size_t>>;

  void begin(const Space& space, const Solution& optimum);
  static Vector flipped(Vector theta, const Cell& cell, ParameterSet parameters);
  static Vector swapped(Vector theta, const Cell& cell, const Swap& swap);
  std::optional<double> home(std::size_t coefficient) const;
  void align_together();
  void turn_together(std::size_t phase);
  void flip(const Cell& cell, ParameterSet parameters);
  void turn(const Cell& cell, std::size_t phase);
  bool exchange(const Cell& cell, const Swap& swap);
  bool is_out_of_order(const Cell& cell, const Swap& swap) const;
  int wrong_signs(const Vector& theta, const Cell& cell, ParameterSet among) const;
  void keep_signs_of_divisors(const Cell& cell, Indices& signs) const;

  Solution refitted(const Vector& theta, const Vector& before);
  std::optional<Vector> if_equivalent(const Vector& theta);
  template <class Move>
  bool is_symmetry(Move move);

  const Model& model_;
  const FormulaStructure& structure_;
  Projection projection_;
  std::vector<ParameterSet> flips_;
  std::vector<Swap> swaps_;

  // Of the call that is under way.
  const Space* space_ = nullptr;
  std::span<const double> like_;
  Vector theta_;
  double highest_value_ = 0;
};

}  // namespace nestim
