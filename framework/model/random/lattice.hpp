// The trapezoid rule for one group, whose density may have any number of modes of any shape. The
// points of a lattice are visited outwards from the modes, as far as they carry any weight.
//
// The rule's error is the integrand's Fourier transform at the lattice's frequency, so it falls
// exponentially with the step (Trefethen and Weideman, 2014). The same rule on the integrand's
// first two derivatives, whose integrals are 0, gives the two parts of that transform. The step is
// halved along each axis where they are not negligible.
#pragma once

#include <array>
#include <unordered_set>

#include <nestim/model/random/mode_survey.hpp>

namespace nestim {

class Lattice {
 public:
  static constexpr std::size_t most_axes = 3;

  // The modes must stay valid.
  void lay(const std::vector<GroupMode>& modes);
  // The value by which weights are divided, as a logarithm.
  double peak() const { return peak_; }
  // False once all points have been visited.
  bool next(std::vector<double>& z);
  // Takes the density at that point, with two derivatives. Gives its weight, or 0.
  double take(const JointDensity& group);
  // After the last point: begins again with other steps, unless these are the best to be had.
  bool revise();

  // With the factor of a standard normal density, which JointDensity leaves out.
  double cell_volume() const;
  // Of the integral, as a share of it.
  double error() const;
  // Of the curvature, in the steps that were first laid, which are about an sd.
  double defect() const;

 private:
  using Cell = std::array<int, most_axes>;

  void begin();
  void reach(const Cell& cell);
  void stretch(std::size_t axis, double factor);
  double error_along(std::size_t axis) const;
  std::size_t most_points() const;

  const std::vector<GroupMode>* modes_ = nullptr;
  std::size_t axes_ = 0;
  double peak_ = 0;
  std::vector<double> steps_;  // an upper triangle by rows, with a column for each axis
  std::array<double, most_axes> stretches_{};
  bool was_coarsened_ = false;

  std::vector<Cell> cells_;  // in the order of their visits
  std::unordered_set<std::uint64_t> known_;
  std::size_t visited_ = 0;
  double mass_ = 0;
  std::array<double, most_axes> slopes_{}, bends_{};  // of the integrand, summed, in steps
};

}  // namespace nestim
