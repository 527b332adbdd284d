// Matrices that are packed as a nestim_pattern says. A dense one is the case with no band.
#pragma once

#include <cstdint>
#include <utility>

#include <nestim/abi/nestim.h>
#include <nestim/sdk/dense.hpp>

namespace nestim {

constexpr nestim_pattern dense_pattern(std::size_t size) {
  return {.size = sizeof(nestim_pattern), .border = static_cast<std::uint32_t>(size)};
}

// The values that a matrix takes, with so many `further` columns for right-hand sides.
constexpr std::size_t packed_length(const nestim_pattern& pattern, std::size_t further = 0) {
  return std::size_t{pattern.banded + pattern.border} * (pattern.width + pattern.border + further);
}

constexpr std::size_t place_in(const nestim_pattern& pattern, std::size_t variable) {
  return pattern.places ? pattern.places[variable] : variable;
}

// body(patterns...), compiled a second time for patterns that are all dense. The tests for the band
// then vanish, which would add a seventh to the work of a small fit.
template <class Body, class... Patterns>
[[gnu::flatten]] auto specialized(Body body, const Patterns&... patterns) {
  if (((patterns.banded == 0 && !patterns.places) && ...)) [[likely]]
    return body(dense_pattern(patterns.border)...);
  return body(patterns...);
}

inline nestim_pattern pattern_of(const nestim_evaluation& evaluation, std::size_t variables) {
  return evaluation.pattern ? *evaluation.pattern : dense_pattern(variables);
}

// The pattern of the `chosen` variables alone, in that order. The band lasts while they keep their
// order in it, and for at most `most_banded` of them.
inline nestim_pattern pattern_among(const nestim_pattern& whole,
                                    std::span<const std::size_t> chosen, std::size_t most_banded) {
  nestim_pattern part = dense_pattern(chosen.size());
  if (whole.banded == 0) return part;
  for (std::size_t next = 0; part.banded < most_banded; ++part.banded) {
    const std::size_t place = place_in(whole, chosen[part.banded]);
    if (place < next || place >= whole.banded) break;
    next = place + 1;
  }
  part.width = std::min(whole.width, part.banded);
  part.border -= part.banded;
  return part;
}

// A packed matrix, by the places of its variables. Its triangular factors have the same zeros, so
// the routines of dense.hpp make them in place.
struct ArrowView {
  ArrowView(double* values, const nestim_pattern& pattern, std::size_t further = 0)
      : data(values),
        banded(pattern.banded),
        width(pattern.width),
        stride(width + pattern.border + further) {}

  // Of an entry that is stored.
  double& operator()(std::size_t row, std::size_t column) const {
    return data[row * stride + (column < banded ? column - row : column - banded + width)];
  }
  // As MatrixView's. `last` must not be in the band.
  template <class Body>
  void each_run(std::size_t row, std::size_t first, std::size_t last, Body body) const {
    if (first < banded) body(first, std::min(row + width, banded));
    body(std::max(first, banded), last);
  }

  double* data;
  std::size_t banded, width, stride;
};

// x' A x, for a symmetric A. A row of the band stands for its column too.
inline double quadratic_form(const ArrowView& a, std::span<const double> x) {
  double sum = 0;
  for (std::size_t i = 0; i < a.banded; ++i)
    sum += x[i] * (a(i, i) * x[i] + 2 * dot(a, i, i + 1, x.size(), x.data()));
  for (std::size_t i = a.banded; i < x.size(); ++i)
    sum += x[i] * dot(a, i, a.banded, x.size(), x.data());
  return sum;
}

// A packed Hessian, by its variables.
class HessianView {
 public:
  HessianView(double* values, const nestim_pattern& pattern)
      : pattern_(pattern), packed_(values, pattern) {}
  HessianView(const nestim_evaluation& evaluation, std::size_t variables)
      : HessianView(evaluation.hessian, pattern_of(evaluation, variables)) {}

  double operator()(std::size_t i, std::size_t j) const {
    const auto [row, column] = locate(i, j);
    return column < packed_.banded && column - row >= packed_.width ? 0 : packed_(row, column);
  }

  // Adds to the derivative in i and j, which is that in j and i too. The pattern must have it.
  void add(std::size_t i, std::size_t j, double term) const {
    const auto [row, column] = locate(i, j);
    packed_(row, column) += term;
    if (row != column && row >= packed_.banded) packed_(column, row) += term;
  }

  // Sets all that is stored to entry(i, j). The variables must be in the order of their places.
  template <class Entry>
  void assign(Entry entry) const {
    const std::size_t size = packed_.banded + pattern_.border;
    for (std::size_t i = 0; i < size; ++i)
      each_column(packed_, i, std::min(i, packed_.banded), size,
                  [&](std::size_t j) { packed_(i, j) = entry(i, j); });
  }

 private:
  // Below the diagonal, the band's columns are not stored.
  std::pair<std::size_t, std::size_t> locate(std::size_t i, std::size_t j) const {
    const std::size_t row = place_in(pattern_, i);
    const std::size_t column = place_in(pattern_, j);
    return column < packed_.banded && column < row ? std::pair(column, row)
                                                   : std::pair(row, column);
  }

  nestim_pattern pattern_;
  ArrowView packed_;
};

}  // namespace nestim
