// Random values of a curve's parameters at which the curve does something where the data are.
//
// An aim travels from the top of the formula down to its parameters: at one row, be about equal to
// the response. Each operation turns it into aims for its operands. A function such as exp or sin
// adds its own: between this row and a neighbour, near or far, let my argument change by about 1.
// A constant added to a column cancels it at that row, or beyond the column's ends. Rates, widths,
// periods and locations so come out in the data's own units, and no model needs to be recognised.
#pragma once

#include <span>
#include <vector>

#include <nestim/solve/curve/design_points.hpp>
#include <nestim/solve/curve/structure.hpp>

namespace nestim {

class CurveDraws {
 public:
  CurveDraws(const Problem& problem, const FormulaStructure& structure, const DesignPoints& design);

  // Replaces the `wanted` entries of `values`, which has one for each parameter, to suit the rest.
  // A compiled curve has no graph to follow, and its values are scattered about those given.
  void draw(ParameterSet wanted, std::size_t cell, RandomStream& random, std::span<double> values);
  // Whether some wave makes more than half a turn over the mean gap between rows.
  bool has_fast_wave(std::span<double> values);

 private:
  using Place = DesignPoints::Place;
  using Node = FormulaStructure::Node;

  struct Aim {
    std::size_t here = 0, there = 0;  // indices into places_
    double value = not_a_number;      // here
    double swing = not_a_number;      // from here to there; a product meets it before the value
    bool any_sign = false;
    bool may_vanish = false;  // within the data, as x - centre may and a denominator may not
  };

  void meet(std::uint32_t index, Aim aim);
  void meet_sum(const Node& node, const Aim& aim);
  void meet_product(const Node& node, const Aim& aim);
  void meet_power(const Node& node, const Aim& aim);
  void set_parameter(std::size_t parameter, const Aim& aim);
  double offset_beside(std::uint32_t column, double sign, const Aim& aim);
  Aim for_argument(const Aim& outer, double value, bool is_periodic = false);
  Aim at_new_row();
  std::size_t new_place();

  bool is_settled(std::uint32_t index) const { return (nodes_[index].parameters & open_) == 0; }
  int freedom(std::uint32_t index) const;
  double value_at(std::uint32_t index, std::size_t place);
  double evaluate(std::uint32_t index, const Place& place);

  double between(double lower, double upper) {
    return lower + (upper - lower) * random_->uniform();
  }
  double log_between(double lower, double upper);
  bool chance(double probability) { return random_->uniform() < probability; }
  double mostly_positive() { return chance(0.8) ? 1 : -1; }

  const Problem& problem_;
  const FormulaStructure& structure_;
  const std::vector<Node>& nodes_;
  const DesignPoints& design_;

  RandomStream* random_ = nullptr;
  std::span<double> values_;
  ParameterSet open_ = 0;
  std::size_t cell_ = 0;
  std::vector<Place> places_;
  std::size_t places_used_ = 0;
  std::vector<double> results_;
  std::vector<std::uint64_t> result_stamps_;
  std::uint64_t stamp_ = 0;
};

}  // namespace nestim
