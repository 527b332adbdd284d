// The distribution's parameters for each row, and the chain rule that carries derivatives in them
// back to the coefficients. Covariates, parameters per level and regression are all this.
//
//   set(theta, cell);  each_block(..., accumulate(columns, ...));  add_to(total, ...);
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include <nestim/model/observations.hpp>
#include <nestim/model/problem/curve_instance.hpp>

namespace nestim {

// The order of derivatives that an evaluation needs.
inline unsigned order_of(const nestim_evaluation& evaluation) {
  if (evaluation.wanted & NESTIM_HESSIAN) return 2;
  return evaluation.wanted ? 1 : 0;
}

class RowArguments {
 public:
  RowArguments(const Problem& problem, const Layout& layout, const Observations& observations);

  // After the observations have changed.
  void bind();

  // Starts new totals for one cell. False if a curve cannot take these values.
  bool set(const double* theta, std::size_t cell);
  // Loads each block of a segment, and calls body(its first row in the segment, its count). False
  // as soon as that is, or a curve leaves its argument's domain.
  template <class Body>
  bool each_block(const Segment& segment, unsigned order, Body body) {
    for (std::size_t first = 0; first < segment.count; first += block_rows) {
      const std::size_t count = std::min(block_rows, segment.count - first);
      if (!load(segment.first + first, count, order) || !body(first, count)) return false;
    }
    return true;
  }

  // The loaded rows' parameters, for the distribution.
  nestim_block block(const double* x, std::size_t count, const double* weights = nullptr) const {
    return {count, x, weights, values_.data(), varying_};
  }
  double value(std::size_t argument, std::size_t row) const {
    return values_[argument][curves_[argument] ? row : 0];
  }
  // The loaded columns of an argument that is a curve.
  const double* const* curve_columns(std::size_t argument) const { return loaded_[argument]; }
  const CurveInstance& curve(std::size_t argument) const { return *curves_[argument]; }

  // Adds a function of the loaded rows, given as columns of derivatives in the arguments.
  void accumulate(const double* columns, std::size_t count, unsigned order);
  // The totals so far, as one row of columns. Without curves their variables are the arguments.
  double* totals() { return totals_.data(); }
  // Adds `factor` times the totals to an evaluation over all coefficients.
  void add_to(nestim_evaluation& total, double factor) const;

 private:
  // One way in which a parameter enters: as an argument, or as a variable of an argument's curve.
  struct Slot {
    std::size_t argument, parameter, variable;
  };

  bool load(std::size_t first, std::size_t count, unsigned order);
  const double* slope_of(const Slot& slot) const {
    return curves_[slot.argument] ? loaded_[slot.argument][1 + slot.variable] : nullptr;
  }
  bool is_inert(const Slot& slot) const { return curves_[slot.argument] && !slope_of(slot); }

  const Problem& problem_;
  const Layout& layout_;
  const Observations& observations_;
  std::vector<Slot> slots_;
  std::vector<std::optional<CurveInstance>> curves_;
  std::uint32_t varying_ = 0;

  const std::size_t* coefficients_ = nullptr;  // of the current cell
  std::array<const double*, NESTIM_MAX_PARAMETERS> values_{};
  std::array<const double* const*, NESTIM_MAX_PARAMETERS> loaded_{};
  std::vector<double> curve_parameters_, totals_;
};

}  // namespace nestim
