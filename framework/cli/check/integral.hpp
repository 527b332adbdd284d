// The tails of a distribution from its density alone: what its other members are held to.
#pragma once

#include <nestim/cli/check/family.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim::check {

// A probability, and the most by which it may be wrong.
struct Mass {
  double value = 0, error = 0;

  Mass operator+(const Mass& other) const { return {value + other.value, error + other.error}; }
};

struct Knot {
  double x;
  double own = 0;     // the probability of x itself
  Mass below, above;  // the first includes x

  const Mass& tail(Side side) const { return side == Side::lower ? below : above; }
};

// The probability of each part of a support, in rising order.
struct Partition {
  struct Part {
    double end;  // the highest x in it
    Mass mass;
    bool is_point = false;
  };
  std::vector<Part> parts;
  Mass rest;                     // above the last
  double nan_at = not_a_number;  // some x at which the density is NaN, and so counts as nothing
};

// A tail that holds less is not followed any further.
inline constexpr double negligible_mass = 1e-45;

// Of a density, in parts that are fine enough for a tail to keep its relative accuracy.
Partition integrate(const Family& family, const Values& parameters);
// Of a discrete family, in whole numbers.
Partition enumerate(const Family& family, const Values& parameters);

class Integral {
 public:
  Integral(const Family& family, const Values& parameters);

  // With any that never arrives.
  Mass total() const { return knots_[0].below + knots_[0].above; }
  // Where a survival function levels off above 0, as that of a cure model does.
  double never() const { return never_; }
  double nan_at() const { return nan_at_; }

  const std::vector<Knot>& knots() const { return knots_; }
  // The outermost whose tail on that side holds at least this share of the total.
  const Knot& knot_at(Side side, double share) const;
  // Roughly where each share of the finite values lies below.
  Values quantiles(const Values& shares) const;

 private:
  void tabulate(const Partition& partition);

  std::vector<Knot> knots_;
  double never_ = 0, nan_at_;
};

}  // namespace nestim::check
