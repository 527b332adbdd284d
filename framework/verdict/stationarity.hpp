// What the derivatives at the point say of it, whatever brought the search there.
#pragma once

#include <vector>

#include <nestim/strategy/landscape.hpp>

namespace nestim {

// A predicted gain of log-likelihood below this counts as none.
inline constexpr double negligible_gain = 1e-6;

class Stationarity {
 public:
  struct Held {
    std::size_t coefficient;
    double direction;  // of the end that holds it
  };

  explicit Stationarity(Landscape& landscape);

  // Tests every stage where the point stands, leaving out the coefficients in `ignored`.
  // False if a criterion is not finite. Asking again at the same point costs nothing.
  bool test(std::span<const std::size_t> ignored = {});

  double value() const { return value_; }
  double rounding() const { return rounding_; }
  // Over the coefficients that are neither held nor dependent.
  double gain() const { return gain_; }
  bool is_stationary() const { return gain_ < std::max(negligible_gain, rounding_); }
  bool is_definite() const { return definite_; }
  // Whether the quadratic model alone vouches for a minimum. On the way to an optimum at infinity
  // the gain vanishes too, but the step does not; on a ridge a pivot is lost in rounding.
  bool is_certain() const;
  // Whether a large change of some coefficient would cost a negligible amount.
  bool is_level() const { return least_bend_ < negligible_gain; }

  std::span<const Held> held() const { return held_; }
  std::span<const std::size_t> dependent() const { return dependent_; }
  // The Newton step in u for each coefficient; for a dependent one, a unit step downhill.
  double step(std::size_t coefficient) const { return step_[coefficient]; }
  // The coefficient along which the optimum is least well pinned down.
  std::size_t loosest() const;
  // The coefficients that move with one along the direction of least curvature.
  std::vector<std::size_t> moving_with(std::size_t coefficient);

  // Of the outermost stage, with its variables as coefficients. In least squares, of J'J.
  const Elimination& factor() const { return elimination_; }
  std::size_t coefficient_of(std::size_t variable) const {
    return landscape_.stages().coefficients()[variable];
  }

 private:
  bool test_stage(std::size_t stage, std::span<const std::size_t> ignored);
  void weigh_pivots(const Local& local, std::span<const std::size_t> coefficients);
  double relative_step(std::size_t coefficient) const;

  Landscape& landscape_;
  unsigned wanted_ = 0;
  std::uint64_t version_ = 0;
  Elimination elimination_;
  Point::Saved saved_;
  double value_ = 0, rounding_ = 0, gain_ = 0, least_bend_ = 0;
  bool definite_ = false, may_be_ridge_ = false;
  std::vector<Held> held_;
  std::vector<std::size_t> free_, dependent_;
  std::vector<double> step_, solution_;
};

}  // namespace nestim
