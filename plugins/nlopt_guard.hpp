// The objective as NLopt sees it. Its algorithms hang or crash on values that are huge or not
// finite, and some never stop. Nothing that NLopt returns is used but its reason for stopping.
#pragma once

#include <cmath>
#include <optional>

#include <nlopt.h>

#include "evaluator.hpp"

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
  // How one run of an algorithm sees the values, and when it is ended.
  struct Terms {
    double origin = 0, unit = 1;
    // Beyond this, values grow only as their logarithm, and so stay below 1000 times it.
    double linear_range = 0;
    std::uint64_t budget = 0;
    std::uint64_t patience = 0;  // calls in a row that gain nothing
  };

  // `wanted` is what the algorithm may ask for. `generator` may be null.
  Guard(Evaluator& evaluator, unsigned wanted, Generator* generator)
      : evaluator_(evaluator), wanted_(wanted), generator_(generator) {}

  void begin(nlopt_opt optimizer, const Terms& terms) {
    optimizer_ = optimizer;
    terms_ = terms;
    penalty_ = evaluator_.has_best() ? 1 : 1e3 * terms.linear_range;
    worst_constraint_ = 1;
    calls_ = idle_ = 0;
    troubled_ = false;
    interruption_.reset();
    nlopt_set_min_objective(optimizer, value_of, this);
    take_generator();
  }

  // Each counts as met within its tolerance. False if NLopt refuses them.
  bool constrain(std::span<const double> tolerances, bool joins) {
    nlopt_remove_equality_constraints(optimizer_);
    nlopt_remove_inequality_constraints(optimizer_);
    if (tolerances.empty()) return true;
    if (joins) return nlopt_add_inequality_constraint(optimizer_, greatest_of, this, 0) > 0;
    const auto equalities = static_cast<unsigned>(evaluator_.objective().equalities());
    const auto others = static_cast<unsigned>(tolerances.size()) - equalities;
    return nlopt_add_equality_mconstraint(optimizer_, equalities, constraints_of<true>, this,
                                          tolerances.data()) > 0 &&
           nlopt_add_inequality_mconstraint(optimizer_, others, constraints_of<false>, this,
                                            tolerances.data() + equalities) > 0;
  }

  // Whether this run has met what may have misled the algorithm.
  bool troubled() const { return troubled_; }
  // Why the guard ended this run, if it did.
  std::optional<Claim> interruption() const { return interruption_; }

 private:
  static double value_of(unsigned n, const double* x, double* gradient, void* guard) noexcept {
    return static_cast<Guard*>(guard)->value({x, n}, {gradient, gradient == nullptr ? 0 : n});
  }

  template <bool are_equalities>
  static void constraints_of(unsigned count, double* values, unsigned n, const double* x,
                             double* jacobian, void* guard) noexcept {
    Guard& self = *static_cast<Guard*>(guard);
    const std::size_t first = are_equalities ? 0 : self.evaluator_.objective().equalities();
    const ConstraintValues* all = self.constraints_at(x);
    const std::size_t width = jacobian == nullptr ? 0 : n;
    for (std::size_t j = 0; j < count; ++j)
      values[j] = self.constraint(all, first + j, {jacobian + j * width, width});
  }

  static double greatest_of(unsigned /*n*/, const double* x, double* /*gradient*/,
                            void* guard) noexcept {
    Guard& self = *static_cast<Guard*>(guard);
    const ConstraintValues* all = self.constraints_at(x);
    return self.constraint(
        all, all ? std::ranges::max_element(all->values) - all->values.begin() : 0, {});
  }

  void take_generator() {
    if (generator_ != nullptr) generator_->take_over();
  }

  std::optional<Claim> reason_to_stop(std::span<const double> x) const {
    if (calls_ > terms_.budget || evaluator_.objective().stopped()) return budget_spent;
    if (idle_ == terms_.patience) return Claim{false, "the value had ceased to fall"};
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
    const std::uint64_t improvements = evaluator_.improvements();
    const Trial* point = evaluator_.at(x.data(), wanted_);
    idle_ = evaluator_.improvements() == improvements ? idle_ + 1 : 0;
    take_generator();
    troubled_ |= point == nullptr;
    return point ? shown(*point, x, gradient) : penalty_;
  }

  // The value for `x`, given the nearest point in the box. Outside, it rises with the distance.
  double shown(const Trial& point, std::span<const double> x, std::span<double> gradient) {
    double value = (point.value - terms_.origin) / terms_.unit;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double excess = x[i] - point.x[i];
      value += excess * excess;
      if (!gradient.empty())
        gradient[i] = std::abs(excess) > 1e-6 ? 2 * excess : point.gradient[i] / terms_.unit;
    }
    value = compressed(value, gradient);
    // A point without a value is worse than any other, but on their scale.
    penalty_ = std::max(penalty_, 2 * value);
    return value;
  }

  const ConstraintValues* constraints_at(const double* x) {
    return interruption_ ? nullptr : evaluator_.constraints_at(x);
  }

  double constraint(const ConstraintValues* all, std::size_t j, std::span<double> gradient) {
    if (all == nullptr) {
      std::ranges::fill(gradient, 0);
      return 2 * worst_constraint_;
    }
    std::copy_n(&all->jacobian[j * gradient.size()], gradient.size(), gradient.begin());
    const double value = compressed(all->values[j], gradient);
    worst_constraint_ = std::max(worst_constraint_, std::abs(value));
    return value;
  }

  double compressed(double value, std::span<double> gradient) {
    const double range = terms_.linear_range;
    const double steepest = 1e14 * range;
    double slope = 1;
    if (std::abs(value) > range) {
      const double ratio = std::min(std::abs(value) / range, 1e300);
      value = std::copysign(range * (1 + std::log(ratio)), value);
      slope = 1 / ratio;
      troubled_ = true;
    }
    for (double& component : gradient)
      component = std::clamp(component * slope, -steepest, steepest);
    return value;
  }

  Evaluator& evaluator_;
  unsigned wanted_;
  Generator* generator_;
  nlopt_opt optimizer_ = nullptr;
  Terms terms_;
  std::uint64_t calls_ = 0;
  std::uint64_t idle_ = 0;
  double penalty_ = 0;
  double worst_constraint_ = 0;
  bool troubled_ = false;
  std::optional<Claim> interruption_;
};

}  // namespace nestim::nlopt
