// Jets: numbers that carry their first and second derivatives.
//
// A jet's type says which derivatives can differ from zero, and only those are stored or computed.
// An expression of parameters alone is a jet of doubles, which the compiler moves out of a loop
// over rows; it becomes a jet of packs where it meets the data.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <nestim/sdk/pack.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

// A set of slots, which are numbered as the ABI's columns for the most variables there can be.
using Slots = std::uint64_t;

template <std::size_t value>
using Index = std::integral_constant<std::size_t, value>;

template <class T, Slots slots>
struct Jet;

namespace detail {

// Their 45 columns fit the bits of Slots.
inline constexpr std::size_t max_variables = 8;

constexpr Slots only(std::size_t slot) { return Slots{1} << slot; }
constexpr bool is_second(std::size_t slot) { return slot > max_variables; }

constexpr std::size_t nth_slot(Slots slots, std::size_t n) {
  for (; n > 0; --n) slots &= slots - 1;
  return std::countr_zero(slots);
}

// The slots of the first derivatives i and j, given that of the second derivative (i, j).
constexpr std::pair<std::size_t, std::size_t> factors(std::size_t slot) {
  std::size_t i = 0;
  while (second_column(max_variables, i + 1, 0) <= slot) ++i;
  return {1 + i, 1 + slot - second_column(max_variables, i, 0)};
}

constexpr Slots product_slots(Slots a, Slots b) {
  Slots slots = a | b;
  for (std::size_t i = 0; i < max_variables; ++i) {
    for (std::size_t j = 0; j < max_variables; ++j) {
      if ((a & only(1 + i)) == 0 || (b & only(1 + j)) == 0) continue;
      slots |= only(second_column(max_variables, i < j ? j : i, i < j ? i : j));
    }
  }
  return slots;
}

// Every derivative in the first `count` variables. Such a jet's parts are the ABI's columns.
constexpr Slots dense_slots(std::size_t count) {
  return product_slots(only(count + 1) - 1, only(count + 1) - 1);
}

// A derivative that is known to vanish. Unlike 0.0, it drops out of arithmetic.
struct Zero {};

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_same_v<T, Pack>;

// clang-format off
NESTIM_INLINE Zero operator-(Zero /*a*/) { return {}; }
NESTIM_INLINE Zero operator+(Zero /*a*/, Zero /*b*/) { return {}; }
NESTIM_INLINE Zero operator-(Zero /*a*/, Zero /*b*/) { return {}; }
NESTIM_INLINE Zero operator*(Zero /*a*/, Zero /*b*/) { return {}; }
template <Plain T> NESTIM_INLINE T operator+(T a, Zero /*b*/) { return a; }
template <Plain T> NESTIM_INLINE T operator+(Zero /*a*/, T b) { return b; }
template <Plain T> NESTIM_INLINE T operator-(T a, Zero /*b*/) { return a; }
template <Plain T> NESTIM_INLINE T operator-(Zero /*a*/, T b) { return -b; }
template <Plain T> NESTIM_INLINE Zero operator*(T /*a*/, Zero /*b*/) { return {}; }
template <Plain T> NESTIM_INLINE Zero operator*(Zero /*a*/, T /*b*/) { return {}; }
template <Plain T> NESTIM_INLINE T stored(T part) { return part; }
NESTIM_INLINE double stored(Zero /*part*/) { return 0; }
// clang-format on

template <class A>
struct Traits {
  using Part = std::conditional_t<std::is_same_v<A, Pack> || std::is_same_v<A, Mask>, Pack, double>;
  static constexpr Slots slots = 1;
  static constexpr bool is_jet = false;
};

template <class T, Slots jet_slots>
struct Traits<Jet<T, jet_slots>> {
  using Part = T;
  static constexpr Slots slots = jet_slots;
  static constexpr bool is_jet = true;
};

template <class A>
  requires requires { typename A::Base; }
struct Traits<A> : Traits<typename A::Base> {};

template <class A>
inline constexpr Slots slots_of = Traits<A>::slots;

// Pack if any of the types has lanes, and double otherwise.
template <class... A>
using PartOf =
    std::conditional_t<(std::is_same_v<typename Traits<A>::Part, Pack> || ...), Pack, double>;

}  // namespace detail

// A double, a pack, or a jet of either.
template <class A>
concept Real = detail::Plain<A> || detail::Traits<A>::is_jet;

template <class... A>
concept WithJet = (Real<A> && ...) && (detail::Traits<A>::is_jet || ...);

template <std::size_t slot, Real A>
NESTIM_INLINE auto part(const A& a) {
  constexpr Slots slots = detail::slots_of<A>;
  if constexpr ((slots & detail::only(slot)) == 0) {
    return detail::Zero{};
  } else if constexpr (WithJet<A>) {
    constexpr int position = std::popcount(slots & (detail::only(slot) - 1));
    return a.parts[position];
  } else {
    return static_cast<detail::PartOf<A>>(a);
  }
}

template <Real A>
NESTIM_INLINE auto value_of(const A& a) {
  return part<0>(a);
}

template <class T, Slots slots>
struct Jet {
  static constexpr std::size_t size = std::popcount(slots);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array's accessors slow every build
  T parts[size];

  Jet() = default;

  // Sets each part to rule(Index<slot>).
  template <class Rule, std::size_t... n>
  NESTIM_INLINE Jet(Rule rule, std::index_sequence<n...> /*positions*/)
      : parts{detail::stored(rule(Index<detail::nth_slot(slots, n)>{}))...} {}

  // Anything with fewer derivatives or lanes converts.
  template <Real A>
    requires((detail::slots_of<A> & ~slots) == 0 && std::is_same_v<detail::PartOf<A, T>, T>)
  NESTIM_INLINE Jet(const A& a)
      : Jet([&](auto slot) NESTIM_INLINE_LAMBDA { return part<slot>(a); },
            std::make_index_sequence<size>{}) {}
};

template <class T, Slots slots, class Rule>
NESTIM_INLINE Jet<T, slots> make_jet(Rule rule) {
  return {rule, std::make_index_sequence<Jet<T, slots>::size>{}};
}

// A jet with no derivatives.
template <class T>
using Constant = Jet<T, 1>;

// Variable number `index`, at `value`.
template <std::size_t index, class T>
NESTIM_INLINE auto variable(T value) {
  Jet<T, 1 | detail::only(1 + index)> jet;
  jet.parts[0] = value;
  jet.parts[1] = 1.0;
  return jet;
}

// ---- Arithmetic -------------------------------------------------------------------------------

template <class T, Slots slots>
NESTIM_INLINE auto operator-(const Jet<T, slots>& a) {
  return make_jet<T, slots>([&](auto slot) NESTIM_INLINE_LAMBDA { return -part<slot>(a); });
}

template <class A, class B>
  requires WithJet<A, B>
NESTIM_INLINE auto operator+(const A& a, const B& b) {
  return make_jet<detail::PartOf<A, B>, detail::slots_of<A> | detail::slots_of<B>>(
      [&](auto slot) NESTIM_INLINE_LAMBDA { return part<slot>(a) + part<slot>(b); });
}

template <class A, class B>
  requires WithJet<A, B>
NESTIM_INLINE auto operator-(const A& a, const B& b) {
  return make_jet<detail::PartOf<A, B>, detail::slots_of<A> | detail::slots_of<B>>(
      [&](auto slot) NESTIM_INLINE_LAMBDA { return part<slot>(a) - part<slot>(b); });
}

template <class A, class B>
  requires WithJet<A, B>
NESTIM_INLINE auto operator*(const A& a, const B& b) {
  constexpr Slots slots = detail::product_slots(detail::slots_of<A>, detail::slots_of<B>);
  return make_jet<detail::PartOf<A, B>, slots>([&](auto slot) NESTIM_INLINE_LAMBDA {
    if constexpr (slot == 0) {
      return part<0>(a) * part<0>(b);
    } else if constexpr (!detail::is_second(slot)) {
      return part<0>(a) * part<slot>(b) + part<slot>(a) * part<0>(b);
    } else {
      constexpr auto ij = detail::factors(slot);
      return part<ij.first>(a) * part<ij.second>(b) + part<ij.second>(a) * part<ij.first>(b) +
             part<0>(a) * part<slot>(b) + part<slot>(a) * part<0>(b);
    }
  });
}

// A function of one variable at one point.
template <class T>
struct Taylor {
  T value, slope, curvature;
};

// The chain rule: f(a), given f at the value of `a`.
template <class T, Real A>
NESTIM_INLINE auto chain(const Taylor<T>& f, const A& a) {
  if constexpr (WithJet<A>) {
    constexpr Slots slots = detail::product_slots(detail::slots_of<A>, detail::slots_of<A>);
    return make_jet<detail::PartOf<T, A>, slots>([&](auto slot) NESTIM_INLINE_LAMBDA {
      if constexpr (slot == 0) {
        return f.value;
      } else if constexpr (!detail::is_second(slot)) {
        return f.slope * part<slot>(a);
      } else {
        constexpr auto ij = detail::factors(slot);
        return f.curvature * part<ij.first>(a) * part<ij.second>(a) + f.slope * part<slot>(a);
      }
    });
  } else {
    return f.value;
  }
}

template <class A, class B>
  requires WithJet<A, B>
NESTIM_INLINE auto operator/(const A& a, const B& b) {
  using T = detail::PartOf<B>;
  const T inverse = 1.0 / value_of(b);
  const T square = inverse * inverse;
  return a * chain(Taylor<T>{inverse, -square, 2.0 * inverse * square}, b);
}

// `value`, in a type that can hold any function of the others: the start of a sum or a product.
template <Real A, Real... B>
NESTIM_INLINE auto accumulator(const A& value, const B&... /*others*/) {
  constexpr Slots slots = (detail::slots_of<A> | ... | detail::slots_of<B>);
  return Jet<detail::PartOf<A, detail::PartOf<B...>>, detail::product_slots(slots, slots)>(value);
}

namespace detail {

template <class A, class B>
NESTIM_INLINE A& assign(A& a, const B& b) {
  constexpr bool fits = Traits<A>::is_jet && (slots_of<B> & ~slots_of<A>) == 0 &&
                        std::is_same_v<PartOf<A, B>, PartOf<A>>;
  static_assert(fits,
                "the left side has no room for the result's derivatives or rows: declare it as "
                "auto sum = accumulator(0.0, x, each_parameter...)");
  if constexpr (fits && requires { a.logarithm; }) {
    a = {b, log(b.parts[0])};
  } else if constexpr (fits) {
    a = b;
  }
  return a;
}

}  // namespace detail

#define NESTIM_COMPOUND(compound, op)                    \
  template <class A, class B>                            \
    requires WithJet<A, B>                               \
  NESTIM_INLINE A& operator compound(A& a, const B& b) { \
    return detail::assign(a, a op b);                    \
  }
NESTIM_COMPOUND(+=, +)
NESTIM_COMPOUND(-=, -)
NESTIM_COMPOUND(*=, *)
NESTIM_COMPOUND(/=, /)
#undef NESTIM_COMPOUND

// ---- Comparing and choosing, by value ---------------------------------------------------------

#define NESTIM_COMPARISON(op)                              \
  template <class A, class B>                              \
    requires WithJet<A, B>                                 \
  NESTIM_INLINE auto operator op(const A& a, const B& b) { \
    return value_of(a) op value_of(b);                     \
  }
NESTIM_COMPARISON(<)
NESTIM_COMPARISON(<=)
NESTIM_COMPARISON(>)
NESTIM_COMPARISON(>=)
NESTIM_COMPARISON(==)
NESTIM_COMPARISON(!=)
#undef NESTIM_COMPARISON

// What is not chosen leaves no trace, even if it is NaN.
template <class Condition, class A, class B>
  requires WithJet<A, B>
NESTIM_INLINE auto select(Condition condition, const A& yes, const B& no) {
  return make_jet<detail::PartOf<Condition, A, B>, detail::slots_of<A> | detail::slots_of<B>>(
      [&](auto slot) NESTIM_INLINE_LAMBDA {
        return select(condition, detail::stored(part<slot>(yes)), detail::stored(part<slot>(no)));
      });
}

// As select(condition, yes(), no()), but calls only what some lane needs.
template <class Condition, class Yes, class No>
NESTIM_INLINE auto choose(Condition condition, Yes yes, No no) {
  decltype(select(condition, yes(), no())) result = 0.0;
  if (!all(condition)) result = no();
  if (any(condition)) result = select(condition, yes(), result);
  return result;
}

}  // namespace nestim
