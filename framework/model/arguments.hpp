// The distribution's parameters for each row, and the chain rule that carries derivatives in them
// back to the coefficients. Covariates, parameters per level and regression are all this, whether
// rows are fitted, drawn or predicted.
//
//   bind(design);  set(theta, cell);  each_block(..., accumulate(columns, ...));  add_to(total,
//   ...);
#pragma once

#include <nestim/model/problem/curve_instance.hpp>

namespace nestim {

// The order of derivatives that an evaluation needs.
inline unsigned order_of(const nestim_evaluation& evaluation) {
  if (evaluation.wanted & NESTIM_HESSIAN) return 2;
  return evaluation.wanted ? 1 : 0;
}

// All that is given of some rows, apart from their response.
struct Design {
  std::size_t rows = 0;
  const double* const* predictors = nullptr;  // as in Columns
  const double* sigma = nullptr;              // where it is known
  const double* origins = nullptr;            // of the coefficients; null for zeros
  const double* const* inputs = nullptr;      // as in Columns
};

class RowArguments {
 public:
  // Of the problem's first `count` arguments.
  RowArguments(const Problem& problem, std::size_t count);

  // What the design points to must stay valid.
  void bind(const Design& design);
  // Starts new totals for a cell, given as the coefficient of each parameter. False if a curve
  // cannot take these values.
  bool set(const double* theta, const std::vector<std::size_t>& cell);
  // Takes at most block_rows rows of that cell. False if a curve cannot be evaluated.
  bool load(std::size_t first, std::size_t count, unsigned order);
  // Takes any number of rows from `first`, where no argument is a curve.
  void seek(std::size_t first) {
    for (std::size_t k = 0; k < data_.size(); ++k)
      data_[k] = design_.inputs[problem_.inputs[k]] + first;
  }
  // Until other rows are taken, they may end in any choice.
  void leave_choice_open();
  // Loads each block of some rows, and calls body(its offset in them, its count). False as soon as
  // that is, or a curve cannot be evaluated.
  template <class Body>
  bool each_block(std::size_t first, std::size_t rows, unsigned order, Body body) {
    for (std::size_t offset = 0; offset < rows; offset += block_rows) {
      const std::size_t count = std::min(block_rows, rows - offset);
      if (!load(first + offset, count, order) || !body(offset, count)) return false;
    }
    return true;
  }

  // The loaded rows' parameters, for the distribution.
  nestim_block block(const double* x, std::size_t count, const double* weights = nullptr) const {
    return {.rows = count,
            .x = x,
            .weights = weights,
            .parameters = values_.data(),
            .varying = varying_,
            .data = data_.data()};
  }
  double value(std::size_t argument, std::size_t row) const {
    return values_[argument][(varying_ >> argument & 1U) != 0 ? row : 0];
  }
  // The loaded columns of an argument's curve, which with a link is its linear predictor.
  const double* const* curve_columns(std::size_t argument) const { return loaded_[argument]; }
  const CurveInstance& curve(std::size_t argument) const { return *curves_[argument]; }

  // Adds a function of the loaded rows, given as columns of derivatives in the arguments, which
  // it may overwrite.
  void accumulate(double* columns, std::size_t count, unsigned order);
  // The totals so far, as one row of columns. Without curves their variables are the arguments.
  double* totals() { return totals_.data(); }
  void clear_totals() { std::ranges::fill(totals_, 0); }
  // Adds `factor` times the totals to an evaluation over `size` coefficients.
  void add_to(nestim_evaluation& total, std::size_t size, double factor) const;

 private:
  // One way in which a parameter enters: as an argument, or as a variable of an argument's curve.
  struct Slot {
    std::size_t argument, parameter, variable;
  };

  // The inverse of an argument's link, at the loaded rows.
  struct Unlinked {
    std::vector<double> columns, finite_slopes;
    std::vector<const double*> curve_columns;
  };

  void unlink(std::size_t k, std::size_t count, unsigned order);
  const double* slope_of(const Slot& slot) const {
    return curves_[slot.argument] ? loaded_[slot.argument][1 + slot.variable] : nullptr;
  }
  bool is_inert(const Slot& slot) const { return curves_[slot.argument] && !slope_of(slot); }

  const Problem& problem_;
  Design design_;
  std::vector<Slot> slots_;
  std::vector<std::optional<CurveInstance>> curves_;
  std::uint32_t varying_ = 0;

  const std::size_t* coefficients_ = nullptr;  // of the current cell
  std::vector<const double*> values_, data_;
  std::vector<const double* const*> loaded_;
  std::vector<Unlinked> unlinked_;
  std::vector<double> curve_parameters_, totals_;
};

}  // namespace nestim
