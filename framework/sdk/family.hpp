// What a family of distributions declares, and the forms, plain and shifted, in which it is served.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include <nestim/sdk/side.hpp>
#include <nestim/sdk/special.hpp>
#include <nestim/sdk/summary.hpp>

namespace nestim {

// Counts are 0, 1, 2 and so on. On them and on the integers, a family's density is a mass.
enum class Support { real, positive, counts, integers };

// A parameter that may be any real number, any positive one, or any between 0 and 1.
constexpr nestim_parameter real(const char* name, std::uint32_t role = NESTIM_SHAPE) {
  return {name, role, -infinity, infinity};
}
constexpr nestim_parameter positive(const char* name, std::uint32_t role = NESTIM_SHAPE) {
  return {name, role, 0, infinity};
}
constexpr nestim_parameter proportion(const char* name) { return {name, NESTIM_SHAPE, 0, 1}; }

// A column that a family reads beside x. Without a fallback, a plan must name one.
struct DataColumn {
  const char* name;
  double fallback = not_a_number;
};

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

template <class Family>
constexpr auto data_of() {
  if constexpr (requires { Family::data.front().fallback; }) {
    return Family::data;
  } else {
    return std::array<DataColumn, 0>{};
  }
}

template <class Family>
inline constexpr std::size_t argument_count = Family::parameters.size() + data_of<Family>().size();

template <class Family, class = std::make_index_sequence<Family::parameters.size()>,
          class = std::make_index_sequence<argument_count<Family>>>
struct Members;

// Which functions a family has. One that is there but takes other arguments is an error.
// k counts the parameters, and n the arguments: the parameters and then the data columns.
template <class Family, std::size_t... k, std::size_t... n>
struct Members<Family, std::index_sequence<k...>, std::index_sequence<n...>> {
  static constexpr Constant<Pack> x{};
  static constexpr Constant<double> p{};
  template <std::size_t index>
  static constexpr std::conditional_t<(index < sizeof...(k)), Constant<double>, Constant<Pack>>
      argument{};

  static constexpr bool log_pdf = requires(const Family& f) { f.log_pdf(x, argument<n>...); };
  static constexpr bool log_cdf = requires(const Family& f) { f.log_cdf(x, argument<n>...); };
  static constexpr bool log_sf = requires(const Family& f) { f.log_sf(x, argument<n>...); };
  static constexpr bool penalty = requires(const Family& f) { f.penalty(argument<k>...); };
  static constexpr bool quantile = requires(const Family& f) { f.quantile(x, argument<n>...); };
  static constexpr bool rough_quantile =
      requires(const Family& f) { f.rough_quantile(x, argument<n>...); };
  static constexpr bool cdf = log_cdf || log_sf;
  static constexpr bool log_pdf_in_x =
      requires(const Family& f) { f.log_pdf(variable<0>(Pack()), Repeat<decltype(x), n>(x)...); };
  static constexpr bool contact =
      requires(const Family& f) { f.contact(Side::lower, Repeat<double, k>()...); };
  static constexpr bool from_function =
      requires(const Family& f) { f.support_from(argument<n>...); };
  static constexpr bool to_function = requires(const Family& f) { f.support_to(argument<n>...); };
  static constexpr bool from_fixed = requires { Family::support_from.kind; };
  static constexpr bool to_fixed = requires { Family::support_to.kind; };
  static constexpr bool ends = from_function || to_function || from_fixed || to_fixed;
  static constexpr bool options = requires { Family::options; };
};

// A family with options is made anew for each instance, whose context it is. Others are empty.
template <class Family>
const Family& family_of([[maybe_unused]] const void* context) {
  if constexpr (Members<Family>::options) {
    return *static_cast<const Family*>(context);
  } else {
    static constexpr Family empty{};
    return empty;
  }
}

constexpr std::uint32_t other_tail(std::uint32_t function) {
  return function == NESTIM_LOG_SF ? NESTIM_LOG_CDF : NESTIM_LOG_SF;
}

// The logarithm of 1 less the probability whose logarithm this is.
auto log_complement(const auto& tail) { return select(tail < -708.0, 0.0, log1mexp(tail)); }

// The family's log-density, log-cdf or log-survival. Either tail gives the other.
// No call on the way from a loop to a family's function is NESTIM_INLINE: GCC would then compile
// the two in either order, and `flatten` can leave a later function out of line.
template <std::uint32_t function, class Family>
auto log_function(const Family& family, const auto& x, const auto&... arguments) {
  if constexpr (function == NESTIM_LOG_PDF) {
    return family.log_pdf(x, arguments...);
  } else if constexpr (function == NESTIM_LOG_CDF && Members<Family>::log_cdf) {
    return family.log_cdf(x, arguments...);
  } else if constexpr (function == NESTIM_LOG_SF && Members<Family>::log_sf) {
    return family.log_sf(x, arguments...);
  } else {
    return log_complement(log_function<other_tail(function)>(family, x, arguments...));
  }
}

// The nearest value well inside the domain.
inline double into_domain(double value, const nestim_parameter& domain) {
  if (value > domain.lower && value < domain.upper) return value;
  const double margin = min(1.0, 0.01 * (domain.upper - domain.lower));
  if (value >= domain.upper && domain.upper < infinity) return domain.upper - margin;
  return domain.lower > -infinity ? domain.lower + margin : min(0.0, domain.upper - margin);
}

// A closed domain includes its finite edges.
template <bool is_closed = false>
[[gnu::noinline]] bool all_inside(const double* values, std::size_t rows,
                                  const nestim_parameter& domain) {
  constexpr double largest = std::numeric_limits<double>::max();
  const Pack lower = is_closed ? max(domain.lower, -largest) : domain.lower;
  const Pack upper = is_closed ? min(domain.upper, largest) : domain.upper;
  for (std::size_t row = 0; row < rows; row += lanes) {
    const Pack value = load_row(values, row, rows);
    if (!all(is_closed ? value >= lower && value <= upper : value > lower && value < upper))
      return false;
  }
  return true;
}

// A family as it is, or with a shift before its own parameters.
template <class FamilyType, bool is_shifted>
struct Form {
  using Family = FamilyType;
  static constexpr bool shifted = is_shifted;
  static constexpr bool is_positive = Family::support == Support::positive;
  static constexpr bool is_discrete =
      Family::support == Support::counts || Family::support == Support::integers;
  static constexpr std::size_t first_own = shifted ? 1 : 0;
  static constexpr std::size_t own_count = Family::parameters.size();
  static constexpr std::size_t count = first_own + own_count;
  static constexpr std::size_t data_count = data_of<Family>().size();
  static constexpr std::uint32_t choice_count = [] {
    if constexpr (requires { Family::choice_count; }) return std::uint32_t{Family::choice_count};
    return 0U;
  }();

  static constexpr auto parameters = [] {
    std::array<nestim_parameter, count> list{real("shift", NESTIM_SHIFT)};
    for (std::size_t k = 0; k < own_count; ++k) list[first_own + k] = Family::parameters[k];
    return list;
  }();

  // The value that the family sees. parameter(Index<k>) gives parameter k, and after the last of
  // those the data columns.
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

  // Calls `function` with the family's own parameters, or with those and the data columns.
  template <std::size_t taken = own_count>
  static auto with_own(auto parameter, auto function) {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
      return function(parameter(Index<first_own + k>{})...);
    }(std::make_index_sequence<taken>{});
  }
  static auto with_arguments(auto parameter, auto function) {
    return with_own<own_count + data_count>(parameter, function);
  }

  static bool allows(std::size_t k, double value) {
    return value > parameters[k].lower && value < parameters[k].upper;
  }

  // Whether every value of every parameter is in its domain.
  NESTIM_INLINE static bool allows(const nestim_block& block) {
    for (std::size_t k = 0; k < count; ++k) {
      if ((block.varying >> k & 1U) == 0) {
        if (!allows(k, *block.parameters[k])) return false;
      } else if (!allows_column(k, block.parameters[k], block.rows)) {
        return false;
      }
    }
    return true;
  }

 private:
  NESTIM_INLINE static bool allows_column(std::size_t k, const double* values, std::size_t rows) {
    if constexpr (requires { Family::closed_domain; }) {
      static_assert(Family::closed_domain.size() == own_count,
                    "`closed_domain` needs one entry for each parameter");
      if (k + 1 > first_own && Family::closed_domain[k - first_own])
        return all_inside<true>(values, rows, parameters[k]);
    }
    return all_inside(values, rows, parameters[k]);
  }
};

}  // namespace detail
}  // namespace nestim
