// Profile intervals: where the estimator's own criterion, at its best in everything else, has risen
// as far as the cutoff says.
#pragma once

#include <nestim/inference/cutoff.hpp>
#include <nestim/inference/interval_search.hpp>
#include <nestim/inference/quantity.hpp>
#include <nestim/inference/region_ends.hpp>
#include <nestim/inference/surrogates.hpp>

namespace nestim {

class QuantityTarget;

class ProfileIntervals {
 public:
  // The solver's last sample must have an optimum, with these standard errors.
  ProfileIntervals(Solver& solver, const Cutoff& cutoff, std::span<const Estimate> parameters);

  // An end that does not exist is the edge of the domain; one that cannot be found is NaN.
  void write(const Indices& coefficients, std::span<Estimate> parameters);
  void write(Quantity& quantity, Conditional& conditional, const Fit& fit, Estimate& estimate);

  // Whole sentences on whatever went amiss.
  std::string remarks() const;
  // The lowest point that was met, if it is below the optimum.
  const std::optional<Solution>& lower_point() const { return seeds_.lower; }

 private:
  // One side of an interval as users see it.
  struct Side {
    double sign, reached, edge;              // the last is that of the domain
    std::optional<std::size_t> coefficient;  // unless it is of a derived quantity
  };

  void write_end(End::Kind kind, const Side& side, Estimate& estimate);
  void trace_together(const Indices& coefficients, Seeds& seeds, std::span<Estimate> parameters);
  bool is_of_many_levels(const Indices& inputs) const;
  void write_own_spread(std::size_t coefficient, Estimate& estimate);
  bool may_trace_level();
  void find_directly(const Derived& derived, Target& target, IntervalSearch& search);
  void write_ends(Quantity& quantity, Conditional& conditional, QuantityTarget& target,
                  IntervalSearch& search, Estimate& estimate);

  Solver& solver_;
  const Model& model_;
  const Cutoff& cutoff_;
  Region region_;
  Seeds seeds_;
  std::optional<Surrogates> surrogates_;
  std::optional<RegionEnds> region_ends_;
  std::vector<std::string> into_pole_, lost_, partial_, untraced_;
  std::uint64_t allowance_ = 0, spent_ = 0;  // by terms of levels, on the whole criterion
};

}  // namespace nestim
