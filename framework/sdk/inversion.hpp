// Quantiles from a cdf. Plugins inline it, and the host runs it for those that have no quantile.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include <nestim/sdk/special.hpp>
#include <nestim/sdk/summary.hpp>

namespace nestim::detail {

// The middle one of the doubles between two. Any interval closes in 64 halvings, in any units.
inline double middle_double(double low, double high) {
  if (low < 0 && high > 0) return 0;
  const auto sum = std::bit_cast<std::uint64_t>(abs(low)) + std::bit_cast<std::uint64_t>(abs(high));
  return (low < 0 ? -1 : 1) * std::bit_cast<double>(sum / 2);
}

// The role of a parameter that lies in the body of the distribution.
constexpr std::uint32_t central_role(bool is_positive) {
  return is_positive ? NESTIM_SCALE : NESTIM_LOCATION;
}

struct CdfPoint {
  Pack log_cdf, log_pdf;
  Pack log_pdf_slope;  // in x. Where it is not known, NaN costs one order of convergence
};

// Halley's method on the log-odds, which are nearly straight in both tails, against x or, on
// positive values, log x. Halving takes over where a step leaves the bracket or progress is slow.
// `centre` is in the body of the distribution, and at(x) gives a CdfPoint.
template <bool is_positive>
Pack invert_cdf(Pack p, Pack start, Pack centre, auto at) {
  constexpr int patience = 12;  // steps, after which every other one halves
  constexpr double largest = std::numeric_limits<double>::max();
  const Pack target = log(p / (1.0 - p));
  Pack low = is_positive ? std::numeric_limits<double>::min() : -largest;
  Pack high = largest;
  Pack x = min(high, max(low, start));
  Mask done = first_lanes(0);
  Mask was_close = done;
  for (int step = 0; step < patience + 2 * 66 && !all(done); ++step) {
    const auto [log_cdf, log_pdf, log_pdf_slope] = at(x);
    const Pack log_sf = log1mexp(log_cdf);
    const Pack excess = log_cdf - log_sf - target;
    // A cdf that is NaN has overflowed, far out on one side of the centre.
    const Mask above = excess > 0.0 || (!(excess <= 0.0) && x > centre);
    high = select(above, x, high);
    low = select(above, low, x);

    const Pack stretch = is_positive ? x : 1.0;
    const Pack slope = stretch * exp(log_pdf - log_cdf - log_sf);
    const Mask knows_bend = abs(log_pdf_slope) < infinity;
    const Pack bend = (is_positive ? 1.0 : 0.0) + select(knows_bend, stretch * log_pdf_slope, 0.0) +
                      slope * (2.0 * exp(log_cdf) - 1.0);
    const Pack move = -excess / max(0.5 * slope, slope - 0.5 * excess * bend);
    Pack next = is_positive ? x * exp(move) : x + move;

    // The error left after a step from so close is about the cube of the excess. But where the cdf
    // may be flat, as between two modes, a step can go anywhere, and its end must be looked at.
    const Mask is_close = abs(excess) < 4e-6;
    const Mask is_last =
        is_close && knows_bend && abs(move * bend) < 1e-3 && next >= low && next <= high;
    const Mask is_there = abs(excess) < select(was_close, 1e-10, 1e-14) || (is_close && next == x);
    const Mask arrived = is_last || is_there;
    const bool is_slow = step >= patience && step % 2 == 0;
    if (const Mask halve = !arrived && (is_slow || !(next > low && next < high)); any(halve)) {
      next = select(halve, each_lane(middle_double, low, high), next);
    }
    const Mask has_closed = next == low || next == high;
    x = select(done, x, select(is_last, next, select(is_there, x, select(has_closed, high, next))));
    done = done || arrived || has_closed;
    was_close = is_close;
  }
  return x;
}

// The least whole number at which log_cdf(x) reaches log p. Doubling steps from `start` find a
// bracket, and halving closes it.
Pack invert_discrete_cdf(Pack p, Pack start, auto log_cdf) {
  // A cdf that differs from p only by rounding, its own or that of p, has reached it.
  const Pack target = log(p) * (1 + 64 * epsilon) - epsilon / 4;
  Pack low = -infinity;
  Pack high = infinity;
  Pack x = select(abs(start) < infinity, floor(start), 0.0);
  for (Pack stride = max(1.0, floor(2 * epsilon * abs(x)));; stride *= 2) {
    const Mask falls_short = log_cdf(x) < target;
    low = select(falls_short, x, low);
    high = select(falls_short, high, x);
    const Pack next = select(low == -infinity, high - stride,
                             select(high == infinity, low + stride, floor(0.5 * low + 0.5 * high)));
    const Mask is_open = next > low && next < high;
    if (!any(is_open)) return high;
    x = select(is_open, next, x);
  }
}

// Inverts the cdf of any table through its `rows`, which knows what lies outside the support.
class TableInverter {
 public:
  // `columns` has room for order 2.
  TableInverter(const nestim_distribution& table, double* columns)
      : table_(table), columns_(columns) {}

  // As nestim_distribution.quantile. guess(rows, starts) may improve the starts of a pack of rows.
  nestim_status invert(const nestim_block& block, double* quantiles, auto guess) {
    if (table_.data_count > data_.size()) return NESTIM_UNSUPPORTED;
    for (std::size_t row = 0; row < block.rows && status_ == NESTIM_OK; row += lanes) {
      turn_to(block, row);
      const Pack p = load_row(block.x, row, block.rows);
      store(x_.data(), p);
      std::array<double, lanes> starts;
      store(starts.data(), centre());
      guess(rows_, starts.data());
      store(quantiles + row, rows_.rows, invert(p, load_row(starts.data(), 0, rows_.rows)));
    }
    return status_;
  }

 private:
  Pack invert(Pack p, Pack start) {
    if ((table_.flags & NESTIM_DISCRETE) != 0)
      return invert_discrete_cdf(p, start, [&](Pack x) { return log_at(NESTIM_LOG_CDF, x); });
    // Probabilities within an atom at the lower end have that end as their quantile.
    const nestim_end& lower = table_.ends[NESTIM_LOWER];
    const bool has_atom =
        lower.kind == NESTIM_END_CONSTANT && (lower.flags & NESTIM_END_IS_ATOM) != 0;
    const Pack atom = has_atom ? exp(log_at(NESTIM_LOG_CDF, lower.value)) : 0.0;
    const Pack beyond = select(p > atom, p, 0.5 + 0.5 * atom);
    const auto at = [&](Pack x) { return point_at(x); };
    const Pack x = is_positive() ? invert_cdf<true>(beyond, start, centre(), at)
                                 : invert_cdf<false>(beyond, start, centre(), at);
    return select(p > atom, x, lower.value);
  }

  void turn_to(const nestim_block& block, std::size_t first) {
    for (std::size_t k = 0; k < table_.parameter_count; ++k)
      parameters_[k] = block.parameters[k] + (block.varying >> k & 1U) * first;
    for (std::size_t k = 0; k < table_.data_count; ++k) data_[k] = block.data[k] + first;
    rows_ = {.rows = std::min(lanes, block.rows - first),
             .x = x_.data(),
             .parameters = parameters_.data(),
             .varying = block.varying,
             .data = data_.data(),
             .scratch = block.scratch};
  }

  bool is_positive() const {
    return table_.ends[NESTIM_LOWER].kind == NESTIM_END_CONSTANT &&
           table_.ends[NESTIM_LOWER].value >= 0;
  }

  Pack centre() const {
    for (std::size_t k = 0; k < table_.parameter_count; ++k) {
      if (table_.parameters[k].role != central_role(is_positive())) continue;
      return load_row(parameters_[k], 0, (rows_.varying >> k & 1U) != 0 ? rows_.rows : 1);
    }
    return is_positive() ? 1.0 : 0.0;
  }

  Pack column(std::size_t index) const {
    return load_row(columns_ + index * block_rows, 0, rows_.rows);
  }

  Pack log_at(std::uint32_t function, Pack x) {
    store(x_.data(), x);
    if (status_ == NESTIM_OK) status_ = table_.rows(table_.context, function, &rows_, 0, columns_);
    return status_ == NESTIM_OK ? column(0) : not_a_number;
  }

  CdfPoint point_at(Pack x) {
    const Pack log_cdf = log_at(NESTIM_LOG_CDF, x);
    if (table_.log_pdf_in_x != nullptr &&
        table_.log_pdf_in_x(table_.context, &rows_, columns_) == NESTIM_OK)
      return {log_cdf, column(0), column(1)};
    return {log_cdf, log_at(NESTIM_LOG_PDF, x), not_a_number};
  }

  const nestim_distribution& table_;
  double* columns_;
  std::array<const double*, NESTIM_MAX_PARAMETERS> parameters_{}, data_{};
  std::array<double, lanes> x_{};
  nestim_block rows_{};  // one pack of them
  nestim_status status_ = NESTIM_OK;
};

}  // namespace nestim::detail
