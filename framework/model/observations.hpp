// A sample arranged for evaluation: sorted into runs of rows that share their coefficients and
// their kind of censoring, and measured from an origin near the data, so that a large offset
// costs no digits.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <nestim/model/arguments.hpp>
#include <nestim/model/layout.hpp>
#include <nestim/model/problem/window.hpp>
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
  const double* weights;   // null for ones
  bool is_window = false;  // of truncation, whose probability divides that of its rows

  double weight(std::size_t offset) const { return weights ? weights[offset] : 1; }
  // What an end of the support must stay clear of: for the lower one, what the values cannot
  // exceed. Empty where nothing limits them.
  std::span<const double> limits_for(Side end) const {
    if (known == (end == Side::lower ? Known::above : Known::below)) return {};
    return {end == Side::lower && known == Known::between ? upper : x, count};
  }
};
using Segments = std::span<const Segment>;

Units units_in(const Sample& sample);

class Centring;

class Observations {
 public:
  Observations(const Problem& problem, const Layout& layout);

  // The sample must stay valid, and hold a row with a positive count.
  void bind(const Sample& sample);

  const Layout& layout() const { return layout_; }
  Design design() const {
    return {rows(), predictors_.data(), sigma_, origins_.data(), inputs_.data()};
  }
  // Truncation appears as further segments, of negative weight.
  Segments segments() const { return segments_; }
  Segments observed_segments() const { return {segments_.data(), observed_}; }
  // One row of a regression, whose value is exact.
  Segment segment_of(std::size_t row) const;

  std::size_t rows() const { return summary_.rows; }
  const Units& units() const { return units_; }
  // Of one typical value for each row: the value itself where it is exact.
  const nestim_sample& summary() const { return summary_; }
  // The same of some rows alone. `data` is its memory.
  nestim_sample summary_of(std::size_t first, std::size_t count,
                           std::vector<const double*>& data) const;
  // The least upper end of any row, as recorded.
  double least() const { return least_; }

  // What to add to a coefficient, as evaluated, to get it as users see it.
  double origin(std::size_t coefficient) const { return origins_[coefficient]; }
  double origin_of_cell(std::size_t cell) const {
    return anchor_ ? origins_[layout_.cells[cell][*anchor_]] : 0;
  }
  // The first of the parameters that move with the data. If it is the lower end of the support, its
  // origin is the least value of its rows.
  std::optional<std::size_t> anchor() const { return anchor_; }

  // Of predictors far from 0 in a model with random effects; null where there is none.
  const Centring* centring() const { return centring_.get(); }
  void set_centring(std::shared_ptr<const Centring> centring) { centring_ = std::move(centring); }

  const double* const* predictors() const { return predictors_.data(); }
  const double* const* predictor_sigmas() const { return predictor_sigmas_.data(); }
  const double* sigma() const { return sigma_; }
  // The row of the sample that an arranged row is.
  std::size_t source_row(std::size_t row) const { return order_.empty() ? row : order_[row]; }

 private:
  bool starts_at_anchor() const {
    return anchor_ && problem_.parameters[*anchor_].pivot == Side::lower;
  }
  Interval ends_of(const Sample& sample, std::size_t row) const;
  void take_in_place(const Sample& sample);
  void find_origins(const Sample& sample);
  void sort_rows(const Sample& sample);
  void copy_response(const Sample& sample);
  const double* typical_values();
  void take_covariates(const Sample& sample);
  void add_truncation(const Sample& sample);

  const Problem& problem_;
  const Layout& layout_;
  std::vector<std::size_t> locations_;
  std::optional<std::size_t> anchor_;

  std::vector<Segment> segments_;
  std::size_t observed_ = 0;
  Units units_;
  nestim_sample summary_{};
  double least_ = 0;
  std::vector<double> origins_;
  std::shared_ptr<const Centring> centring_;

  std::vector<const double*> predictors_, predictor_sigmas_, inputs_;
  std::vector<const double*> data_;  // the inputs that the family reads
  const double* sigma_ = nullptr;

  std::vector<std::uint32_t> order_;
  std::vector<std::size_t> ends_;
  std::vector<double> x_, upper_, weights_, typical_;
  std::vector<double> window_x_, window_upper_, window_weights_;
  std::vector<std::vector<double>> covariates_;
};

}  // namespace nestim
