// The record of one calculation, from which its exact derivatives in many variables follow.
//
// A reverse sweep gives each step's adjoint, and so the gradient. The Hessian is the sum, over the
// steps that are not linear, of adjoint times curvature times the operands' gradients. Those are
// kept sparse, so a sum of terms in a few variables each costs little more than its value.
// Griewank and Walther (2008), "Evaluating derivatives", chapters 3 and 7.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <nestim/sdk/plugin.hpp>
#include <nestim/sdk/sparse_slopes.hpp>

namespace nestim::detail {

// It keeps its memory from one calculation to the next.
class Trace {
 public:
  // Forgets all steps. The variables become the first.
  void start(std::span<const double> x) {
    size_ = x.size();
    links_.clear();
    bends_.clear();
    results_.clear();
    steps_.clear();
    for (const double value : x) end_step(value);
  }

  // A step is its slope in each operand, its second derivatives in them, and then its value.
  void link(std::size_t operand, double slope) { links_.push_back({operand, slope}); }
  // A derivative twice in one argument is given as its half.
  void bend(std::size_t a, std::size_t b, double curvature) {
    bends_.push_back({steps_.size(), a, b, curvature});
  }
  std::size_t end_step(double value) {
    steps_.push_back({value, links_.size()});
    return steps_.size() - 1;
  }

  // The function is the sum of its results, or of their squares.
  void add_result(std::size_t step) { results_.push_back(step); }

  // Adds the derivatives that are wanted, and the rounding error.
  void differentiate(bool is_squares, nestim_evaluation& total) {
    sweep_back(is_squares, total);
    if ((total.wanted & (NESTIM_HESSIAN | NESTIM_ROOT)) == 0) return;
    if ((total.wanted & NESTIM_HESSIAN) == 0) bends_.clear();
    if (!is_squares) results_.clear();
    std::erase_if(bends_, [&](const Bend& each) { return adjoints_[each.step] == 0; });
    find_gradients();

    for (const auto& [step, a, b, curvature] : bends_) {
      const double weight = adjoints_[step] * curvature;
      add_products({total.hessian, size_}, weight, gradient(a), gradient(b));
      add_rounding(weight * error_of(a) * error_of(b), total);
    }
    row_.resize(size_ + 1);
    for (const std::size_t step : results_) {
      add_gauss_newton(steps_[step].value, gradient(step), row_, total);
      add_rounding(error_of(step) * error_of(step), total);
    }
  }

 private:
  struct Step {
    double value;
    std::size_t links_end;
  };
  struct Bend {
    std::size_t step, a, b;
    double curvature;
  };

  // The number of uses from which a step's gradient is kept. One that is used once is worked out
  // on the way, so that the partial sums of a long sum cost nothing.
  static constexpr std::uint8_t kept = 2;
  static constexpr std::size_t nowhere = std::numeric_limits<std::size_t>::max();

  // Of a step that is not a variable.
  SparseSlopes links_of(std::size_t step) const {
    return {links_.data() + steps_[step - 1].links_end, links_.data() + steps_[step].links_end};
  }
  SparseSlopes gradient(std::size_t step) const {
    return {slopes_.data() + starts_[step], slopes_.data() + starts_[step + 1]};
  }

  // Each step's rounding reaches the value times its adjoint (Linnainmaa 1976). A step without an
  // adjoint is passed over, so that a branch that was not taken may be NaN.
  void sweep_back(bool is_squares, nestim_evaluation& total) {
    adjoints_.assign(steps_.size(), 0);
    for (const std::size_t step : results_)
      adjoints_[step] += is_squares ? 2 * steps_[step].value : 1;
    for (std::size_t step = steps_.size(); step-- > 0;) {
      const double adjoint = adjoints_[step];
      if (adjoint == 0) continue;
      add_rounding(epsilon / 2 * adjoint * steps_[step].value, total);
      if (step < size_) {
        total.gradient[step] += adjoint;
      } else {
        for (const auto& [operand, slope] : links_of(step)) adjoints_[operand] += adjoint * slope;
      }
    }
  }

  static void add_rounding(double error, nestim_evaluation& total) {
    if (std::isfinite(error)) total.rounding += std::abs(error);
  }

  // What the rounding of the variables does to a step. Its square is all the error that is left
  // where the value and its adjoints vanish.
  double error_of(std::size_t step) const {
    double sum = 0;
    for (const auto& [i, slope] : gradient(step)) sum += std::abs(slope * steps_[i].value);
    return epsilon / 2 * sum;
  }

  void find_gradients() {
    uses_.assign(steps_.size(), 0);
    std::fill_n(uses_.begin(), size_, kept);
    for (const Bend& each : bends_) uses_[each.a] = uses_[each.b] = kept;
    for (const std::size_t step : results_) uses_[step] = kept;
    for (std::size_t step = steps_.size(); step-- > size_;)
      if (uses_[step] > 0)
        for (const SparseSlope& each : links_of(step))
          if (uses_[each.index] < kept) ++uses_[each.index];

    slopes_.clear();
    places_.assign(size_, nowhere);
    starts_.assign(1, 0);
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      if (step < size_) {
        slopes_.push_back({step, 1});
      } else if (uses_[step] == kept) {
        append_gradient(step);
      }
      starts_.push_back(slopes_.size());
    }
  }

  void append_gradient(std::size_t step) {
    pending_.assign(1, {step, 1});
    while (!pending_.empty()) {
      const auto [next, weight] = pending_.back();
      pending_.pop_back();
      for (const auto& [operand, slope] : links_of(next)) {
        if (slope == 0) continue;
        if (uses_[operand] == kept) {
          merge_gradient(operand, weight * slope);
        } else {
          pending_.push_back({operand, weight * slope});
        }
      }
    }
    for (const SparseSlope& each : std::span(slopes_).subspan(starts_[step]))
      places_[each.index] = nowhere;
  }

  // Into the gradient that is being appended.
  void merge_gradient(std::size_t step, double weight) {
    for (std::size_t k = starts_[step]; k < starts_[step + 1]; ++k) {
      const auto [i, slope] = slopes_[k];
      if (places_[i] == nowhere) {
        places_[i] = slopes_.size();
        slopes_.push_back({i, 0});
      }
      slopes_[places_[i]].value += weight * slope;
    }
  }

  std::size_t size_ = 0;
  std::vector<Step> steps_;
  std::vector<SparseSlope> links_;  // in earlier steps
  std::vector<Bend> bends_;
  std::vector<std::size_t> results_;

  std::vector<double> adjoints_, row_;
  std::vector<std::uint8_t> uses_;
  std::vector<SparseSlope> slopes_, pending_;  // the kept gradients; steps on the way to one
  std::vector<std::size_t> starts_, places_;   // in slopes_: of each step, and of each variable
};

}  // namespace nestim::detail
