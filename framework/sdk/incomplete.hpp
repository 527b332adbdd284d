// The incomplete gamma function and the tail of Student's t, which is an incomplete beta function,
// with derivatives in all their arguments. Formula numbers are those of the NIST DLMF.
#pragma once

#include <array>
#include <cstddef>

#include <nestim/sdk/lane_by_lane.hpp>
#include <nestim/sdk/normal_tail.hpp>

namespace nestim {

// The log-density of Student's t, written so that no large terms cancel when df is large.
template <Real A, Real B>
NESTIM_INLINE auto log_student_pdf(const A& t, const B& df) {
  const auto half = 0.5 * df;
  const auto constant = half * log1p(1.0 / df) - (0.5 + log_sqrt_two_pi) +
                        (stirling_remainder(half + 0.5) - stirling_remainder(half));
  return constant - (half + 0.5) * log1p(square(t) / df);
}

namespace detail {

// 1 + r(1) + r(1) r(2) + ..., until neither the sum nor its derivatives change.
template <class Number, class Ratio>
Number sum_series(Ratio ratio) {
  constexpr int most_terms = 1000;  // several times what any use here needs
  Number term = 1.0;
  Number sum = 1.0;
  for (int n = 1; n < most_terms; ++n) {
    term = term * ratio(n);
    sum = sum + term;
    double size = 0;
    for (const double part : term.parts) size += abs(part);
    if (!(size > epsilon / 4)) break;
  }
  return sum;
}

// 1 / (1 + k(1) / (1 + k(2) / ...)), as Euler's equivalent series.
template <class Number, class Numerator>
Number continued_fraction(Numerator k) {
  Number ratio = 0.0;
  return sum_series<Number>([&](int n) {
    const Number product = k(n) * (1.0 + ratio);
    return ratio = -product / (1.0 + product);
  });
}

// The Taylor coefficients of eta / mu in eta, where eta^2 / 2 = mu - log(1 + mu).
inline constexpr auto temme_coefficients = [] {
  constexpr std::size_t count = 24;
  std::array<double, count + 1> mu{0, 1};  // from mu mu' = eta (1 + mu)
  for (std::size_t k = 2; k <= count; ++k) {
    double rest = mu[k - 1];
    for (std::size_t j = 2; j < k; ++j) rest -= static_cast<double>(j) * mu[j] * mu[k + 1 - j];
    mu[k] = rest / static_cast<double>(k + 1);
  }
  std::array<double, count> inverse{1};
  for (std::size_t k = 1; k < count; ++k) {
    for (std::size_t j = 1; j <= k; ++j) inverse[k] -= mu[j + 1] * inverse[k - j];
  }
  return inverse;
}();

// The logarithm of one tail's probability: of whichever is the easier, which is not very near 1.
template <class Number>
struct Tail {
  Number log_probability;
  bool is_upper;
};

// Near the middle of a gamma of large shape, series need sqrt(a) terms. This is Temme's uniform
// expansion (8.12), summed as in Gil, Segura and Temme (2012), SIAM J. Sci. Comput. 34, A2965.
template <class A, class Number>
Tail<Number> gamma_tail_by_expansion(const A& a, const Number& mu) {
  const auto ratio = [&](int n) { return mu * (-(n + 1.0) / (n + 2.0)); };
  const Number eta = mu * sqrt(sum_series<Number>(ratio));
  using OfShape = JetOf<A, A>;
  const OfShape inverse = 1.0 / a;
  Number sum = 0.0;
  OfShape next = 0.0;
  OfShape after = 0.0;
  for (std::size_t n = temme_coefficients.size() - 1; n > 0; --n) {
    const OfShape beta = temme_coefficients[n] + static_cast<double>(n + 1) * inverse * after;
    sum = sum * eta + beta;
    after = std::exchange(next, beta);
  }
  const double side = mu > 0.0 ? 1 : -1;
  const auto root = side * sqrt(a);
  const Number z = eta * root;
  return {log_ndtr(-z) + log1p(sum * root / (a + after) * exp(-log_mills(z))), side > 0};
}

template <class A, class B, class Number = JetOf<A, B>>
[[gnu::noinline, gnu::flatten]] Tail<Number> gamma_tail(const A& a, const B& y) {
  const Number t = y / a;
  if (a > 50.0 && abs(t - 1.0) < 0.4) return gamma_tail_by_expansion(a, t - 1.0);
  const bool is_upper = y > a + 2.0;
  Number factor;
  if (is_upper) {  // 8.9.2, contracted
    const auto gap = y - a;
    const auto k = [&](int n) { return n * (a - n) / (square(gap + 2 * n) - 1.0); };
    factor = continued_fraction<Number>(k) / (gap + 1.0);
  } else {  // 8.7.1
    factor = sum_series<Number>([&](int n) { return y / (a + n); }) / a;
  }
  // y^a exp(-y) / gamma(a), written so that no large terms cancel when a is large.
  const auto constant = 0.5 * log(a) - log_sqrt_two_pi - stirling_remainder(a);
  return {a * (log(t) - (t - 1.0)) + constant + log(factor), is_upper};
}

template <bool upper>
struct LogGammaTail {
  auto operator()(const auto& a, const auto& y) const {
    const auto [tail, is_upper] = gamma_tail(a, y);
    return is_upper == upper ? tail : log1mexp(tail);
  }
};

struct LogStudentSf {
  template <class A, class B, class Number = JetOf<A, B>>
  Number operator()(const A& t, const B& df) const {
    const Number log_pdf = log_student_pdf(t, df);
    const auto t2 = square(t);
    if (t2 < min(value_of(df), 6.0)) {  // 8.17.8, for the area between 0 and t
      const Number share = t2 / (df + t2);
      const auto ratio = [&](int n) { return share * (df + (2 * n - 1)) / (2 * n + 1); };
      return log(0.5 - t * exp(log_pdf) * sum_series<Number>(ratio));
    }
    // Gauss's fraction for 8.17.9. All its terms are positive, and as df grows it becomes
    // Laplace's.
    const Number odds = df / t2;
    const auto k = [&](int n) {
      return odds * n * (df + (n - 1)) / ((df + (2 * n - 2)) * (df + 2 * n));
    };
    const Number tail = log_pdf + log((1.0 + t2 / df) / abs(t) * continued_fraction<Number>(k));
    return t > 0.0 ? tail : log1mexp(tail);
  }
};

}  // namespace detail

// The logarithms of the regularized incomplete gamma functions P(a, y) and Q(a, y).
template <Real A, Real B>
NESTIM_INLINE auto log_gamma_p(const A& a, const B& y) {
  return lane_by_lane(detail::LogGammaTail<false>{}, a, y);
}

template <Real A, Real B>
NESTIM_INLINE auto log_gamma_q(const A& a, const B& y) {
  return lane_by_lane(detail::LogGammaTail<true>{}, a, y);
}

// The logarithm of the probability that Student's t exceeds `t`.
template <Real A, Real B>
NESTIM_INLINE auto log_student_sf(const A& t, const B& df) {
  return lane_by_lane(detail::LogStudentSf{}, t, df);
}

}  // namespace nestim
