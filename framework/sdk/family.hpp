// What a family of distributions declares, and the forms, plain and shifted, in which it is served.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <nestim/sdk/side.hpp>
#include <nestim/sdk/special.hpp>
#include <nestim/sdk/summary.hpp>

namespace nestim {

enum class Support { real, positive };

// A parameter that may be any real number, or any positive one.
constexpr nestim_parameter real(const char* name, std::uint32_t role = NESTIM_SHAPE) {
  return {name, role, -infinity, infinity};
}
constexpr nestim_parameter positive(const char* name, std::uint32_t role = NESTIM_SHAPE) {
  return {name, role, 0, infinity};
}

// Ends of the support, for `support_from` and `support_to`.
constexpr nestim_end end_at(double value) { return {.kind = NESTIM_END_CONSTANT, .value = value}; }
constexpr nestim_end end_at_parameter(std::uint32_t index) {
  return {.kind = NESTIM_END_PARAMETER, .parameter = index};
}
// The density never rises away from this end, whatever the parameters.
constexpr nestim_end as_mode(nestim_end end) {
  end.flags |= NESTIM_END_IS_MODE;
  return end;
}

// Names the parameter whose closed form an overload of `conditional` gives.
template <std::size_t index>
struct For {};

namespace detail {

template <class T, std::size_t>
using Repeat = T;

template <class Family, class = std::make_index_sequence<Family::parameters.size()>>
struct Members;

// Which functions a family has. One that is there but takes other arguments is an error.
template <class Family, std::size_t... k>
struct Members<Family, std::index_sequence<k...>> {
  static constexpr Constant<Pack> x{};
  static constexpr Constant<double> p{};

  static constexpr bool log_pdf = requires { Family::log_pdf(x, Repeat<decltype(p), k>(p)...); };
  static constexpr bool log_cdf = requires { Family::log_cdf(x, Repeat<decltype(p), k>(p)...); };
  static constexpr bool log_sf = requires { Family::log_sf(x, Repeat<decltype(p), k>(p)...); };
  static constexpr bool penalty = requires { Family::penalty(Repeat<decltype(p), k>(p)...); };
  static constexpr bool quantile = requires { Family::quantile(x, Repeat<decltype(p), k>(p)...); };
  static constexpr bool rough_quantile =
      requires { Family::rough_quantile(x, Repeat<decltype(p), k>(p)...); };
  static constexpr bool cdf = log_cdf || log_sf;
  static constexpr bool log_pdf_in_x =
      requires { Family::log_pdf(variable<0>(Pack()), Repeat<decltype(x), k>(x)...); };
  static constexpr bool contact =
      requires { Family::contact(Side::lower, Repeat<double, k>()...); };
  static constexpr bool from_function =
      requires { Family::support_from(Repeat<decltype(p), k>(p)...); };
  static constexpr bool to_function =
      requires { Family::support_to(Repeat<decltype(p), k>(p)...); };
  static constexpr bool from_fixed = requires { Family::support_from.kind; };
  static constexpr bool to_fixed = requires { Family::support_to.kind; };
  static constexpr bool ends = from_function || to_function || from_fixed || to_fixed;
};

// The family's log-density, log-cdf or log-survival. Either tail gives the other.
// No call on the way from a loop to a family's function is NESTIM_INLINE: GCC would then compile
// the two in either order, and `flatten` can leave a later function out of line.
template <class Family, std::uint32_t function>
auto log_function(const auto& x, const auto&... parameters) {
  if constexpr (function == NESTIM_LOG_PDF) {
    return Family::log_pdf(x, parameters...);
  } else if constexpr (function == NESTIM_LOG_CDF && Members<Family>::log_cdf) {
    return Family::log_cdf(x, parameters...);
  } else if constexpr (function == NESTIM_LOG_SF && Members<Family>::log_sf) {
    return Family::log_sf(x, parameters...);
  } else {
    constexpr auto other = function == NESTIM_LOG_SF ? NESTIM_LOG_CDF : NESTIM_LOG_SF;
    const auto tail = log_function<Family, other>(x, parameters...);
    return select(tail < -708.0, 0.0, log1mexp(tail));
  }
}

[[gnu::noinline]] inline bool all_inside(const double* values, std::size_t rows,
                                         const nestim_parameter& domain) {
  for (std::size_t row = 0; row < rows; row += lanes) {
    const Pack value = load_row(values, row, rows);
    if (!all(value > domain.lower && value < domain.upper)) return false;
  }
  return true;
}

// A family as it is, or with a shift before its own parameters.
template <class FamilyType, bool is_shifted>
struct Form {
  using Family = FamilyType;
  static constexpr bool shifted = is_shifted;
  static constexpr bool is_positive = Family::support == Support::positive;
  static constexpr std::size_t first_own = shifted ? 1 : 0;
  static constexpr std::size_t own_count = Family::parameters.size();
  static constexpr std::size_t count = first_own + own_count;

  static constexpr auto parameters = [] {
    std::array<nestim_parameter, count> list{real("shift", NESTIM_SHIFT)};
    for (std::size_t k = 0; k < own_count; ++k) list[first_own + k] = Family::parameters[k];
    return list;
  }();

  // The value that the family sees. parameter(Index<k>) gives parameter k.
  NESTIM_INLINE static auto less_shift(const auto& x, auto parameter) {
    if constexpr (shifted) {
      return x - parameter(Index<0>{});
    } else {
      return x;
    }
  }

  NESTIM_INLINE static auto plus_shift(const auto& x, auto parameter) {
    if constexpr (shifted) {
      return x + parameter(Index<0>{});
    } else {
      return x;
    }
  }

  // Calls `function` with the family's own parameters.
  static auto with_own(auto parameter, auto function) {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
      return function(parameter(Index<first_own + k>{})...);
    }(std::make_index_sequence<own_count>{});
  }

  static bool allows(std::size_t k, double value) {
    return value > parameters[k].lower && value < parameters[k].upper;
  }

  // Whether every value of every parameter is in its domain.
  NESTIM_INLINE static bool allows(const nestim_block& block) {
    for (std::size_t k = 0; k < count; ++k) {
      if ((block.varying >> k & 1U) == 0) {
        if (!allows(k, *block.parameters[k])) return false;
      } else if (!all_inside(block.parameters[k], block.rows, parameters[k])) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace detail
}  // namespace nestim
