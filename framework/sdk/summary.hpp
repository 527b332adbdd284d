// The data as a family's `start` and `conditional` see them: weighted, and less any shift.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <nestim/sdk/elementary.hpp>

namespace nestim {
namespace detail {

// Sums restart after this many rows, so that rounding errors do not grow with the whole count.
inline constexpr std::size_t chunk_rows = 1024;

// The pack at `row` of a column of `rows` values. Lanes past the end repeat the first lane.
NESTIM_INLINE Pack load_row(const double* column, std::size_t row, std::size_t rows) {
  if (row + lanes <= rows) [[likely]] {
    return load(column + row);
  }
  return load(column + row, rows - row, column[row]);
}

// The same for weights, which may be null for ones. Lanes past the end weigh nothing.
NESTIM_INLINE Pack load_weights(const double* weights, std::size_t row, std::size_t rows) {
  if (row + lanes <= rows) [[likely]] {
    return weights == nullptr ? 1.0 : load(weights + row);
  }
  if (weights == nullptr) return select(first_lanes(rows - row), 1.0, 0.0);
  return load(weights + row, rows - row, 0.0);
}

inline constexpr std::size_t max_data_columns = 8;

// How many data columns a term takes after x.
template <class Term, class... Data>
constexpr auto data_taken_by() {
  if constexpr (std::is_invocable_v<Term, Pack, Data...> || sizeof...(Data) == max_data_columns) {
    return std::index_sequence_for<Data...>{};
  } else {
    return data_taken_by<Term, Data..., Pack>();
  }
}

}  // namespace detail

// Terms for Rows::sum and its like.
inline constexpr auto itself = [](Pack x) { return x; };
inline constexpr auto logarithm = [](Pack x) { return log(x); };

// A term is a function of a pack of values, and then of as many of the family's data columns as it
// needs: rows.sum([](Pack x, Pack trials) { return trials - x; }).
class Rows {
 public:
  Rows() = default;
  // Rows whose value less the shift is not above `floor` are left out.
  Rows(const double* x, const double* weights, std::size_t rows, double shift, double floor,
       const double* const* data = nullptr)
      : x_(x), weights_(weights), data_(data), rows_(rows), shift_(shift), floor_(floor) {}

  // The weighted sums of the packs in the array that `terms` gives.
  template <class Terms>
  auto sums(Terms terms) const {
    return sums_of(terms, [](const auto& values) { return values; });
  }

  template <class Term>
  double sum(Term term) const {
    return sums_of(term, [](Pack value) { return std::array{value}; })[0];
  }

  double units() const;

  template <class Term>
  double mean(Term term) const {
    const auto [total, units] = sums_of(term, [](Pack value) {
      return std::array<Pack, 2>{value, 1.0};
    });
    return total / units;
  }

  // In one pass where the first row's term is near the mean, and so costs no digits as an origin.
  template <class Term>
  std::array<double, 2> mean_and_sd(Term term) const {
    const bool has_first = rows_ > 0 && x_[0] - shift_ > floor_;
    double centre = has_first ? Pack(term_at(term, x_[0] - shift_, 0))[0] : 0;
    for (int pass = 1;; ++pass) {
      const auto [units, total, squares] = sums_of(term, [=](Pack value) {
        return std::array<Pack, 3>{1.0, value - centre, square(value - centre)};
      });
      const double offset = total / units;
      const double variance = squares / units - square(offset);
      centre += offset;
      if (square(offset) < 16 * variance || pass == 2) return {centre, sqrt(max(variance, 0.0))};
    }
  }

  // The largest value of a term; minus infinity if there are no rows.
  template <class Term>
  [[gnu::flatten]] double largest(Term term) const {
    Pack best = -infinity;
    visit(0, rows_, [&](std::size_t row, Pack x, Pack /*weight*/, Mask kept) {
      best = max(best, select(kept, term_at(term, x, row), -infinity));
    });
    double result = best[0];
    for (std::size_t lane = 1; lane < lanes; ++lane) result = max(result, best[lane]);
    return result;
  }

 private:
  template <class Term>
  auto term_at(Term term, Pack x, [[maybe_unused]] std::size_t row) const {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
      return term(x, detail::load_row(data_[k], row, rows_)...);
    }(detail::data_taken_by<Term>());
  }

  // The weighted sums of the array that summands(term) gives.
  template <class Term, class Summands>
  [[gnu::flatten]] auto sums_of(Term term, Summands summands) const {
    constexpr std::size_t count = std::tuple_size_v<decltype(summands(term_at(term, 0.0, 0)))>;
    std::array<double, count> totals{};
    for (std::size_t first = 0; first < rows_; first += detail::chunk_rows) {
      std::array<Pack, count> chunk{};
      visit(first, std::min(rows_, first + detail::chunk_rows),
            [&](std::size_t row, Pack x, Pack weight, Mask kept) {
              const std::array<Pack, count> values =
                  summands(term_at(term, select(kept, x, 1.0), row));
#pragma GCC unroll 4
              for (std::size_t k = 0; k < count; ++k)
                chunk[k] += select(kept, weight * values[k], 0.0);
            });
#pragma GCC unroll 4
      for (std::size_t k = 0; k < count; ++k) totals[k] += sum_lanes(chunk[k]);
    }
    return totals;
  }

  template <class Visitor>
  void visit(std::size_t first, std::size_t end, Visitor visitor) const {
    std::size_t row = first;
    for (; weights_ == nullptr && row + lanes <= end; row += lanes) {
      const Pack x = load(x_ + row) - shift_;
      visitor(row, x, 1.0, x > floor_);
    }
    for (; row < end; row += lanes) {
      const Pack x = detail::load_row(x_, row, end) - shift_;
      const Pack weight = detail::load_weights(weights_, row, end);
      visitor(row, x, weight, x > floor_ && weight > 0.0);
    }
  }

  const double* x_ = nullptr;
  const double* weights_ = nullptr;
  const double* const* data_ = nullptr;
  std::size_t rows_ = 0;
  double shift_ = 0;
  double floor_ = 0;
};

inline double Rows::units() const {
  return sum([](Pack /*x*/) { return 1.0; });
}

// Rows with their moments, which cost nothing to read.
struct Summary {
  Rows rows;
  double units, min, max, mean, sd, skewness;
};

using Condensed = nestim_condensed;

// Where a scale is at its best, the rows' cumulative hazards add up to their number. A start that
// gives an outlier a far larger one may overflow, and costs Newton a step for each factor of e.
inline double largest_log_hazard(const Summary& sample) { return log(20 * (sample.units + 1)); }

}  // namespace nestim
