// A sample arranged for evaluation: sorted into runs of rows that share their coefficients and
// their kind of censoring, and measured from an origin near the data, so that a large offset
// costs no digits.
#pragma once

#include <span>
#include <vector>

#include <nestim/model/layout.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

enum class Known : std::uint8_t { exactly, above, below, between };

struct Segment {
  Known known;
  std::size_t cell;
  std::size_t first, count;  // the rows of the predictors
  // These start at the segment's first row. Only `between` has both ends.
  const double* x;
  const double* upper;
  const double* weights;  // null for ones

  // What the values cannot exceed; null where nothing limits them.
  const double* ceilings() const {
    return known == Known::above ? nullptr : (known == Known::between ? upper : x);
  }
};

Units units_in(const Sample& sample);

class Observations {
 public:
  Observations(const Problem& problem, const Layout& layout);

  // The sample must stay valid, and hold a row with a positive count. The exact values at the
  // least of each coefficient in `trimmed`, which are shifts, are left out.
  void bind(const Sample& sample, std::span<const std::size_t> trimmed = {});

  // Truncation appears as further segments, of negative weight.
  std::span<const Segment> segments() const { return focused_.empty() ? segments_ : focused_; }
  std::span<const Segment> observed_segments() const { return {segments_.data(), observed_}; }
  // Confines segments() to some rows of a regression, until it is called with none.
  void focus(std::span<const std::size_t> rows);
  // Or to some of themselves.
  void focus_on(std::span<const Segment> some) { focused_.assign(some.begin(), some.end()); }
  bool is_whole() const { return focused_.empty(); }
  std::size_t rows() const { return summary_.rows; }
  const Units& units() const { return units_; }
  // Of one typical value for each row: the value itself where it is exact.
  const nestim_sample& summary() const { return summary_; }
  // The least upper end of any row, as recorded.
  double least() const { return least_; }

  // What to add to a coefficient, as evaluated, to get it as users see it. A shift is measured
  // from the least value of its rows, and so is negative.
  double origin(std::size_t coefficient) const { return origins_[coefficient]; }
  double origin_of_cell(std::size_t cell) const {
    return anchor_ ? origins_[layout_.cells[cell][*anchor_]] : 0;
  }
  // The parameter that is a plain shift or location, if there is one.
  std::optional<std::size_t> anchor() const { return anchor_; }
  std::span<const nestim_edge> edges() const;
  // The end of an interval or of the window that a shift stands on, to within a share of its gap.
  // There the criterion can have a corner.
  std::optional<double> corner_near(double shift, double share) const;

  const double* const* predictors() const { return predictors_.data(); }
  const double* const* predictor_sigmas() const { return predictor_sigmas_.data(); }
  const double* sigma() const { return sigma_; }
  // The row of the sample that an arranged row is.
  std::size_t source_row(std::size_t row) const { return order_.empty() ? row : order_[row]; }

 private:
  bool is_shifted() const { return anchor_ && problem_.has_shift(); }
  Interval ends_of(const Sample& sample, std::size_t row) const;
  void take_in_place(const Sample& sample);
  void find_origins(const Sample& sample);
  void sort_rows(const Sample& sample, std::span<const std::size_t> trimmed);
  void copy_response(const Sample& sample);
  const double* typical_values();
  void take_covariates(const Sample& sample);
  void add_truncation();

  const Problem& problem_;
  const Layout& layout_;
  std::optional<std::size_t> anchor_;

  std::vector<Segment> segments_, focused_;
  std::size_t observed_ = 0;
  Units units_;
  nestim_sample summary_{};
  double least_ = 0;
  std::vector<double> origins_;
  mutable std::vector<nestim_edge> edges_;
  std::vector<const double*> predictors_, predictor_sigmas_;
  const double* sigma_ = nullptr;

  std::vector<std::uint32_t> order_;
  std::vector<std::size_t> ends_;
  std::vector<double> x_, upper_, weights_, typical_;
  std::vector<double> window_x_, window_upper_, window_weights_;
  std::vector<std::vector<double>> covariates_;
};

}  // namespace nestim
