// Functions of several arguments that are too long to repeat in every loop, or that must branch.
#pragma once

#include <cstddef>
#include <utility>

#include <nestim/sdk/partials.hpp>

namespace nestim {

// The type that holds any function of numbers of these types.
template <class... A>
using JetOf = Jet<detail::PartOf<A...>, detail::closure((detail::slots_of<A> | ...))>;

namespace detail {

// An argument as a function sees it: variable `index`, unless nothing depends on it.
template <std::size_t index, class A>
using Argument = Jet<double, slots_of<A> == 1 ? 1 : 1 | only(1 + index)>;

template <class Given, class T>
NESTIM_INLINE Jet<T, slots_of<Given>> argument_at(T value) {
  Jet<T, slots_of<Given>> jet = value;
  if constexpr (jet.size > 1) jet.parts[1] = 1.0;
  return jet;
}

template <class Function, class... Given>
struct OutOfLine {
  static constexpr Slots slots = closure((slots_of<Given> | ...));

  template <class... T>
  [[gnu::const, gnu::noinline, gnu::flatten]] static Jet<PartOf<T...>, slots> at(
      T... values) noexcept {
    return Function{}(argument_at<Given>(values)...);
  }
};

template <class Function, class... A, std::size_t... k>
OutOfLine<Function, Argument<k, A>...> out_of_line_for(std::index_sequence<k...>);

// It is the same type for all arguments of which the same ones have derivatives.
template <class Function, class... A>
using OutOfLineFor = decltype(out_of_line_for<Function, A...>(std::index_sequence_for<A...>{}));

template <class Function>
struct EachLane {
  template <class... A>
  auto operator()(const A&... a) const {
    using Call = OutOfLineFor<Function, A...>;
    return gather_lanes<Call::slots>([](auto... values) { return Call::at(values...); },
                                     value_of(a)...);
  }
};

}  // namespace detail

// function(a...), compiled once whatever its arguments depend on. The function has no state, and
// takes jets. Where it needs one type for its variables, that is JetOf<A...>.
template <class Function, Real... A>
NESTIM_INLINE auto out_of_line(Function /*function*/, const A&... a) {
  using T = detail::PartOf<A...>;
  return detail::compose(detail::OutOfLineFor<Function, A...>::at(T(value_of(a))...), a...);
}

// The same, but the jets are of doubles, so that the function may branch and loop on them.
template <class Function, Real... A>
NESTIM_INLINE auto lane_by_lane(Function /*function*/, const A&... a) {
  return out_of_line(detail::EachLane<Function>{}, a...);
}

}  // namespace nestim
