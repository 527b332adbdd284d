// The bounded trust-region iteration behind `newton` and `levenberg-marquardt`, which differ only
// in how they factor their quadratic model. The step of a given length is found as by More and
// Sorensen (1983), SIAM Journal on Scientific and Statistical Computing 4, 553-572.
//
// A Quadratic has:
//   bool packs;   // whether its Hessian comes in the objective's pattern
//   double first_radius;   // as a step in each variable
//   double prepare(const Trial&, std::vector<size_t>& free, std::vector<double>& weights);
//       may drop variables from `free`, and change the weights of the trust region's norm;
//       returns the factor by which the radius must follow them
//   bool factor(const Trial&, free, weights, double damping);
//       false unless H + damping weights^2 is positive definite
//   Matrix root();   // then [R z], with R'R = H + damping weights^2 and R'z = g
//   double curvature_along(const Trial&, std::span<const double> step);   // step' H step
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <nestim/sdk/dense.hpp>
#include <nestim/sdk/minimizer.hpp>
#include <nestim/sdk/unrolled.hpp>

namespace nestim {

template <class Quadratic>
class TrustRegion {
 public:
  static constexpr unsigned needs = Quadratic::needs;

  explicit TrustRegion(const MinimizerSetup& setup)
      : size_(setup.dimension),
        quadratic_(size_),
        here_(size_, Quadratic::packs ? needs & ~NESTIM_HESSIAN : needs),
        there_(here_),
        weights_(size_),
        step_(size_),
        solution_(size_) {
    free_.reserve(size_);
  }

  Claim minimize(Objective& objective, std::span<double> x) {
    if constexpr (Quadratic::packs) {
      here_.pack(objective.pattern());
      there_.pack(objective.pattern());
    }
    std::ranges::copy(x, here_.x.begin());
    if (!objective.evaluate(here_)) return bad_start;
    std::ranges::fill(weights_, 0);
    radius_ = 0;
    is_raw_ = objective.is(NESTIM_RAW);
    const Claim claim = iterate(objective);
    std::ranges::copy(here_.x, x.begin());
    return claim;
  }

 private:
  static constexpr Claim arrived{true, "no further gain is predicted"};
  static constexpr Claim stalled{false, "no step, however short, lowered the criterion"};

  Claim iterate(Objective& objective) {
    int steps_in_noise = 0;
    int steep_steps = 0;
    while (!objective.stopped()) {
      const bool damped = propose(objective);
      if (damped) leave_crests(objective);
      const double gain = predicted_gain();
      if (!damped && gain <= objective.tolerance()) return arrived;
      if (!(gain > 1e-3 * std::min(objective.tolerance(), 1e-10))) return stalled;
      if (gain < here_.rounding && ++steps_in_noise > 2) return damped ? stalled : arrived;

      // Down an exponential wall each Newton step is equally short, and gains more than predicted.
      const double stretch = steep_steps > 1 && !is_raw_ ? std::ldexp(1.0, steep_steps - 1) : 1;
      const std::optional<double> projected = project_step(objective, gain);
      const double fraction = place_trial(objective, stretch);
      const double length = fraction * step_length();
      const double expected = std::min(fraction, 1.0) * projected.value_or(gain);
      objective.evaluate(there_);
      const double ratio = (here_.value - there_.value + here_.rounding) / expected;
      const bool steep = Quadratic::stretches && !damped && ratio > 1.2 && gain > here_.rounding;
      steep_steps = steep && fraction >= stretch ? steep_steps + 1 : 0;

      if (ratio > 0.2 || stretch == 1) resize(ratio, length);
      if (ratio > 1e-4) std::swap(here_, there_);
    }
    return budget_spent;
  }

  // By the ratio of a step's gain to its prediction.
  void resize(double ratio, double length) {
    if (ratio > 0.75) radius_ = std::max(radius_, 2 * length);
    if (!(ratio > 0.2)) radius_ = (ratio > 0 ? 0.5 : 0.25) * length;
  }

  // Sets the step, over the variables that no bound holds. True if it had to be damped.
  bool propose(const Objective& objective) {
    const auto is_blocked = [&](std::size_t i, double direction) {
      return direction < 0 ? here_.x[i] <= objective.lower(i)
                           : direction > 0 && here_.x[i] >= objective.upper(i);
    };
    free_.clear();
    for (std::size_t i = 0; i < size_; ++i)
      if (!is_blocked(i, -here_.gradient[i])) free_.push_back(i);
    for (;;) {
      const double growth = quadratic_.prepare(here_, free_, weights_);
      if (!is_raw_) radius_ *= growth;
      if (radius_ == 0)
        radius_ = Quadratic::first_radius * std::sqrt(dot(weights_.data(), weights_.data(), size_));
      const bool damped = step_within_radius();
      if (std::erase_if(free_, [&](std::size_t i) { return is_blocked(i, step_[i]); }) == 0)
        return damped;
    }
  }

  // A function that is even about a bound, as in the sd of a random effect, has no slope there. If
  // it curves down, damping only shortens the others' steps, and never moves that variable.
  void leave_crests(const Objective& objective) {
    if constexpr (Quadratic::packs) return;
    for (const std::size_t i : free_) {
      if (here_.gradient[i] != 0 || step_[i] != 0 || here_.x[i] > objective.lower(i)) continue;
      std::ranges::fill(solution_, 0);
      solution_[i] = 1;
      if (quadratic_.curvature_along(here_, solution_) < 0) step_[i] = radius_ / weights_[i];
    }
  }

  bool step_within_radius() {
    std::ranges::fill(step_, 0);
    double damping = 0;
    double too_little = 0;
    double enough = infinity;
    for (int attempt = 0; attempt < 60; ++attempt) {
      double next = -1;
      if (unrolled(free_.size(), [&](std::size_t count) { return solve(count, damping); })) {
        const double length = step_length();
        const bool fills = damping == 0 || length >= 0.7 * radius_ || too_little > 0.9 * damping;
        if (length <= 1.3 * radius_ && (fills || attempt > 20)) break;
        (length > radius_ ? too_little : enough) = damping;
        next = damping + (length / radius_ - 1) * length * length / sensitivity_of_length();
      } else {
        too_little = damping;
      }
      if (next > too_little && next < enough) {
        damping = next;
      } else if (enough < infinity) {
        damping = std::max(std::sqrt(too_little * enough), 1e-2 * enough);
      } else {
        damping = std::max(8 * too_little, steepest_slope() / radius_ + 1e-12);
      }
    }
    return damping > 0;
  }

  bool solve(std::size_t count, double damping) {
    if (!quadratic_.factor(here_, {free_.data(), count}, weights_, damping)) return false;
    const auto root = quadratic_.root();
    for (std::size_t i = 0; i < count; ++i) solution_[i] = -root(i, count);
    solve_upper(root, count, solution_.data());
    for (std::size_t i = 0; i < count; ++i) step_[free_[i]] = solution_[i];
    return true;
  }

  // Minus half the derivative of the squared step length in the damping.
  double sensitivity_of_length() {
    for (std::size_t i = 0; i < free_.size(); ++i)
      solution_[i] = step_[free_[i]] * weights_[free_[i]] * weights_[free_[i]];
    solve_upper_transposed(quadratic_.root(), free_.size(), solution_.data());
    return dot(solution_.data(), solution_.data(), free_.size());
  }

  // Among thousands of variables, stopping at the first bound would take a step for each that ends
  // on one. So each stops at its own, if that keeps a fair share of the gain, which it gives.
  std::optional<double> project_step(const Objective& objective, double gain) {
    constexpr std::size_t many = 100;
    constexpr double fair_share = 1e-3;
    if (!Quadratic::packs || size_ <= many) return std::nullopt;
    solution_ = step_;
    for (const std::size_t i : free_)
      if (const double x = here_.x[i] + step_[i]; objective.clamp(i, x) != x)
        step_[i] = objective.clamp(i, x) - here_.x[i];
    if (step_ == solution_) return std::nullopt;
    if (const double left = predicted_gain(); left > fair_share * gain) return left;
    step_ = solution_;
    return std::nullopt;
  }

  // Goes up to `stretch` steps, stopping at the first bound. Returns how many it went.
  double place_trial(const Objective& objective, double stretch) {
    const auto bound = [&](std::size_t i) {
      return step_[i] < 0 ? objective.lower(i) : objective.upper(i);
    };
    double fraction = stretch;
    std::size_t blocking = size_;
    for (const std::size_t i : free_) {
      const double room = bound(i) - here_.x[i];
      if (std::abs(room) >= fraction * std::abs(step_[i])) continue;
      fraction = room / step_[i];
      blocking = i;
    }
    for (std::size_t i = 0; i < size_; ++i) {
      const bool is_projected = Quadratic::packs && fraction * step_[i] == bound(i) - here_.x[i];
      there_.x[i] = i == blocking || is_projected
                        ? bound(i)
                        : objective.clamp(i, here_.x[i] + fraction * step_[i]);
    }
    return fraction;
  }

  double predicted_gain() {
    return unrolled(size_, [&](std::size_t size) {
      return -dot(here_.gradient.data(), step_.data(), size) -
             quadratic_.curvature_along(here_, {step_.data(), size}) / 2;
    });
  }

  double step_length() const {
    double sum = 0;
    for (const std::size_t i : free_) sum += weights_[i] * step_[i] * weights_[i] * step_[i];
    return std::sqrt(sum);
  }

  double steepest_slope() const {
    double slope = 0;
    for (const std::size_t i : free_)
      slope = std::max(slope, std::abs(here_.gradient[i]) / weights_[i]);
    return slope;
  }

  std::size_t size_;
  Quadratic quadratic_;
  Trial here_, there_;
  std::vector<std::size_t> free_;
  std::vector<double> weights_, step_, solution_;
  double radius_ = 0;
  bool is_raw_ = false;
};

}  // namespace nestim
