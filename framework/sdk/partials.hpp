// The chain rule for functions of several arguments, and so a way to bring one's own.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include <nestim/sdk/jet.hpp>

namespace nestim {

// A function of `count` arguments at one point. The second derivatives are the rows of the lower
// triangle: (0, 0), (1, 0), (1, 1), (2, 0) and so on.
template <std::size_t count, class T = double>
struct Partials {
  T value;
  std::array<T, count> slopes;
  std::array<T, count*(count + 1) / 2> curvatures;
};

namespace detail {

// These slots, and every second derivative that their first derivatives can give.
constexpr Slots closure(Slots slots) { return product_slots(slots, slots); }

// The derivative in the variable of `slot` of f's own derivative in its argument `l`.
template <std::size_t l, std::size_t slot, std::size_t... k>
NESTIM_INLINE auto slope_of_slope(std::index_sequence<k...> /*arguments*/, const auto& f,
                                  const auto&... a) {
  return (... +
          (part<second_column(max_variables, std::max(k, l), std::min(k, l))>(f) * part<slot>(a)));
}

template <std::size_t slot, std::size_t... k>
NESTIM_INLINE auto composed_part(std::index_sequence<k...> arguments, const auto& f,
                                 const auto&... a) {
  if constexpr (slot == 0) {
    return part<0>(f);
  } else {
    const auto linear = (... + (part<1 + k>(f) * part<slot>(a)));
    if constexpr (is_second(slot)) {
      constexpr auto ij = factors(slot);
      return (linear + ... +
              (slope_of_slope<k, ij.first>(arguments, f, a...) * part<ij.second>(a)));
    } else {
      return linear;
    }
  }
}

// f(a...), where `f` is a jet whose variable k is argument k. It is a jet only if one of those is.
template <class F, Real... A>
NESTIM_INLINE auto compose(const F& f, const A&... a) {
  if constexpr (WithJet<A...>) {
    return make_jet<PartOf<F, A...>, closure((slots_of<A> | ...))>(
        [&](auto slot) NESTIM_INLINE_LAMBDA {
          return composed_part<slot>(std::index_sequence_for<A...>{}, f, a...);
        });
  } else {
    return value_of(f);
  }
}

template <std::size_t count, class T>
NESTIM_INLINE auto as_jet(const Partials<count, T>& f) {
  return make_jet<T, closure(only(1 + count) - 1)>([&](auto slot) NESTIM_INLINE_LAMBDA {
    if constexpr (slot == 0) {
      return f.value;
    } else if constexpr (is_second(slot)) {
      return f.curvatures[slot - second_column(max_variables, 0, 0)];
    } else {
      return f.slopes[slot - 1];
    }
  });
}

// function(values...), which takes doubles and gives a jet of doubles, in each lane.
template <Slots slots, class... T>
NESTIM_INLINE auto gather_lanes(const auto& function, T... values) {
  if constexpr (std::is_same_v<PartOf<T...>, double>) {
    return function(values...);
  } else {
    Jet<Pack, slots> result = 0.0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Jet<double, slots> one = function(Pack(values)[lane]...);
      for (std::size_t n = 0; n < result.size; ++n) result.parts[n].raw[lane] = one.parts[n];
    }
    return result;
  }
}

}  // namespace detail

// The chain rule: f(a...), given f at the values of the arguments.
template <std::size_t count, class T, Real... A>
  requires(sizeof...(A) == count)
NESTIM_INLINE auto chain(const Partials<count, T>& f, const A&... a) {
  return detail::compose(detail::as_jet(f), a...);
}

// function(a...), for a function that takes plain doubles and gives their Partials.
template <class Function, Real... A>
NESTIM_INLINE auto with_derivatives(Function function, const A&... a) {
  const auto at = [&](auto... values) {
    const Partials<sizeof...(A)> f = function(values...);
    return detail::as_jet(f);
  };
  constexpr Slots slots = detail::closure(detail::only(1 + sizeof...(A)) - 1);
  return detail::compose(detail::gather_lanes<slots>(at, value_of(a)...), a...);
}

}  // namespace nestim
