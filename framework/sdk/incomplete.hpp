// The incomplete gamma function and the tail of Student's t, with derivatives in all their
// arguments. Formula numbers are those of the NIST DLMF.
#pragma once

#include <array>
#include <cstddef>

#include <nestim/sdk/normal_tail.hpp>
#include <nestim/sdk/out_of_line.hpp>
#include <nestim/sdk/series.hpp>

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

// Near the middle of a gamma of large shape, series need sqrt(a) terms. This is Temme's uniform
// expansion (8.12), summed as in Gil, Segura and Temme (2012), SIAM J. Sci. Comput. 34, A2965.
// It gives the tail beyond the normal deviate z = eta / q, where q is 1 / sqrt(a) for the upper
// tail and minus that for the lower.
template <class Number, class Q>
Number gamma_tail_by_expansion(const Number& z, const Q& q) {
  const Number eta = z * q;
  using OfShape = JetOf<Q>;
  const OfShape inverse = square(q);
  Number sum = 0.0;
  OfShape next = 0.0;
  OfShape after = 0.0;
  for (std::size_t n = temme_coefficients.size() - 1; n > 0; --n) {
    const OfShape beta = temme_coefficients[n] + static_cast<double>(n + 1) * inverse * after;
    sum = sum * eta + beta;
    after = std::exchange(next, beta);
  }
  return log_ndtr(-z) + log1p(sum * (q / (1.0 + inverse * after)) * exp(-log_mills(z)));
}

// At a tiny shape the lower tail is next to 1. Every term here is as small as the shape, so that
// the upper tail keeps its digits (8.7.1).
template <class Number, class A>
Number gamma_tail_of_tiny_shape(const A& a, const Number& y) {
  const auto ratio = [&](int n) { return y * ((a + n) / ((a + (n + 1.0)) * -(n + 1.0))); };
  return a * log(y) - log_rising_factorial(1.0, a) +
         log1p(-(y * (a / (a + 1.0))) * sum_series<Number>(ratio));
}

// Each method gives one tail closely enough to give the other too.
struct GammaTail {
  static auto is_central(auto a, auto y) { return a > 50.0 && abs(y - a) < 0.4 * a; }
  static auto is_upper(auto a, auto y) { return y > a + select(is_central(a, y), 0.0, 2.0); }

  template <class A, class B, class Number = JetOf<A, B>>
  Number operator()(const A& a, const B& y) const {
    const auto central = is_central(value_of(a), value_of(y));
    const auto upper = is_upper(value_of(a), value_of(y));
    const auto gap = y - a;
    const auto by_fraction = [&] {  // 8.9.2, contracted
      const auto excess = select(upper && !central, a, 0.0);
      const auto unit = select(upper && !central, 1.0, 0.0);
      const auto width = select(upper, gap, 1.0);
      const auto k = [&](int n) { return n * (excess - n * unit) / (square(width + 2 * n) - 1.0); };
      return continued_fraction<Number>(k) / (width + 1.0);
    };
    const auto by_series = [&] {  // 8.7.1
      const auto used = select(upper || central, 0.0, y);
      return sum_series<Number>([&](int n) { return used / (a + n); }) / a;
    };
    const auto outer = [&] {
      // y^a exp(-y) / gamma(a), written so that no large terms cancel when a is large.
      const auto constant = 0.5 * log(a) - log_sqrt_two_pi - stirling_remainder(a);
      return a * log_less_tangent(y / a) + constant + log(choose(upper, by_fraction, by_series));
    };
    const auto inner = [&] {
      const Number mu = select(central, gap / a, 0.0);
      const auto ratio = [&](int n) { return mu * (-(n + 1.0) / (n + 2.0)); };
      const auto root = select(upper, 1.0, -1.0) * sqrt(a);
      return gamma_tail_by_expansion(Number(mu * sqrt(sum_series<Number>(ratio)) * root),
                                     1.0 / root);
    };
    const auto tiny = value_of(a) < 1e-4 && !upper;
    const auto next_to_one = [&] {
      return gamma_tail_of_tiny_shape(a, Number(select(tiny, y, 1e-20)));
    };
    return choose(central, inner, [&] { return choose(tiny, next_to_one, outer); });
  }
};

template <bool upper>
struct LogGammaTail {
  auto operator()(const auto& a, const auto& y) const {
    const auto tail = out_of_line(GammaTail{}, a, y);
    const auto is_upper = GammaTail::is_upper(value_of(a), value_of(y));
    return select(upper ? is_upper : !is_upper, tail, log1mexp(tail));
  }
};

// This is an incomplete beta function of t^2, but that has no derivatives at t = 0.
struct LogStudentSf {
  template <class A, class B, class Number = JetOf<A, B>>
  Number operator()(const A& t, const B& df) const {
    const Number log_pdf = log_student_pdf(t, df);
    const auto t2 = square(t);
    const auto central = t2 < min(value_of(df), 6.0);
    const auto by_series = [&] {  // 8.17.8, for the area between 0 and t
      const Number share = select(central, t2 / (df + t2), 0.0);
      const auto ratio = [&](int n) { return share * ((df + (2 * n - 1)) / (2 * n + 1)); };
      return log(0.5 - t * exp(log_pdf) * sum_series<Number>(ratio));
    };
    // Gauss's fraction for 8.17.9. Its terms are all positive, and as df grows it becomes
    // Laplace's.
    const auto by_fraction = [&] {
      const Number odds = select(central, 0.0, df / t2);
      const auto k = [&](int n) {
        return odds * (n * (df + (n - 1)) / ((df + (2 * n - 2)) * (df + 2 * n)));
      };
      const Number tail = log_pdf + log((1.0 + t2 / df) / abs(t) * continued_fraction<Number>(k));
      return select(t > 0.0, tail, log1mexp(tail));
    };
    return choose(central, by_series, by_fraction);
  }
};

}  // namespace detail

// The logarithms of the regularized incomplete gamma functions P(a, y) and Q(a, y).
template <Real A, Real B>
NESTIM_INLINE auto log_gamma_p(const A& a, const B& y) {
  return out_of_line(detail::LogGammaTail<false>{}, a, y);
}

template <Real A, Real B>
NESTIM_INLINE auto log_gamma_q(const A& a, const B& y) {
  return out_of_line(detail::LogGammaTail<true>{}, a, y);
}

// The logarithm of the probability that Student's t exceeds `t`.
template <Real A, Real B>
NESTIM_INLINE auto log_student_sf(const A& t, const B& df) {
  return out_of_line(detail::LogStudentSf{}, t, df);
}

}  // namespace nestim
