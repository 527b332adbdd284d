// Central differences of fourth order about one point, of a criterion whose units are not known.
//
// Each step is sought: long enough for the criterion to bend by far more than its noise, and short
// enough for it to stay nearly quadratic.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>

#include <nestim/sdk/numerical/noise.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim::detail {

// A direction in which the variable `lead` moves by 1, and a step along it.
struct Stride {
  std::span<const double> direction;
  std::size_t lead;
  double step;
};

// The odd and even parts of the criterion along a direction, at one step and at two.
struct Chord {
  double step;
  std::array<double, 2> odd, even;

  double slope() const { return (8 * odd[0] - odd[1]) / (6 * step); }
  double curvature() const { return (16 * even[0] - even[1]) / (12 * step * step); }
  // The third and fourth differences, alone and as a share of the first and second.
  double excess() const { return std::abs(odd[1] - 2 * odd[0]) + std::abs(even[1] - 4 * even[0]); }
  double roughness() const { return excess() / (std::abs(odd[0]) + std::abs(even[0])); }
};

template <class Function>
struct Stencil {
  const Function& function;
  std::span<const double> point;
  double value, noise;
  double terms;             // it is a sum of about so many, in units of log-likelihood
  std::span<double> moved;  // room for another point

  // The change of the criterion over so many steps of each stride.
  double rise(const Stride& a, double of_a, const Stride& b, double of_b) const {
    for (std::size_t k = 0; k < point.size(); ++k)
      moved[k] = point[k] + (of_a * a.step * a.direction[k] + of_b * b.step * b.direction[k]);
    return function(moved.data()) - value;
  }

  // Its step is one that the leading variable can take without rounding.
  std::optional<Chord> chord(Stride stride) const {
    const double size = std::abs(point[stride.lead]);
    stride.step = (size + std::max(stride.step, 4 * epsilon * size)) - size;
    Chord result{stride.step};
    for (const std::size_t n : {1, 0}) {
      const double up = rise(stride, static_cast<double>(n + 1), stride, 0);
      const double down = rise(stride, -static_cast<double>(n + 1), stride, 0);
      if (!std::isfinite(up + down)) return {};
      result.odd[n] = (up - down) / 2;
      result.even[n] = up + down;
    }
    return result;
  }

  // At which the errors of rounding and of truncation are about equal.
  double usual_bend() const { return terms * std::cbrt(noise / terms); }
  bool is_clear(double change) const {
    constexpr double clear_of_noise = 100;
    return std::abs(change) > clear_of_noise * noise;
  }
  bool is_rough(const Chord& chord) const { return is_clear(chord.excess()); }
  // Beside a kink the step shrinks until noise hides the excess, and then the bend is no evidence.
  double curvature_of(const Chord& chord) const {
    return is_clear(chord.even[0]) ? chord.curvature() : 0;
  }
  // Wherever on the chord one kink lies, it leaves an excess as large as its bend.
  bool is_kink(const Chord& chord) const {
    constexpr double smooth_share = 0.25;  // less than 1, since several kinks partly cancel
    return is_rough(chord) && chord.excess() > smooth_share * std::abs(chord.even[0]);
  }

  // With the step that suits, sought from that of the stride. Empty if the criterion is not finite
  // to either side.
  std::optional<Chord> best_chord(Stride stride, double too_long = infinity) const {
    constexpr int most_rounds = 20;
    constexpr double usual_roughness = 2e-3;
    constexpr double leeway = 3;
    constexpr double most_change = 1000;

    double& step = stride.step;
    std::optional<Chord> best;
    bool was_rough = false;
    for (int round = 0; round < most_rounds; ++round) {
      const std::optional<Chord> next = chord(stride);
      if (!next) {
        too_long = step;
        step = best && best->step < step ? std::sqrt(best->step * step) : step / (10 << round);
        continue;
      }
      // A shorter step does not make a kink any smoother.
      if (was_rough && next->roughness() > best->roughness() / 2) break;
      best = next;
      const double bend = std::max(std::abs(next->even[0]), next->odd[0] * next->odd[0] / terms);
      const double by_bend = std::min(std::sqrt(usual_bend() / bend), most_change);
      const double by_roughness =
          is_rough(*next) ? std::sqrt(usual_roughness / next->roughness()) : infinity;
      const double factor = std::min({by_bend, by_roughness, too_long / (2 * step)});
      if (factor > 1 / leeway && factor < leeway) break;
      was_rough = by_roughness < 1 && by_bend > 1 / leeway;
      if (factor < 1) too_long = step;
      step *= std::max(factor, 1 / most_change);
    }
    return best;
  }

  // The second derivative along two directions. A corner may lie where the criterion is not finite,
  // though neither side does.
  double cross(const Stride& a, const Stride& b) const {
    const auto over = [&](double n) {
      return (rise(a, n, b, n) + rise(a, -n, b, -n) - rise(a, n, b, -n) - rise(a, -n, b, n)) /
             (4 * n * n * a.step * b.step);
    };
    const double near = over(1);
    const double far = over(2);
    return std::isfinite(far) ? (4 * near - far) / 3 : near;
  }

  double noise_along(const Stride& stride) const {
    constexpr double share = 5e-4;  // of a step
    return noise_of([&](double moves) { return rise(stride, moves * share, stride, 0); });
  }
};

}  // namespace nestim::detail
