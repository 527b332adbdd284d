// The derivatives of an objective that gives only a value, or residuals, in any units.
//
// A criterion's steps follow from its units of log-likelihood, and from the last that served. An
// objective has no such unit, and is never bound afresh. So its steps follow from its noise, and
// are sought anew at each point: the result must not depend on what a thread evaluated before.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <nestim/sdk/numerical/extension.hpp>
#include <nestim/sdk/numerical/noise.hpp>
#include <nestim/sdk/numerical/stencil.hpp>
#include <nestim/sdk/sparse_slopes.hpp>

namespace nestim::detail {

class BlackBox {
 public:
  // The function has one output, or else its value is the sum of their squares. The variables must
  // outlive this.
  BlackBox(Extension::Function function, bool is_squares,
           std::span<const nestim_variable> variables)
      : size_(variables.size()),
        is_squares_(is_squares),
        variables_(variables),
        function_(std::move(function), size_),
        axes_(size_),
        steps_(size_),
        moved_(size_),
        direction_(size_),
        other_direction_(size_),
        row_(size_ + 1) {}

  // False where the value is not finite. A slope that cannot be found is NaN.
  bool add(const double* x, nestim_evaluation& total) {
    constexpr double deviations = 4;
    x_ = {x, size_};
    function_.start_at(x_, centre_);
    value_ = value_of(centre_);
    if (!std::isfinite(value_)) return false;
    total.value += value_;
    if (total.wanted == 0) {
      total.rounding += epsilon * std::abs(value_);
      return true;
    }
    set_box();
    find_axes();
    total.rounding += deviations * noise_;
    for (std::size_t k = 0; k < size_; ++k)
      for (std::size_t i = 0; i < centre_.size(); ++i)
        total.gradient[k] += weight(i) * axes_[k].slopes[i];
    if (total.wanted & NESTIM_HESSIAN) add_curvature({total.hessian, size_});
    if (is_squares_ && (total.wanted & (NESTIM_HESSIAN | NESTIM_ROOT))) add_squares(total);
    return true;
  }

 private:
  // What a chord along one variable shows.
  struct Axis {
    Chord chord{};               // of the value
    std::vector<double> slopes;  // of each output
    double curvature = 0;        // the outputs', each times its weight
    bool is_smooth = false;
  };

  double value_of(const std::vector<double>& outputs) const {
    if (outputs.empty()) return not_a_number;
    return is_squares_ ? dot(outputs.data(), outputs.data(), outputs.size()) : outputs[0];
  }
  // The slope of the value in an output.
  double weight(std::size_t output) const { return is_squares_ ? 2 * centre_[output] : 1; }
  bool is_clear(double change) const {
    constexpr double clear_of_noise = 100;
    return std::abs(change) > clear_of_noise * noise_;
  }

  // A variable that passes through zero keeps a share of the size of its start.
  double size_of(std::size_t k) const {
    constexpr double least_share = 0.01;
    const double start = std::abs(variables_[k].start);
    return std::max(std::abs(x_[k]), least_share * (start > 0 ? start : 1));
  }
  // Two such steps beyond one bound are reflected to a point within the other.
  double longest_step(std::size_t k) const {
    constexpr double share = 0.1;
    const double width = function_.upper[k] - function_.lower[k];
    return std::min(share * std::max(size_of(k), 1.0), width / (2 * Extension::depth + 1));
  }

  // A point beyond a bound shows that the plan has moved it.
  void set_box() {
    for (std::size_t k = 0; k < size_; ++k) {
      function_.lower[k] = x_[k] >= variables_[k].lower ? variables_[k].lower : -infinity;
      function_.upper[k] = x_[k] <= variables_[k].upper ? variables_[k].upper : +infinity;
    }
  }

  void find_axes() {
    // Of a variable's size: most functions are quadratic over it, and bend well above their noise.
    constexpr double first_share = 3e-4;
    constexpr double misled = 100;
    for (std::size_t k = 0; k < size_; ++k)
      steps_[k] = std::min(first_share * size_of(k), longest_step(k));
    noise_ = measured_noise();
    bool has_shortened = false;
    for (std::size_t k = 0; k < size_; ++k) {
      find_axis(k);
      if (!axes_[k].is_smooth || axes_[k].chord.step > steps_[k] / 2) continue;
      steps_[k] = axes_[k].chord.step;
      has_shortened = true;
    }
    // Features far narrower than a variable's size pass for noise, until the steps suit them.
    if (const double finer = has_shortened ? measured_noise() : noise_; misled * finer < noise_) {
      noise_ = finer;
      for (std::size_t k = 0; k < size_; ++k) find_axis(k);
    }
  }

  // Towards the farther bounds, or back if there is no value that way. A function that is rounded
  // coarsely shows no change at all until the moves are longer.
  double measured_noise() {
    const auto over = [&](double share) {
      return noise_of([&](double moves) {
        for (std::size_t k = 0; k < size_; ++k) {
          const bool has_room_above = !(function_.upper[k] - x_[k] < x_[k] - function_.lower[k]);
          moved_[k] = x_[k] + moves * share * (has_room_above ? steps_[k] : -steps_[k]);
        }
        function_.at(moved_.data(), up_);
        return value_of(up_) - value_;
      });
    };
    double found = 0;
    for (const double share : {2e-5, 2e-3, 0.2}) {  // of the steps
      found = over(share);
      if (!std::isfinite(found)) found = over(-share);
      if (found != 0) break;
    }
    return std::max(epsilon * std::abs(value_), std::isfinite(found) ? found : 0);
  }

  bool has_value_at(std::size_t k, double move, std::vector<double>& outputs) {
    std::ranges::copy(x_, moved_.begin());
    moved_[k] += move;
    function_.at(moved_.data(), outputs);
    return std::isfinite(value_of(outputs));
  }

  // Each difference of a smooth function is a small share of the one before. A narrow feature on a
  // steep parabola may pass with its third difference, but then not with its fourth.
  bool is_nearly_quadratic(const Chord& chord) const {
    constexpr double share = 3e-3;
    const double size = std::abs(chord.odd[0]) + std::abs(chord.even[0]);
    const auto is_small = [&](double difference, double most) {
      return !is_clear(difference) || std::abs(difference) < most * size;
    };
    return is_small(chord.odd[1] - 2 * chord.odd[0], share) &&
           is_small(chord.even[1] - 4 * chord.even[0], share * share);
  }

  // False if the function has no value somewhere on it.
  bool take_chord(std::size_t k, double step, Axis& axis) {
    // A step that the variable can take without rounding.
    const double size = std::abs(x_[k]);
    step = (size + std::max(step, 4 * epsilon * size)) - size;
    axis.chord.step = step;
    chords_.assign(centre_.size(), {step});
    for (const std::size_t n : {1, 0}) {
      const double move = static_cast<double>(n + 1) * step;
      if (!has_value_at(k, move, up_) || !has_value_at(k, -move, down_)) return false;
      const auto set = [n](Chord& chord, double up, double middle, double down) {
        chord.odd[n] = (up - down) / 2;
        chord.even[n] = (up - middle) + (down - middle);
      };
      set(axis.chord, value_of(up_), value_, value_of(down_));
      for (std::size_t i = 0; i < centre_.size(); ++i)
        set(chords_[i], up_[i], centre_[i], down_[i]);
    }
    // A line has a curvature of noise, which might pass for that of a strict minimum.
    const bool is_bent = is_clear(axis.chord.even[0]);
    axis.curvature = 0;
    axis.slopes.clear();
    for (std::size_t i = 0; i < centre_.size(); ++i) {
      axis.slopes.push_back(chords_[i].slope());
      if (is_bent) axis.curvature += weight(i) * chords_[i].curvature();
    }
    axis.is_smooth = is_nearly_quadratic(axis.chord);
    return true;
  }

  // A plan's own bounds are not known here. Where the values end on one side, so does the box.
  bool close_box(std::size_t k, double step) {
    const bool has_above = has_value_at(k, 2 * step, up_);
    if (has_above == has_value_at(k, -2 * step, down_)) return false;
    (has_above ? function_.lower : function_.upper)[k] = x_[k];
    return true;
  }

  // Seeks a step over which the value is nearly quadratic, and bends by far more than its noise.
  void find_axis(std::size_t k) {
    constexpr int most_rounds = 8;
    // In units of noise.
    constexpr double least_bend = 1e6;
    constexpr double usual_bend = 1e8;
    constexpr double shortening = 30;
    constexpr double most_lengthening = 1000;

    Axis& best = axes_[k];
    const bool can_move = longest_step(k) > 0;
    best.slopes.assign(centre_.size(), can_move ? not_a_number : 0);
    best.is_smooth = false;
    double step = steps_[k];
    double too_long = infinity;
    for (int round = 0; can_move && round < most_rounds; ++round) {
      const bool exists = take_chord(k, step, trial_) ||
                          (round == 0 && close_box(k, step) && take_chord(k, step, trial_));
      const bool is_smooth = exists && trial_.is_smooth;
      if (is_smooth || (exists && !best.is_smooth)) best = trial_;
      if (!is_smooth) too_long = step;
      if (!best.is_smooth) {
        step /= shortening;
        continue;
      }
      const double bend = std::abs(best.chord.even[0]);
      const double last = best.chord.step;
      step = std::min({last * std::min(most_lengthening, std::sqrt(usual_bend * noise_ / bend)),
                       std::sqrt(last * too_long), longest_step(k)});
      if (bend > least_bend * noise_ || step < 2 * last) break;
    }
    // Beside a kink the step has shrunk until noise hides it.
    if (too_long < infinity && !is_clear(best.chord.even[0])) best.is_smooth = false;
  }

  // All but that which comes of the slopes of residuals. A kink gives none, since its bend would
  // certify a point that is no minimum.
  void add_curvature(MatrixView hessian) {
    const auto weighted = [&](const double* at) {
      function_.at(at, up_);
      double sum = 0;
      for (std::size_t i = 0; i < up_.size(); ++i) sum += weight(i) * (up_[i] - centre_[i]);
      return sum;
    };
    const Stencil<decltype(weighted)> stencil{.function = weighted, .point = x_, .moved = moved_};
    for (std::size_t i = 0; i < size_; ++i) {
      if (!axes_[i].is_smooth) continue;
      hessian(i, i) += axes_[i].curvature;
      for (std::size_t j = 0; j < i; ++j) {
        if (!axes_[j].is_smooth) continue;
        std::ranges::fill(direction_, 0);
        std::ranges::fill(other_direction_, 0);
        direction_[i] = other_direction_[j] = 1;
        const double cross = stencil.cross({direction_, i, axes_[i].chord.step},
                                           {other_direction_, j, axes_[j].chord.step});

        hessian(i, j) += cross;
        hessian(j, i) += cross;
      }
    }
  }

  void add_squares(nestim_evaluation& total) {
    for (std::size_t i = 0; i < centre_.size(); ++i) {
      slopes_.clear();
      for (std::size_t k = 0; k < size_; ++k)
        if (axes_[k].slopes[i] != 0) slopes_.push_back({k, axes_[k].slopes[i]});
      add_gauss_newton(centre_[i], slopes_, row_, total);
    }
  }

  std::size_t size_;
  bool is_squares_;
  std::span<const nestim_variable> variables_;
  Extension function_;

  std::span<const double> x_;
  double value_ = 0, noise_ = 0;
  std::vector<double> centre_, up_, down_;  // outputs
  std::vector<Chord> chords_;               // of each output
  std::vector<Axis> axes_;
  Axis trial_;
  std::vector<double> steps_;  // from which each axis is sought
  std::vector<double> moved_, direction_, other_direction_, row_;
  std::vector<SparseSlope> slopes_;
};

}  // namespace nestim::detail
