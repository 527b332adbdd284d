// Follows a coefficient's profile away from a point in long strides, to see whether it rises,
// levels off or keeps falling.
#pragma once

#include <nestim/optimize/profile.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

// Each step of a trace multiplies or divides a coefficient by e to this power, so that the most
// steps cross more than the range of a logarithm.
inline constexpr double log_stride = 1.2;
inline constexpr int most_strides = 30;
inline constexpr int few_strides = 2;  // over fewer, a level stretch may be the floor of a minimum

// Over this rounding error no stride can show a ridge, and no derivative a minimum.
inline constexpr double blurring_error = 0.05;

// What a profile does on one side of the point.
struct Trend {
  Vector last;               // the farthest point before any rise
  double drop = 0;           // to the lowest value met
  double slope = 0;          // at its end, over a large change
  bool rises = false;        // it ended by going up, or at an obstacle close by
  bool is_blurred = false;   // by rounding or a stalled search, so that it shows no ridge
  bool has_stalled = false;  // the rise is only that of a search which gave up
  bool flattens = false;     // it ended because it had all but stopped falling
};

// The edge of a coefficient's domain that lies in a direction of u, as users see it.
double edge_towards(const Model& model, const Space& space, std::size_t i, double direction);

class Trends {
 public:
  // All three must outlive it.
  Trends(Estimation& estimation, const Space& space, const Optimality& here);

  Trend follow(std::size_t i, double direction, int least_strides);
  // Changes that count as none: along a trace, and in all.
  double flat() const { return flat_; }
  double negligible() const { return negligible_; }

  std::optional<Solution> better;  // the lowest point that a trace has met

 private:
  double longest_step(std::size_t i) const;
  double stride_from(std::size_t i, double u, double direction, double longest) const;
  double dip_between(Profile& profile, ProfilePoint level, double risen);
  void keep_if_better(const ProfilePoint& point);

  Estimation& estimation_;
  Model& model_;
  const Space& space_;
  const Optimality& here_;
  double flat_, negligible_;
};

}  // namespace nestim
