// The gradient, Hessian and rounding error of a criterion that gives only values.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <nestim/sdk/dense.hpp>
#include <nestim/sdk/numerical/stencil.hpp>

namespace nestim::detail {

class Differences {
 public:
  // The criterion is a sum of about so many terms, in units of log-likelihood.
  void bind(std::span<const nestim_coefficient> coefficients, double terms) {
    size_ = coefficients.size();
    terms_ = std::max(terms, 1.0);
    noise_ = 0;
    for (auto* each : {&moved_, &steps_, &reaches_, &pivots_, &crosses_}) each->assign(size_, 0);
    for (auto* each : {&directions_, &hessian_, &factor_}) each->assign(size_ * size_, 0);
    free_.clear();
    for (std::size_t k = 0; k < size_; ++k)
      if ((coefficients[k].flags & NESTIM_FIXED) == 0) free_.push_back(k);
  }

  // Adds function(theta), and the derivatives that are wanted. False where they are not finite.
  template <class Function>
  bool add(const Function& function, const double* theta, nestim_evaluation& total) {
    constexpr double deviations = 4;
    const double value = function(theta);
    if (!std::isfinite(value)) return false;
    const double least_noise = epsilon * (std::abs(value) + terms_);
    Stencil<Function> stencil{function, {theta, size_}, value, std::max(noise_, least_noise),
                              terms_,   moved_};
    if (total.wanted != 0) {
      measure_noise(stencil);
      stencil.noise = std::max(noise_, least_noise);
      if (!add_derivatives(stencil, total)) return false;
    }
    total.value += value;
    total.rounding += deviations * stencil.noise;
    return true;
  }

 private:
  std::span<double> direction(std::size_t k) { return {&directions_[k * size_], size_}; }
  Stride stride(std::size_t k) { return {direction(k), k, reaches_[k]}; }
  std::span<const std::size_t> free_before(std::size_t k) const {
    return {free_.begin(), std::ranges::find(free_, k)};
  }

  // Starts from the step that last served.
  std::optional<Chord> along_axis(const auto& stencil, std::size_t k) {
    constexpr double first_share = 1e-3;
    const double first = first_share * (stencil.point[k] != 0 ? std::abs(stencil.point[k]) : 1);
    std::ranges::fill(direction(k), 0);
    direction(k)[k] = 1;
    reaches_[k] = steps_[k] > 0 ? steps_[k] : first;
    const std::optional<Chord> chord = stencil.best_chord(stride(k));
    // The step of a variable that has no effect would grow without end.
    if (chord)
      reaches_[k] = steps_[k] = chord->odd[0] == 0 && chord->even[0] == 0 ? first : chord->step;
    return chord;
  }

  // The first steps serve only this, since those that count depend on the noise.
  void measure_noise(const auto& stencil) {
    for (const std::size_t k : free_)
      if (steps_[k] == 0) along_axis(stencil, k);
    if (const double found = stencil.noise_along({steps_, 0, 1}); std::isfinite(found))
      noise_ = found;
  }

  bool add_derivatives(const auto& stencil, nestim_evaluation& total) {
    const MatrixView hessian{hessian_.data(), size_};
    bool is_smooth = true;
    for (const std::size_t k : free_) {
      const std::optional<Chord> chord = along_axis(stencil, k);
      if (!chord) return false;
      total.gradient[k] += chord->slope();
      hessian(k, k) = stencil.curvature_of(*chord);
      is_smooth = is_smooth && !stencil.is_kink(*chord);
    }
    // The bend of a kink would pass for curvature, and so certify a point that is no minimum.
    if ((total.wanted & NESTIM_HESSIAN) == 0 || !is_smooth) return true;

    for (const std::size_t i : free_)
      for (const std::size_t j : free_before(i))
        hessian(i, j) = stencil.cross(stride(i), stride(j));
    for (const std::size_t i : free_) {
      if (!factor_row(stencil, i)) return true;
      if (!(pivots_[i] > 0)) break;
    }
    for (const std::size_t i : free_)
      for (const std::size_t j : free_)
        total.hessian[i * size_ + j] += hessian(std::max(i, j), std::min(i, j));
    return std::ranges::all_of(hessian_, [](double entry) { return std::isfinite(entry); });
  }

  // Takes row i of the Hessian's factors L D L'. Where variables are collinear a pivot is lost in
  // the errors of the entries. It is the curvature along their ridge, and so is measured there.
  // False if that ridge has a kink.
  bool factor_row(const auto& stencil, std::size_t i) {
    // Below this share of the terms that cancel in it, a pivot has fewer than five digits.
    const double weak_share = std::min(1e5 * stencil.noise / stencil.usual_bend(), 0.1);
    constexpr double most_stretch = 1e6;  // of the axis's step: no Hessian holds a weaker pivot
    const MatrixView hessian{hessian_.data(), size_};
    const MatrixView factor{factor_.data(), size_};
    // Entry (i, j) of the product, but for the term of column j.
    const auto product = [&](std::size_t j) {
      double sum = 0;
      for (const std::size_t k : free_before(j)) sum += factor(i, k) * factor(j, k) * pivots_[k];
      return sum;
    };
    // Makes direction i conjugate to direction j, given their second derivative.
    const auto eliminate = [&](std::size_t j, double cross) {
      const double multiple = cross / pivots_[j];
      factor(i, j) += multiple;
      pivots_[i] -= multiple * cross;
      for (const std::size_t k : free_) direction(i)[k] -= multiple * direction(j)[k];
    };

    std::fill_n(factor.row(i), size_, 0.0);
    pivots_[i] = hessian(i, i);
    for (const std::size_t j : free_before(i)) eliminate(j, hessian(i, j) - product(j));
    double measured = 0;
    for (const std::size_t k : free_) measured += direction(i)[k] * direction(i)[k] * hessian(k, k);
    for (int pass = 0; pass < 2 && std::abs(pivots_[i]) < weak_share * measured; ++pass) {
      const auto ridge = stencil.best_chord(stride(i), most_stretch * steps_[i]);
      if (!ridge) break;
      if (stencil.is_kink(*ridge)) return false;
      reaches_[i] = ridge->step;
      for (const std::size_t j : free_before(i)) crosses_[j] = stencil.cross(stride(i), stride(j));
      if (!std::isfinite(dot(crosses_.data(), crosses_.data(), i))) break;
      measured = pivots_[i] = ridge->curvature();
      for (const std::size_t j : free_before(i)) eliminate(j, crosses_[j]);
      for (const std::size_t j : free_before(i))
        hessian(i, j) = product(j) + factor(i, j) * pivots_[j];
      hessian(i, i) = product(i) + pivots_[i];
    }
    return true;
  }

  std::size_t size_ = 0;
  double terms_ = 1, noise_ = 0;
  std::vector<std::size_t> free_;
  std::vector<double> steps_;                 // along each axis; 0 until it is found
  std::vector<double> directions_, reaches_;  // each variable's, and the step along it
  std::vector<double> hessian_, factor_;      // their lower triangles
  std::vector<double> pivots_, crosses_, moved_;
};

}  // namespace nestim::detail
