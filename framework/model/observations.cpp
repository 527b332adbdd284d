#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <nestim/model/observations.hpp>

namespace nestim {
namespace {

constexpr std::uint32_t kinds = 4;

// By a table, since censoring that comes at random would mislead every branch.
Known known_of_ends(Interval ends) {
  using enum Known;
  static constexpr std::array table{between, exactly, above, exactly, below, exactly, above};
  return table[unsigned{ends.lower == ends.upper} + 2 * unsigned{ends.upper == infinity} +
               4 * unsigned{ends.lower == -infinity}];
}

// `exactly` stands for none, which needs no term.
Known known_of_window(Interval window) {
  return window.is_everything() ? Known::exactly : known_of_ends(window);
}

double& units_of(Units& units, Known known) {
  if (known == Known::exactly) return units.exact;
  if (known == Known::above) return units.right_censored;
  return known == Known::below ? units.left_censored : units.interval_censored;
}

}  // namespace

Units units_in(const Sample& sample) {
  Units units;
  for (std::size_t row = 0; row < sample.size(); ++row) {
    const Known known = sample.upper.empty()
                            ? Known::exactly
                            : known_of_ends({sample.response[row], sample.upper[row]});
    units_of(units, known) += std::max(0.0, sample.count(row));
  }
  return units;
}

Observations::Observations(const Problem& problem, const Layout& layout)
    : problem_(problem), layout_(layout), origins_(layout.coefficients.size()) {
  for (std::size_t k = 0; k < problem.arguments.size(); ++k) {
    const std::uint32_t role = problem.distribution.parameters()[k].role;
    if (role != NESTIM_SHIFT && role != NESTIM_LOCATION) continue;
    // The data can move only if every location moves with them, cell by cell.
    const Argument& argument = problem.arguments[k];
    if (!argument.is_plain() || problem.distribution.has_local_roles() ||
        (anchor_ &&
         problem.parameters[argument.parameter].factor != problem.parameters[*anchor_].factor)) {
      locations_.clear();
      anchor_.reset();
      return;
    }
    locations_.push_back(argument.parameter);
    if (!anchor_ || problem.parameters[argument.parameter].pivot == Side::lower)
      anchor_ = argument.parameter;
  }
}

void Observations::bind(const Sample& sample) {
  segments_.clear();
  order_.clear();
  units_ = {};
  if (sample.upper.empty() && sample.counts.empty() && layout_.cell_of_row.empty() &&
      !problem_.has_row_windows) {
    take_in_place(sample);
  } else {
    find_origins(sample);
    sort_rows(sample);
    copy_response(sample);
  }
  for (const std::size_t location : locations_)
    for (const auto& cell : layout_.cells) origins_[cell[location]] = origins_[cell[*anchor_]];
  observed_ = segments_.size();
  take_covariates(sample);
  if (!problem_.is_truncated()) return;
  add_truncation(sample);
  // The window closes the open ends, but units are counted as they were recorded.
  units_ = units_in(sample);
}

Segment Observations::segment_of(std::size_t row) const {
  const Segment& whole = std::ranges::upper_bound(segments_, row, {}, &Segment::first)[-1];
  const double* const weight = summary_.weights ? summary_.weights + row : nullptr;
  return {whole.known, whole.cell, row, 1, summary_.x + row, nullptr, weight};
}

nestim_sample Observations::summary_of(std::size_t first, std::size_t count,
                                       std::vector<const double*>& data) const {
  data = data_;
  for (const double*& column : data) column += first;
  nestim_sample values{.rows = count,
                       .x = summary_.x + first,
                       .weights = summary_.weights ? summary_.weights + first : nullptr,
                       .data = data.data()};
  problem_.kernels->describe(&values);
  return values;
}

void Observations::take_in_place(const Sample& sample) {
  summary_ = {.rows = sample.size(), .x = sample.response.data()};
  problem_.kernels->describe(&summary_);
  least_ = summary_.min;
  units_.exact = summary_.units;
  if (anchor_) {
    const double origin =
        starts_at_anchor() ? least_ : std::min(std::max(0.0, least_), summary_.max);
    origins_[layout_.cells[0][*anchor_]] = origin;
    x_.resize(sample.size());
    problem_.kernels->subtract(summary_.x, x_.size(), origin, x_.data());
    summary_.x = x_.data();
    for (double* value : {&summary_.min, &summary_.max, &summary_.mean}) *value -= origin;
    // The mean was rounded to the size of the offset, which from here on costs two digits.
    constexpr double large_offset = 100;
    if (std::abs(origin) > large_offset * summary_.sd) problem_.kernels->describe(&summary_);
  }
  segments_.push_back({.known = Known::exactly, .count = sample.size(), .x = summary_.x});
}

// What is known of a value, given that it was recorded at all.
inline Interval Observations::ends_of(const Sample& sample, std::size_t row) const {
  const Interval ends{sample.response[row], sample.upper_end(row)};
  if (!problem_.is_truncated()) return ends;
  const Interval window = window_of(problem_, sample, row);
  return {std::max(ends.lower, window.lower), std::min(ends.upper, window.upper)};
}

// The lower end of the support lies below every upper end of a row. A location is measured from the
// value nearest to zero.
void Observations::find_origins(const Sample& sample) {
  std::ranges::fill(origins_, infinity);
  const bool is_end = starts_at_anchor();
  double least = infinity;
  for (std::size_t row = 0; row < sample.size(); ++row) {
    if (sample.count(row) == 0) continue;
    const double upper = ends_of(sample, row).upper;
    least = std::min(least, upper);
    if (!anchor_) continue;
    double& origin = origins_[layout_.cells[layout_.cell_of(row)][*anchor_]];
    if (is_end ? upper < origin : std::abs(upper) < std::abs(origin)) origin = upper;
  }
  least_ = least;
  std::ranges::replace(origins_, infinity, 0.0);
}

// A counting sort, by cell, censoring and the kind of a row's own window. Its keys wait in the
// memory that the values will take.
void Observations::sort_rows(const Sample& sample) {
  const std::uint32_t windows = problem_.has_row_windows ? kinds : 1;
  const auto left_out = static_cast<std::uint32_t>(layout_.cells.size() * kinds * windows);
  x_.resize(sample.size());
  const std::span keys(x_);
  ends_.assign(left_out + 2, 0);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const Interval ends = ends_of(sample, row);
    const std::size_t cell = layout_.cell_of(row);
    auto key =
        static_cast<std::uint32_t>(kinds * cell + static_cast<unsigned>(known_of_ends(ends)));
    if (windows > 1)
      key =
          key * windows + static_cast<unsigned>(known_of_window(window_of(problem_, sample, row)));
    if (sample.count(row) == 0) key = left_out;
    keys[row] = key;
    ++ends_[key + 1];
  }
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  for (std::uint32_t key = 0; key < left_out; ++key)
    if (ends_[key + 1] > ends_[key])
      segments_.push_back({.known = static_cast<Known>(key / windows % kinds),
                           .cell = key / windows / kinds,
                           .first = ends_[key],
                           .count = ends_[key + 1] - ends_[key]});
  const std::size_t kept = ends_[left_out];
  order_.resize(keys.size());
  for (std::uint32_t row = 0; row < keys.size(); ++row)
    order_[ends_[static_cast<std::uint32_t>(keys[row])]++] = row;
  order_.resize(kept);
}

void Observations::copy_response(const Sample& sample) {
  const bool has_intervals = std::ranges::count(segments_, Known::between, &Segment::known) > 0;
  x_.resize(order_.size());
  upper_.resize(has_intervals ? x_.size() : 0);
  weights_.resize(sample.counts.empty() ? 0 : x_.size());
  for (Segment& segment : segments_) {
    const std::span rows = std::span(order_).subspan(segment.first, segment.count);
    const auto fill = [&](std::vector<double>& column, auto value_of) {
      std::ranges::transform(rows, &column[segment.first], value_of);
      return &column[segment.first];
    };
    const double origin = origin_of_cell(segment.cell);
    const auto lower = [&](std::size_t row) { return ends_of(sample, row).lower - origin; };
    const auto upper = [&](std::size_t row) { return ends_of(sample, row).upper - origin; };
    segment.x = segment.known == Known::below ? fill(x_, upper) : fill(x_, lower);
    if (segment.known == Known::between) segment.upper = fill(upper_, upper);
    auto units = static_cast<double>(segment.count);
    if (!weights_.empty()) {
      segment.weights = fill(weights_, [&](std::size_t row) { return sample.counts[row]; });
      units = problem_.kernels->sum_product(segment.weights, nullptr, nullptr, segment.count);
    }
    units_of(units_, segment.known) += units;
  }
  summary_ = {.rows = x_.size(),
              .x = sample.upper.empty() ? x_.data() : typical_values(),
              .weights = weights_.empty() ? nullptr : weights_.data()};
  if (!x_.empty()) problem_.kernels->describe(&summary_);
}

// They lie inside the support, wherever the search starts.
const double* Observations::typical_values() {
  constexpr double share_of_least = 1e-3;  // small, but not so small that its logarithm dominates
  double floor = starts_at_anchor() ? 0 : -infinity;
  if (problem_.is_positive()) floor = least_ == infinity ? 0 : share_of_least * least_;
  if (upper_.empty() && std::ranges::none_of(x_, [=](double x) { return x < floor; }))
    return x_.data();
  typical_.resize(x_.size());
  for (const Segment& segment : segments_)
    for (std::size_t i = 0; i < segment.count; ++i)
      typical_[segment.first + i] =
          std::max(floor, segment.upper ? (segment.x[i] + segment.upper[i]) / 2 : segment.x[i]);
  return typical_.data();
}

void Observations::take_covariates(const Sample& sample) {
  covariates_.resize(1 + sample.predictors.size() + sample.predictor_sigmas.size() +
                     sample.inputs.size());
  auto storage = covariates_.begin();
  const auto arranged = [&](std::span<const double> column) -> const double* {
    if (column.empty()) return nullptr;
    if (order_.empty()) return column.data();
    std::vector<double>& copy = *storage++;
    copy.resize(order_.size());
    for (std::size_t i = 0; i < copy.size(); ++i) copy[i] = column[order_[i]];
    return copy.data();
  };
  sigma_ = arranged(sample.sigma);
  predictors_.resize(sample.predictors.size());
  std::ranges::transform(sample.predictors, predictors_.begin(), arranged);
  predictor_sigmas_.assign(sample.predictors.size(), nullptr);
  std::ranges::transform(sample.predictor_sigmas, predictor_sigmas_.begin(), arranged);
  inputs_.resize(sample.inputs.size());
  std::ranges::transform(sample.inputs, inputs_.begin(), arranged);
  data_.clear();
  for (const std::size_t input : problem_.inputs) data_.push_back(inputs_[input]);
  summary_.data = data_.data();
}

// Each unit's probability is divided by that of its window. Where that is the same for a whole
// segment, one row stands for it.
void Observations::add_truncation(const Sample& sample) {
  const bool by_row = problem_.has_curves() || problem_.has_row_windows ||
                      problem_.has_given_inputs() || problem_.random;
  for (auto* column : {&window_x_, &window_upper_, &window_weights_})
    column->assign(by_row ? rows() : observed_, 0);
  for (std::size_t index = 0; index < observed_; ++index) {
    const Segment segment = segments_[index];
    const Known known = known_of_window(window_of(problem_, sample, source_row(segment.first)));
    if (known == Known::exactly) continue;
    const std::size_t at = by_row ? segment.first : index;
    const double origin = origin_of_cell(segment.cell);
    for (std::size_t i = 0; i < (by_row ? segment.count : 1); ++i) {
      const Interval window = window_of(problem_, sample, source_row(segment.first + i));
      window_upper_[at + i] = window.upper - origin;
      window_x_[at + i] = (known == Known::below ? window.upper : window.lower) - origin;
    }
    for (std::size_t i = 0; i < segment.count; ++i)
      window_weights_[by_row ? at + i : at] -= segment.weight(i);
    segments_.push_back({known, segment.cell, segment.first, by_row ? segment.count : 1,
                         &window_x_[at], &window_upper_[at], &window_weights_[at], true});
  }
}

}  // namespace nestim
