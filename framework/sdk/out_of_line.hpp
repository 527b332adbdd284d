// Functions of two arguments that are too long to repeat in every loop, or that must branch.
#pragma once

#include <nestim/sdk/jet.hpp>

namespace nestim {
namespace detail {

inline constexpr Slots two_variables = product_slots(0b111, 0b111);

// The chain rule for f(a, b), where `f` is a jet in variables 0 and 1.
template <class T, class A, class B>
NESTIM_INLINE auto chain(const Jet<T, two_variables>& f, const A& a, const B& b) {
  constexpr Slots slots = product_slots(slots_of<A> | slots_of<B>, slots_of<A> | slots_of<B>);
  return make_jet<T, slots>([&](auto slot) NESTIM_INLINE_LAMBDA {
    if constexpr (slot == 0) {
      return part<0>(f);
    } else {
      const auto linear = part<1>(f) * part<slot>(a) + part<2>(f) * part<slot>(b);
      if constexpr (is_second(slot)) {
        constexpr auto ij = factors(slot);
        const auto faa = part<second_column(max_variables, 0, 0)>(f);
        const auto fab = part<second_column(max_variables, 1, 0)>(f);
        const auto fbb = part<second_column(max_variables, 1, 1)>(f);
        return linear + (faa * part<ij.first>(a) + fab * part<ij.first>(b)) * part<ij.second>(a) +
               (fab * part<ij.first>(a) + fbb * part<ij.first>(b)) * part<ij.second>(b);
      } else {
        return linear;
      }
    }
  });
}

template <class Function, Slots slots, class T>
[[gnu::const, gnu::noinline, gnu::flatten]] Jet<T, slots> evaluate_pair(T a, T b) noexcept {
  if constexpr (slots == 1) {
    return Function{}(Constant<T>(a), Constant<T>(b));
  } else {
    return Function{}(variable<0>(a), variable<1>(b));
  }
}

template <class Function>
struct EachLane {
  template <class A, class B>
  auto operator()(const A& a, const B& b) const {
    constexpr Slots slots = slots_of<A> == 1 ? 1 : two_variables;
    if constexpr (std::is_same_v<PartOf<A>, double>) {
      return evaluate_pair<Function, slots>(value_of(a), value_of(b));
    } else {
      Jet<Pack, slots> result = 0.0;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const auto one = evaluate_pair<Function, slots>(value_of(a)[lane], value_of(b)[lane]);
        for (std::size_t n = 0; n < result.size; ++n) result.parts[n].raw[lane] = one.parts[n];
      }
      return result;
    }
  }
};

}  // namespace detail

// The type that holds any function of jets of these types.
template <class A, class B>
using JetOf =
    decltype(std::declval<A>() * std::declval<B>() * std::declval<A>() * std::declval<B>());

// function(a, b), compiled once whatever its arguments depend on. The function has no state, and
// takes two jets. Where it needs one type for its variables, that is JetOf<A, B>.
template <class Function, class A, class B>
  requires WithJet<A, B>
NESTIM_INLINE auto out_of_line(Function /*function*/, const A& a, const B& b) {
  using T = detail::PartOf<A, B>;
  if constexpr ((detail::slots_of<A> | detail::slots_of<B>) == 1) {
    return detail::evaluate_pair<Function, 1, T>(value_of(a), value_of(b));
  } else {
    return detail::chain(
        detail::evaluate_pair<Function, detail::two_variables, T>(value_of(a), value_of(b)), a, b);
  }
}

// The same, but the jets are of doubles, so that the function may branch and loop on them.
template <class Function, class A, class B>
  requires WithJet<A, B>
NESTIM_INLINE auto lane_by_lane(Function /*function*/, const A& a, const B& b) {
  return out_of_line(detail::EachLane<Function>{}, a, b);
}

}  // namespace nestim
