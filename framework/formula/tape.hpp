// A formula of parameters alone, run with its derivatives at one point after another.
#pragma once

#include <array>
#include <span>
#include <vector>

#include <nestim/formula/formula.hpp>
#include <nestim/sdk/dense.hpp>

namespace nestim {

// It keeps its results, so a higher order at the same point costs only what that adds. A thread
// needs a copy of its own.
class Tape {
 public:
  // Its inputs are the formula's symbols. Throws an Error past the limits of a Program.
  explicit Tape(const Formula& formula);

  void set(std::size_t input, double value) {
    double& held = results_[input];
    if (held != value) done_ = 0;
    held = value;
  }
  // Up to an order of derivatives. False if the value is not finite.
  bool run(unsigned order);

  // Whether it is analytic wherever it has a value, and so has no pieces.
  bool is_analytic() const { return is_analytic_; }
  double value() const { return results_[value_]; }
  double slope(std::size_t input) const { return results_[slopes_[input]]; }
  // Adds a multiple of the second derivatives to a matrix in which the inputs have these places.
  void add_hessian(double factor, std::span<const std::size_t> places, MatrixView to) const {
    for (const auto& [row, column, result] : bends_) {
      to(places[row], places[column]) += factor * results_[result];
      if (row != column) to(places[column], places[row]) += factor * results_[result];
    }
  }
  // How far the value may be off, by its own rounding and by the last digit of each input.
  double rounding();

 private:
  struct Step {
    std::uint32_t code, left, right, result;
  };

  // A second derivative that is not always 0, with column <= row.
  struct Bend {
    std::uint32_t row, column, result;
  };

  std::vector<Step> steps_;
  std::array<std::size_t, 3> ends_{};  // of the steps that each order needs
  std::size_t done_ = 0;
  std::vector<double> results_, errors_;  // the inputs come first
  double rounding_ = -1;                  // negative until it is found
  std::uint32_t value_ = 0;
  bool is_analytic_ = true;
  std::vector<std::uint32_t> slopes_;
  std::vector<Bend> bends_;
};

}  // namespace nestim
