// Series and continued fractions of jets.
#pragma once

#include <nestim/sdk/elementary.hpp>

namespace nestim::detail {

// 1 + r(1) + r(1) r(2) + ..., until neither the sum nor its derivatives change in any lane.
// Callers give ratios of 0 to the lanes that another method serves.
template <class Number, class Ratio>
Number sum_series(Ratio ratio) {
  constexpr int most_terms = 1000;  // several times what any use here needs
  Number term = 1.0;
  Number sum = 1.0;
  for (int n = 1; n < most_terms; ++n) {
    term = term * ratio(n);
    sum = sum + term;
    PartOf<Number> size = 0.0;
#pragma GCC unroll 8
    for (const auto part : term.parts) size += abs(part);
    if (!any(size > epsilon / 4)) break;
  }
  return sum;
}

// 1 / (1 + k(1) / (1 + k(2) / ...)), as Euler's equivalent series.
template <class Number, class Numerator>
Number continued_fraction(Numerator k) {
  Number ratio = 0.0;
  return sum_series<Number>([&](int n) {
    const auto product = k(n) * (1.0 + ratio);
    const auto share = 1.0 / (1.0 + value_of(product));
    using Parts = Taylor<PartOf<Number>>;  // of -product / (1 + product)
    return ratio =
               chain(Parts{-value_of(product) * share, -share * share, 2.0 * share * share * share},
                     product);
  });
}

}  // namespace nestim::detail
