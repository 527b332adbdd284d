// The ends of the support that depend on the parameters, as the family declares them. Every row's
// gap, from such an end to its value, must be positive.
//
// A coefficient that is an end as it stands, as a shift is, is a pivot: the nearest of its rows is
// its limit, and it is searched in the logarithm of its gap to that. An end that is a formula, or a
// function of several parameters, has no pivot, and only a barrier keeps it clear of the rows.
#pragma once

#include <nestim/model/density.hpp>

namespace nestim {

// The sign of the way from an end into the support.
inline double inward(Side side) { return side == Side::lower ? 1 : -1; }

class Boundary {
 public:
  Boundary(const Problem& problem, const Observations& observations);

  // After the observations have changed. Says why, if no allowed end leaves room for the values.
  std::optional<std::string> bind(const Sample& sample);

  // Of a pivot, in theta.
  double limit(std::size_t pivot) const { return limits_[pivot]; }
  double gap(std::size_t pivot, double theta) const {
    return inward(side_of(pivot)) * (limit(pivot) - theta);
  }
  // Whether the density is at its greatest there, whatever the parameters.
  bool is_mode(std::size_t pivot) const {
    return problem_.distribution.end(side_of(pivot)).is_mode;
  }
  // The units of exactly known values at its limit, and the gap from there to the next value.
  double units_at_limit(std::size_t pivot) const;
  double gap_to_next(std::size_t pivot) const;
  // The limits of censoring or truncation that it can pass, where the slope jumps; nearest first.
  std::vector<double> breakpoints(std::size_t pivot) const;

  // The value of a coefficient below which the density has a pole at some end, or minus infinity.
  double pole_threshold(std::size_t coefficient) const;
  // The same for an end that is a function of the parameters, if an exact value can meet it.
  double wall_threshold(std::size_t coefficient) const;

  // The least gap of any row at an end that has no pivots.
  double least_gap(Density& density, const double* theta) const;
  // Adds (margin / gap)^2 for each row.
  bool add_barrier(Density& density, const double* theta, double margin,
                   nestim_evaluation& total) const;

 private:
  const Parameter& parameter(std::size_t coefficient) const {
    return problem_.parameters[observations_.layout().coefficients[coefficient].parameter];
  }
  Side side_of(std::size_t pivot) const { return *parameter(pivot).pivot; }
  bool has_pivots(Side side) const;
  bool can_meet_exact_value(Side side) const;
  bool is_pivot_of(const Segment& segment, std::size_t pivot) const;
  std::optional<std::string> bind_end(const Sample& sample, Side side);
  template <class Body>
  bool each_end(Density& density, const double* theta, unsigned order, Body body) const;

  const Problem& problem_;
  const Observations& observations_;
  std::vector<double> limits_;
  mutable std::vector<double> thresholds_;  // for each argument, found when first needed
};

}  // namespace nestim
