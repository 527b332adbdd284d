// The objective as NLopt sees it. Its algorithms hang or crash on values that are huge or not
// finite, step outside the box, overrun their budgets and forget their best points, so all of that
// is dealt with here, and nothing that NLopt returns is used but its reason for stopping.
#pragma once

#include <cmath>
#include <optional>

#include <nlopt.h>

#include <nestim/sdk/minimizer.hpp>

namespace nestim::nlopt {

// NLopt has one generator per thread, which every level of a nested search seeds in turn.
class Generator {
 public:
  explicit Generator(std::uint64_t seed) : seed_(seed) {}

  // Seeds it unless this search was the last to do so. No seed is used twice, or the search would
  // repeat its draws after each inner one.
  void take_over() {
    static thread_local std::uint64_t seedings = 0;
    if (turns_ > 0 && last_seeding_ == seedings) return;
    last_seeding_ = ++seedings;
    // NLopt keeps only the low 32 bits.
    const std::uint64_t mixed = (seed_ * 0xbf58476d1ce4e5b9 + ++turns_) * 0x9e3779b97f4a7c15;
    nlopt_srand(mixed >> 32);
  }

 private:
  std::uint64_t seed_;
  std::uint64_t turns_ = 0;
  std::uint64_t last_seeding_ = 0;
};

class Guard {
 public:
  // Evaluates at best.x, and keeps the best point there from then on. `generator` may be null.
  Guard(Objective& objective, Trial& best, Trial& trial, Generator* generator)
      : objective_(objective), best_(best), trial_(trial), generator_(generator) {
    objective_.evaluate(best_);
  }

  // Prepares a run of `optimizer` from the best point, in which values are divided by `unit`.
  // It ends after `budget` calls, or `patience` calls in a row that gain nothing.
  void begin(nlopt_opt optimizer, double unit, std::uint64_t budget, std::uint64_t patience) {
    optimizer_ = optimizer;
    unit_ = unit;
    budget_ = budget;
    origin_ = std::abs(best_.value) < 1e10 ? best_.value : 0;
    penalty_ = best_.value < infinity ? 1 : 1e3 * linear_range;
    patience_ = patience;
    calls_ = idle_ = 0;
    troubled_ = false;
    interruption_.reset();
    nlopt_set_min_objective(optimizer, call, this);
    if (generator_ != nullptr) generator_->take_over();
  }

  // Whether this run has met what may have misled the algorithm.
  bool troubled() const { return troubled_; }
  // Why the guard ended this run, if it did.
  std::optional<Claim> interruption() const { return interruption_; }

 private:
  // Beyond this, values grow only as their logarithm, and so stay below 1000 times it.
  static constexpr double linear_range = 1e6;

  static double call(unsigned n, const double* x, double* gradient, void* guard) noexcept {
    return static_cast<Guard*>(guard)->value({x, n}, {gradient, gradient == nullptr ? 0 : n});
  }

  std::optional<Claim> reason_to_stop(std::span<const double> x) const {
    if (calls_ > budget_ || objective_.stopped()) return budget_spent;
    if (idle_ == patience_) return Claim{false, "the value had ceased to fall"};
    if (!std::ranges::all_of(x, [](double xi) { return std::abs(xi) < 1e100; }))
      return Claim{false, "it stepped to a point that is not finite"};
    return {};
  }

  double value(std::span<const double> x, std::span<double> gradient) {
    std::ranges::fill(gradient, 0);
    ++calls_;
    if (!interruption_) interruption_ = reason_to_stop(x);
    if (interruption_) {
      troubled_ = true;
      // Stopped among its first 2n + 1 samples, ORIG_DIRECT uses an index that it has not set.
      if (calls_ > 2 * x.size() + 1) nlopt_force_stop(optimizer_);
      return penalty_;
    }
    ++idle_;
    for (std::size_t i = 0; i < x.size(); ++i) trial_.x[i] = objective_.clamp(i, x[i]);
    // Every run begins by asking for its start.
    if (trial_.x == best_.x && best_.value < infinity) return shown(best_, x, gradient);

    const bool feasible = objective_.evaluate(trial_);
    if (generator_ != nullptr) generator_->take_over();
    if (!feasible) {
      troubled_ = true;
      return penalty_;
    }
    if (trial_.value >= best_.value) return shown(trial_, x, gradient);
    idle_ = 0;
    std::swap(best_, trial_);
    return shown(best_, x, gradient);
  }

  // The value for `x`, given the nearest point in the box. Outside, it rises with the distance.
  double shown(const Trial& point, std::span<const double> x, std::span<double> gradient) {
    double value = (point.value - origin_) / unit_;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double excess = x[i] - point.x[i];
      value += excess * excess;
      if (!gradient.empty())
        gradient[i] = std::abs(excess) > 1e-6 ? 2 * excess : point.gradient[i] / unit_;
    }
    double slope = 1;
    if (const double ratio = std::min(std::abs(value) / linear_range, 1e300); ratio > 1) {
      value = std::copysign(linear_range * (1 + std::log(ratio)), value);
      slope = 1 / ratio;
      troubled_ = true;
    }
    for (double& component : gradient) component = std::clamp(component * slope, -1e20, 1e20);
    // An infeasible point is worse than any other, but on their scale.
    penalty_ = std::max(penalty_, 2 * value);
    return value;
  }

  Objective& objective_;
  Trial& best_;
  Trial& trial_;
  Generator* generator_;
  nlopt_opt optimizer_ = nullptr;
  std::uint64_t budget_ = 0;
  std::uint64_t patience_ = 0;
  std::uint64_t calls_ = 0;
  std::uint64_t idle_ = 0;
  double unit_ = 1;
  double origin_ = 0;
  double penalty_ = 0;
  bool troubled_ = false;
  std::optional<Claim> interruption_;
};

}  // namespace nestim::nlopt
