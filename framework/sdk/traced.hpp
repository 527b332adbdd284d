// A number that records how it was calculated. Where a jet suits a few variables and many rows,
// this suits many variables at one point. It is a scalar, so `if` and loops work on it.
#pragma once

#include <array>
#include <compare>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <nestim/sdk/normal_tail.hpp>
#include <nestim/sdk/special.hpp>
#include <nestim/sdk/trace.hpp>

namespace nestim {

// One that depends on the variables lasts only as long as the call that received them.
class Traced {
 public:
  Traced() = default;
  template <class Plain>
    requires std::is_arithmetic_v<Plain>
  Traced(Plain constant) : value_(static_cast<double>(constant)) {}
  Traced(double value, detail::Trace* trace, std::size_t step)
      : value_(value), trace_(trace), step_(step) {}

  // When only the value is wanted, so are the variables.
  bool is_constant() const { return trace_ == nullptr; }
  std::size_t step() const { return step_; }
  // The plain number, without its derivatives.
  friend double value_of(const Traced& a) { return a.value_; }

  // The chain rule: f(a...), given f at the values of the arguments.
  template <std::size_t count, std::same_as<Traced>... A>
  NESTIM_INLINE static Traced of(const Partials<count>& f, const A&... a) {
    if ((a.is_constant() && ...)) return f.value;
    return recorded(f, {a...});
  }

  NESTIM_INLINE friend Traced operator+(const Traced& a) { return a; }
  NESTIM_INLINE friend Traced operator-(const Traced& a) { return of<1>({-a.value_, {-1}, {}}, a); }
  NESTIM_INLINE friend Traced operator+(const Traced& a, const Traced& b) {
    return of<2>({a.value_ + b.value_, {1, 1}, {}}, a, b);
  }
  NESTIM_INLINE friend Traced operator-(const Traced& a, const Traced& b) {
    return of<2>({a.value_ - b.value_, {1, -1}, {}}, a, b);
  }
  NESTIM_INLINE friend Traced operator*(const Traced& a, const Traced& b) {
    return of<2>({a.value_ * b.value_, {b.value_, a.value_}, {0, 1, 0}}, a, b);
  }
  NESTIM_INLINE friend Traced operator/(const Traced& a, const Traced& b) {
    const double ratio = a.value_ / b.value_;
    const double inverse = 1 / b.value_;
    const double slope = -ratio * inverse;
    return of<2>({ratio, {inverse, slope}, {0, -inverse * inverse, -2 * slope * inverse}}, a, b);
  }
  NESTIM_INLINE Traced& operator+=(const Traced& b) { return *this = *this + b; }
  NESTIM_INLINE Traced& operator-=(const Traced& b) { return *this = *this - b; }
  NESTIM_INLINE Traced& operator*=(const Traced& b) { return *this = *this * b; }
  NESTIM_INLINE Traced& operator/=(const Traced& b) { return *this = *this / b; }

  friend bool operator==(const Traced& a, const Traced& b) { return a.value_ == b.value_; }
  friend std::partial_ordering operator<=>(const Traced& a, const Traced& b) {
    return a.value_ <=> b.value_;
  }
  friend Traced select(bool condition, const Traced& yes, const Traced& no) {
    return condition ? yes : no;
  }
  friend Traced min(const Traced& a, const Traced& b) { return b < a ? b : a; }
  friend Traced max(const Traced& a, const Traced& b) { return a < b ? b : a; }

  template <bool keeps_derivatives = false>
  explicit operator double() const {
    static_assert(keeps_derivatives,
                  "a double has no room for derivatives: declare it as nestim::Traced, or write "
                  "value_of(x) where they do not matter");
    return value_;
  }

 private:
  template <std::size_t count>
  [[gnu::noinline]] static Traced recorded(const Partials<count>& f,
                                           const std::array<Traced, count>& a) {
    detail::Trace* trace = nullptr;
    for (std::size_t i = 0; i < count; ++i) {
      if (a[i].is_constant()) continue;
      trace = a[i].trace_;
      trace->link(a[i].step_, f.slopes[i]);
      for (std::size_t j = 0; j <= i; ++j)
        if (const double curvature = f.curvatures[i * (i + 1) / 2 + j];
            curvature != 0 && !a[j].is_constant())
          trace->bend(a[i].step_, a[j].step_, i == j ? curvature / 2 : curvature);
    }
    return {f.value, trace, trace->end_step(f.value)};
  }

  double value_ = 0;
  detail::Trace* trace_ = nullptr;
  std::size_t step_ = 0;
};

// Plain numbers, and at least one that is traced.
template <class... A>
concept WithTraced = (std::convertible_to<A, Traced> && ...) && (std::same_as<A, Traced> || ...);

// These exist to say what to write instead.
#define NESTIM_INTO_DOUBLE(compound)                 \
  template <std::same_as<Traced> B>                  \
  double& operator compound(double& a, const B& b) { \
    return a compound static_cast<double>(b);        \
  }
NESTIM_INTO_DOUBLE(+=)
NESTIM_INTO_DOUBLE(-=)
NESTIM_INTO_DOUBLE(*=)
NESTIM_INTO_DOUBLE(/=)
#undef NESTIM_INTO_DOUBLE

// function(a...), for a function that takes plain doubles and gives their Partials.
template <class Function, class... A>
  requires WithTraced<A...>
Traced with_derivatives(Function function, const A&... a) {
  return Traced::of<sizeof...(A)>(function(value_of(Traced(a))...), Traced(a)...);
}

namespace detail {

template <std::size_t index, class A>
NESTIM_INLINE auto as_argument(const A& a) {
  if constexpr (std::same_as<A, Traced>) {
    return variable<index>(value_of(a));
  } else {
    return static_cast<double>(a);
  }
}

// A function of jets at the values of the arguments.
template <class... A>
NESTIM_INLINE auto partials_of(auto function, const A&... a) {
  constexpr std::size_t count = sizeof...(A);
  const Jet<double, dense_slots(count)> jet = [&]<std::size_t... k>(std::index_sequence<k...>)
                                                  NESTIM_INLINE_LAMBDA {
                                                    return function(as_argument<k>(a)...);
                                                  }(std::index_sequence_for<A...>{});
  Partials<count> f{jet.parts[0]};
  std::copy_n(jet.parts + 1, count, f.slopes.begin());
  std::copy_n(jet.parts + 1 + count, f.curvatures.size(), f.curvatures.begin());
  return f;
}

// The first call lets the compiler leave the derivatives out, and gives the same value.
template <class... A>
NESTIM_INLINE Traced through_jets(auto function, const A&... a) {
  if ((Traced(a).is_constant() && ...)) return partials_of(function, a...).value;
  return Traced::of(partials_of(function, a...), Traced(a)...);
}

}  // namespace detail

// A negative base needs a constant power.
template <class A, class B>
  requires WithTraced<A, B>
Traced pow(const A& base, const B& power) {
  const Traced a = base;
  const Traced b = power;
  const double n = value_of(b);
  if (b.is_constant() || (value_of(a) == 0 && n > 0))
    return detail::through_jets([n](const auto& jet) { return pow(jet, n); }, a);
  Partials<2> f = detail::partials_of([](const auto&... jets) { return pow(jets...); }, a, b);
  f.value = std::pow(value_of(a), n);
  return Traced::of(f, a, b);
}

// Each is the function of jets that has the same name, and needs that one's header.
#define NESTIM_TRACED(name)                                                               \
  template <class... A>                                                                   \
    requires WithTraced<A...>                                                             \
  Traced name(const A&... a) {                                                            \
    return detail::through_jets([](const auto&... jets) { return name(jets...); }, a...); \
  }
// clang-format off
NESTIM_TRACED(square) NESTIM_TRACED(sqrt) NESTIM_TRACED(abs) NESTIM_TRACED(floor)
NESTIM_TRACED(exp) NESTIM_TRACED(expm1) NESTIM_TRACED(log) NESTIM_TRACED(log1p)
NESTIM_TRACED(sin) NESTIM_TRACED(cos) NESTIM_TRACED(tan) NESTIM_TRACED(atan) NESTIM_TRACED(tanh)
NESTIM_TRACED(erf) NESTIM_TRACED(erfc) NESTIM_TRACED(log_ndtr) NESTIM_TRACED(log_mills)
NESTIM_TRACED(log1mexp) NESTIM_TRACED(softplus) NESTIM_TRACED(log_add_exp) NESTIM_TRACED(xlogy)
NESTIM_TRACED(log_less_tangent) NESTIM_TRACED(log_gumbel_cdf)
NESTIM_TRACED(lgamma) NESTIM_TRACED(stirling_remainder) NESTIM_TRACED(log_rising_factorial)
NESTIM_TRACED(log1p_over) NESTIM_TRACED(expm1_over) NESTIM_TRACED(exprel2)
NESTIM_TRACED(log_gamma_p) NESTIM_TRACED(log_gamma_q)
NESTIM_TRACED(log_student_pdf) NESTIM_TRACED(log_student_sf)
NESTIM_TRACED(log_beta_p) NESTIM_TRACED(log_beta_q) NESTIM_TRACED(log_beta_pdf)
NESTIM_TRACED(log_loggamma_pdf) NESTIM_TRACED(log_loggamma_cdf)
NESTIM_TRACED(bessel_i) NESTIM_TRACED(log_bessel_i) NESTIM_TRACED(log_scaled_bessel_i)
NESTIM_TRACED(bessel_k) NESTIM_TRACED(log_bessel_k) NESTIM_TRACED(log_scaled_bessel_k)
NESTIM_TRACED(owens_t) NESTIM_TRACED(log_skew_normal_cdf)
#undef NESTIM_TRACED
// clang-format on

}  // namespace nestim
