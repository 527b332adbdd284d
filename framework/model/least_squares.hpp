// The likelihood of a regression with normal errors, whose standard deviation is known or
// concentrated out. Rows are folded block by block into the root of a QR factorisation, so the
// Jacobian is never held whole and its condition is never squared.
#pragma once

#include <vector>

#include <nestim/model/likelihood.hpp>

namespace nestim {

class LeastSquares final : public Likelihood {
 public:
  LeastSquares(const Problem& problem, const Observations& observations);

  void bind() override;
  bool add(const double* theta, Segments segments, nestim_evaluation& total) override;
  void complete(Vector& theta) override;
  LeastSquares* least_squares() override { return this; }
  bool is_sum_of_squares() const override { return true; }

  // How it is best asked for derivatives: in blocks, where levels are many.
  const nestim_pattern& pattern() const { return pattern_; }

  // As nestim_model.add_loss and .residuals.
  bool add_loss(const double* theta, nestim_loss loss, void* context, nestim_evaluation& total);
  bool residuals(const double* theta, double* residuals, double* jacobian);

  // The weighted sum of squared residuals; NaN where there is none.
  double rss(const double* theta);
  // Whether the curve goes through every point, to ten digits.
  bool is_exact(const double* theta) override;
  // The variance of a residual, divided by its sigma, that goes with a sum of squares.
  double variance_for(double rss) const;

 private:
  bool sum_rows(const double* theta, Segments segments, unsigned order);
  bool sum_segment(const Segment& segment, unsigned order, double* root);
  void merge_segment(const Segment& segment, unsigned order);
  void add_derivatives(nestim_evaluation& total, double variance, std::size_t size);
  void merge_blocks(const Segment& segment, unsigned order);
  void add_blocks(nestim_evaluation& total, double variance);
  double flattening(double explained) const;
  double noise_of_residuals(const double* theta, bool root_is_current);
  double noise_within_formula(const double* theta);

  const Layout& layout_;
  nestim_pattern pattern_{};  // of `root_` and `remainder_`
  std::size_t variables_;     // the coefficients in one cell

  std::vector<double> row_scales_;  // sqrt(count) / sigma; empty for ones
  double log_sigmas_ = 0, response_norm_ = 0, terms_norm_ = 0;
  bool cancels_within_ = false;  // the formula has been seen to, on this sample

  double rss_ = 0;
  std::vector<double> summed_at_;         // the coefficients of rss_, if it is of all rows
  std::vector<double> root_, remainder_;  // the latter is the sum of r times the curve's Hessian
  std::vector<double> segment_root_, segment_remainder_, row_, residuals_, scratch_;
  std::vector<double> leaves_;  // and scratch, for rounding_error(); empty for a compiled curve
};

}  // namespace nestim
