// The derivatives of a criterion that gives only values, by central differences of fourth order.
//
// Nothing is known of the variables' units, so each step is sought: long enough for the criterion
// to bend by far more than its noise, and short enough for it to stay nearly quadratic. The noise
// is measured, as in Moré and Wild (2011), "Estimating computational noise".
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <nestim/sdk/arrow.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim::detail {

class Differences {
 public:
  // The criterion is a sum of about so many terms, in units of log-likelihood.
  void bind(std::span<const nestim_coefficient> coefficients, double terms) {
    terms_ = std::max(terms, 1.0);
    noise_ = 0;
    point_.resize(coefficients.size());
    moved_.resize(coefficients.size());
    curvatures_.resize(coefficients.size());
    steps_.assign(coefficients.size(), 0);
    free_.clear();
    for (std::size_t k = 0; k < coefficients.size(); ++k)
      if ((coefficients[k].flags & NESTIM_FIXED) == 0) free_.push_back(k);
  }

  // Adds function(theta), and the derivatives that are wanted. False where they are not finite.
  bool add(const auto& function, const double* theta, nestim_evaluation& total) {
    value_ = function(theta);
    if (!std::isfinite(value_)) return false;
    total.value += value_;
    if (total.wanted != 0) {
      std::copy_n(theta, point_.size(), point_.begin());
      if (!add_derivatives(function, total)) return false;
    }
    constexpr double deviations = 4;
    total.rounding += deviations * noise();
    return true;
  }

 private:
  // The odd and even parts of the criterion along one variable, at one step and at two.
  struct Line {
    double step;
    std::array<double, 2> odd, even;

    double slope() const { return (8 * odd[0] - odd[1]) / (6 * step); }
    double curvature() const { return (16 * even[0] - even[1]) / (12 * step * step); }
    // The third and fourth differences, alone and as a share of the first and second.
    double excess() const {
      return std::abs(odd[1] - 2 * odd[0]) + std::abs(even[1] - 4 * even[0]);
    }
    double roughness() const { return excess() / (std::abs(odd[0]) + std::abs(even[0])); }
  };

  double noise() const { return std::max(noise_, epsilon * (std::abs(value_) + terms_)); }

  bool is_rough(const Line& line) const {
    constexpr double clear_of_noise = 100;
    return line.excess() > clear_of_noise * noise();
  }
  // Where the slope jumps, the fourth difference is about as large as the second.
  bool is_kink(const Line& line) const {
    return is_rough(line) && std::abs(line.even[1] - 4 * line.even[0]) > std::abs(line.even[0]) / 2;
  }

  bool add_derivatives(const auto& function, nestim_evaluation& total) {
    // The first steps serve only to measure the noise, on which the next depend.
    if (std::ranges::count(steps_, 0.0) == std::ssize(steps_))
      for (const std::size_t k : free_) find_line(function, k);
    measure_noise(function);

    bool is_smooth = true;
    for (const std::size_t k : free_) {
      const std::optional<Line> line = find_line(function, k);
      if (!line) return false;
      total.gradient[k] += line->slope();
      curvatures_[k] = line->curvature();
      is_smooth = is_smooth && !is_kink(*line);
    }
    // The bend of a kink would pass for curvature, and so certify a point that is no minimum.
    return (total.wanted & NESTIM_HESSIAN) == 0 || !is_smooth || add_hessian(function, total);
  }

  bool add_hessian(const auto& function, nestim_evaluation& total) {
    const HessianView hessian(total, point_.size());
    for (const std::size_t i : free_) {
      hessian.add(i, i, curvatures_[i]);
      for (const std::size_t j : free_) {
        if (j == i) break;
        const double term = cross_derivative(function, i, j);
        if (!std::isfinite(term)) return false;
        hessian.add(i, j, term);
      }
    }
    return true;
  }

  // The change of the criterion when variable i moves by `a`, and j by `b`.
  double rise(const auto& function, std::size_t i, double a, std::size_t j = 0, double b = 0) {
    const double from_i = point_[i];
    const double from_j = point_[j];
    point_[i] += a;
    point_[j] += b;
    const double value = function(point_.data());
    point_[i] = from_i;
    point_[j] = from_j;
    return value - value_;
  }

  // Its step is one that the variable can take without rounding.
  std::optional<Line> line_along(const auto& function, std::size_t k, double step) {
    const double size = std::abs(point_[k]);
    Line line{(size + std::max(step, 4 * epsilon * size)) - size};
    for (const std::size_t n : {1, 0}) {
      const double up = rise(function, k, static_cast<double>(n + 1) * line.step);
      const double down = rise(function, k, -static_cast<double>(n + 1) * line.step);
      if (!std::isfinite(up + down)) return {};
      line.odd[n] = (up - down) / 2;
      line.even[n] = up + down;
    }
    return line;
  }

  // Starts from the step that last served. Empty if the criterion is not finite to either side.
  std::optional<Line> find_line(const auto& function, std::size_t k) {
    constexpr int most_rounds = 20;
    constexpr double first_share = 1e-3;
    constexpr double usual_roughness = 2e-3;
    constexpr double leeway = 3;
    constexpr double most_growth = 1000;

    // The bend at which the errors of rounding and of truncation are about equal.
    const double usual_bend = terms_ * std::cbrt(noise() / terms_);

    const double first = first_share * (point_[k] != 0 ? std::abs(point_[k]) : 1);
    double step = steps_[k] > 0 ? steps_[k] : first;
    double too_long = infinity;
    std::optional<Line> best;
    bool was_rough = false;
    for (int round = 0; round < most_rounds; ++round) {
      const std::optional<Line> line = line_along(function, k, step);
      if (!line) {
        too_long = step;
        step = best ? std::sqrt(best->step * step) : std::min(step / 10, first);
        continue;
      }
      // A shorter step does not make a kink any smoother.
      if (was_rough && line->roughness() > best->roughness() / 2) break;
      best = line;
      const double bend = std::max(std::abs(line->even[0]), line->odd[0] * line->odd[0] / terms_);
      const double by_bend = std::min(std::sqrt(usual_bend / bend), most_growth);
      const double by_roughness =
          is_rough(*line) ? std::sqrt(usual_roughness / line->roughness()) : infinity;
      const double factor = std::min({by_bend, by_roughness, too_long / (2 * step)});
      if (factor > 1 / leeway && factor < leeway) break;
      was_rough = by_roughness < 1 && by_bend > 1 / leeway;
      if (factor < 1) too_long = step;
      step *= std::max(factor, 1 / most_growth);
    }
    // The step of a variable that has no effect would grow without end.
    if (best) steps_[k] = best->odd[0] == 0 && best->even[0] == 0 ? first : best->step;
    return best;
  }

  // A corner may lie where the criterion is not finite, though both axes do not.
  double cross_derivative(const auto& function, std::size_t i, std::size_t j) {
    const auto over = [&](double share) {
      const double a = share * steps_[i];
      const double b = share * steps_[j];
      return (rise(function, i, a, j, b) + rise(function, i, -a, j, -b) -
              rise(function, i, a, j, -b) - rise(function, i, -a, j, b)) /
             (4 * a * b);
    };
    const double near = over(1);
    const double far = over(2);
    return std::isfinite(far) ? (4 * near - far) / 3 : near;
  }

  // Over strides so short that third differences hold nothing else.
  void measure_noise(const auto& function) {
    constexpr double stride = 7.3e-4;       // of a step; no power of 2, so that rounding varies
    constexpr double variance_factor = 20;  // of a third difference
    constexpr std::size_t order = 3;
    std::array<double, 7> values{value_};
    moved_ = point_;
    for (std::size_t n = 1; n < values.size(); ++n) {
      for (const std::size_t k : free_)
        moved_[k] = point_[k] + static_cast<double>(n) * stride * steps_[k];
      values[n] = function(moved_.data());
    }
    double sum = 0;
    for (std::size_t n = order; n < values.size(); ++n)
      sum += std::pow(values[n] - values[n - 3] - 3 * (values[n - 1] - values[n - 2]), 2);
    if (std::isfinite(sum)) noise_ = std::sqrt(sum / (variance_factor * (values.size() - order)));
  }

  std::vector<std::size_t> free_;
  std::vector<double> point_, moved_, curvatures_;
  std::vector<double> steps_;  // a step of 0 has not been found yet
  double terms_ = 1, value_ = 0, noise_ = 0;
};

}  // namespace nestim::detail
