// Profile intervals: where the estimator's own criterion, at its best in everything else, has risen
// as far as the rule says.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <nestim/inference/coefficient_profile.hpp>
#include <nestim/inference/level_profile.hpp>
#include <nestim/inference/quantity.hpp>
#include <nestim/inference/wide_profile.hpp>

namespace nestim {

class ProfileIntervals {
 public:
  // The solver's last sample must have an optimum.
  ProfileIntervals(Solver& solver, const Rule& rule);

  // False if the criterion's rounding error hides the rise, as when a curve fits exactly.
  bool is_possible() const { return region_.rounding() < 0.01 * rule_.rise(); }

  // An end that does not exist is the edge of the domain; one that cannot be found is NaN.
  void write(std::span<const std::size_t> coefficients, std::span<Estimate> parameters);
  void write(Quantity& quantity, Marginal& marginal, std::span<const double> estimates,
             Estimate& estimate);

  // Whole sentences on whatever went amiss, each after a space.
  std::string remarks();

 private:
  using Ends = std::array<End, 2>;

  template <class Walker>
  Ends find_ends(Walker& profile, double estimate);
  template <class Walker>
  void extend(Walker& profile, const Point::Saved& from, double side, End& end);
  template <class Walker>
  void write_ends(Walker& profile, Ends ends, Estimate& estimate);
  void probe(CoefficientProfile& profile, double estimate, Ends& ends);
  Rule rule_for(std::size_t coefficient);
  bool corner_is_inside();

  Region region_;
  Rule rule_;
  std::span<const Point::Saved> other_starts_;
  std::vector<Point::Saved> rivals_;   // other optima and corners inside the region
  std::vector<Point::Saved> reached_;  // where walks have ended
  std::optional<SparseFactor> factor_;
  std::optional<WideProfile> wide_;
  std::optional<LevelProfile> levels_;
  std::vector<std::string> into_pole_, broken_;
};

}  // namespace nestim
