// Turns a struct of mathematics into a distribution plugin.
//
//   struct Rayleigh {
//     static constexpr auto name = "rayleigh";
//     static constexpr auto support = Support::positive;
//     static constexpr std::array parameters{positive("scale", NESTIM_SCALE)};
//     static auto log_pdf(auto x, auto scale) {
//       return log(x) - 2 * log(scale) - 0.5 * square(x / scale);
//     }
//   };
//   NESTIM_DISTRIBUTION(Rayleigh)
//
// Each argument needs its own `auto`: they are jets of different types. A positive family is only
// asked about x > 0, and is also served with a shift. These members are optional:
//
//   summary                        one line for `nestim plugin list`
//   log_cdf, log_sf (x, ...)       either gives the other; keep relative accuracy near 0 too
//   quantile(p, ...)               otherwise the cdf is inverted
//   rough_quantile(p, ...)         where that inversion starts
//   start(const Summary&)           a guess, as a std::array<double, N>
//   further_starts(const Summary&)  a std::array or std::vector of more guesses, for several optima
//   conditional(For<k>, const Rows& exact, [const Rows& censored,] double...)
//                                  the maximum-likelihood value of parameter k, given the others
//   condense(const Summary&)        a Condensed: two values with the same sufficient statistics,
//                                  which then stand in for the rows
//   condenses_shifted = true       those two serve at any shift
//   penalty(...)                   what pml adds to the log-likelihood
//   limit                          the distribution reached as the shift, or else the shape,
//                                  runs off without end
//   pole_below = {-infinity, 1.0}  for each parameter, the value below which the density is
//                                  infinite at 0, as a std::array<double, N>
//   gaussian = true                the parameters are a mean and an sd
//   falling = true                 the density never rises, whatever the parameters
//   support_from, support_to       the ends of a real support, or the upper end of a positive one:
//                                  end_at(1.0), end_at_parameter(0), as_mode() of either, or a
//                                  function (...) that is infinite where there is no end. What
//                                  the other members give outside the ends is discarded
//   contact(Side, double...)       the Contact of the density with that end; replaces pole_below
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <limits>

#include <nestim/sdk/normal_tail.hpp>
#include <nestim/sdk/quantile.hpp>
#include <nestim/sdk/row_loops.hpp>

namespace nestim::detail {

template <class Form>
Rows rows_of(const auto& data, const double* parameters) {
  return {data.x, data.weights, data.rows, Form::shifted ? parameters[0] : 0.0,
          Form::is_positive ? 0.0 : -infinity};
}

// The nearest value well inside the domain.
inline double into_domain(double value, const nestim_parameter& domain) {
  if (value > domain.lower && value < domain.upper) return value;
  const double margin = min(1.0, 0.01 * (domain.upper - domain.lower));
  if (value >= domain.upper && domain.upper < infinity) return domain.upper - margin;
  return domain.lower > -infinity ? domain.lower + margin : min(0.0, domain.upper - margin);
}

template <class Form>
Summary sample_of(const nestim_sample& sample, double shift) {
  return {rows_of<Form>(sample, &shift), sample.units, sample.min - shift, sample.max - shift,
          sample.mean - shift,           sample.sd,    sample.skewness};
}

template <class Form>
nestim_status condense(void* /*context*/, const nestim_sample* sample,
                       nestim_condensed* result) noexcept {
  // Rounding the two would move all rows alike, which counts where they differ in few digits.
  if (!(sample->sd > 1e-5 * abs(sample->mean))) return NESTIM_UNSUPPORTED;
  const auto [low, high, constant] = *result = Form::Family::condense(sample_of<Form>(*sample, 0));
  const bool is_supported = !Form::is_positive || min(low, high) > 1e-150;
  return std::isfinite(low + high + constant) && is_supported ? NESTIM_OK : NESTIM_UNSUPPORTED;
}

template <class Form>
nestim_status start(void* /*context*/, const nestim_sample* sample, std::uint32_t index,
                    double* parameters) noexcept {
  using Family = typename Form::Family;
  const Summary summary = sample_of<Form>(*sample, Form::shifted ? parameters[0] : 0.0);
  std::array<double, Form::own_count> guess{};
  if (index == 0) {
    guess = Family::start(summary);
  } else if constexpr (requires { Family::further_starts(summary); }) {
    const auto further = Family::further_starts(summary);
    if (index > further.size()) return NESTIM_UNSUPPORTED;
    guess = further[index - 1];
  } else {
    return NESTIM_UNSUPPORTED;
  }
  for (std::size_t k = 0; k < guess.size(); ++k) {
    parameters[Form::first_own + k] = into_domain(guess[k], Family::parameters[k]);
  }
  return NESTIM_OK;
}

// Whether there is a closed form for the family's parameter k from these sets of rows.
template <class Family, std::size_t k, class... Sets>
inline constexpr bool has_conditional = []<std::size_t... n>(std::index_sequence<n...>) {
  return requires(Sets... sets) { Family::conditional(For<k>{}, sets..., Repeat<double, n>{}...); };
}(std::make_index_sequence<Family::parameters.size()>{});

template <class Family, std::size_t... k>
constexpr std::uint32_t conditional_mask(std::index_sequence<k...> /*parameters*/) {
  return (
      (has_conditional<Family, k, Rows> || has_conditional<Family, k, Rows, Rows> ? 1U << k : 0U) |
      ...);
}

template <class Form, std::size_t k = 0>
nestim_status conditional(void* context, std::uint32_t index, const nestim_block* exact,
                          const nestim_block* censored, double* parameters) noexcept {
  using Family = typename Form::Family;
  if (index != Form::first_own + k) {
    if constexpr (k + 1 < Form::own_count) {
      return conditional<Form, k + 1>(context, index, exact, censored, parameters);
    }
    return NESTIM_UNSUPPORTED;
  }
  const auto solve = [&](const auto&... sets) {
    const nestim_parameter support{.lower = Form::shifted ? parameters[0] : 0.0, .upper = infinity};
    if (Form::is_positive && !all_inside(exact->x, exact->rows, support)) return NESTIM_INFEASIBLE;
    const double value =
        Form::with_own([&](std::size_t n) { return parameters[n]; },
                       [&](auto... own) { return Family::conditional(For<k>{}, sets..., own...); });
    if (!Form::allows(index, value)) return NESTIM_INFEASIBLE;
    parameters[index] = value;
    return NESTIM_OK;
  };
  const nestim_block survivors = censored == nullptr ? nestim_block{} : *censored;
  if constexpr (has_conditional<Family, k, Rows, Rows>) {
    return solve(rows_of<Form>(*exact, parameters), rows_of<Form>(survivors, parameters));
  } else if constexpr (has_conditional<Family, k, Rows>) {
    if (survivors.rows == 0) return solve(rows_of<Form>(*exact, parameters));
  }
  return NESTIM_UNSUPPORTED;
}

template <class Form>
auto penalty_jet(const double* parameters) {
  return Form::with_own([&](auto k) { return variable<k>(parameters[k]); },
                        [](const auto&... own) { return Form::Family::penalty(own...); });
}

template <class Form>
nestim_status penalty(void* /*context*/, const double* parameters, double* totals) noexcept {
  each_column<Form::count, true>(penalty_jet<Form>(parameters),
                                 [=](std::size_t column, double part) { totals[column] = part; });
  return std::isfinite(totals[0]) ? NESTIM_OK : NESTIM_INFEASIBLE;
}

template <class Form>
constexpr nestim_distribution describe() {
  using Family = typename Form::Family;
  using Has = Members<Family>;
  nestim_distribution table{.size = sizeof(nestim_distribution),
                            .parameter_count = Form::count,
                            .parameter_size = sizeof(nestim_parameter),
                            .parameters = Form::parameters.data(),
                            .ends = {end_of<Form, Side::lower>(), end_of<Form, Side::upper>()},
                            .rows = rows<Form>,
                            .sum = sum<Form>};
  if constexpr (Has::cdf) table.flags |= NESTIM_HAS_CDF;
  if constexpr (requires { requires Family::gaussian; }) table.flags |= NESTIM_GAUSSIAN;
  if constexpr (Has::log_pdf_in_x) table.log_pdf_in_x = log_pdf_in_x<Form>;
  if constexpr (Has::ends) table.end_rows = end_rows<Form>;
  // Between declared ends the host inverts the cdf, through `rows`, which knows what lies outside.
  if constexpr (Has::quantile || (Has::cdf && !Has::ends)) table.quantile = quantile<Form>;
  if constexpr (requires(Summary sample) { Family::start(sample); }) table.start = start<Form>;
  if constexpr (constexpr auto mask =
                    conditional_mask<Family>(std::make_index_sequence<Form::own_count>{});
                mask != 0) {
    table.conditional = conditional<Form>;
    table.conditional_mask = mask << Form::first_own;
  }
  constexpr bool condenses = requires(Summary sample) { Family::condense(sample); };
  if constexpr (Form::shifted ? requires { requires Family::condenses_shifted; } : condenses)
    table.condense = condense<Form>;
  if constexpr (Has::penalty) {
    table.penalty = penalty<Form>;
    table.penalty_mask =
        slots_of<decltype(penalty_jet<Form>(nullptr))> >> 1 & (only(max_variables) - 1);
  }
  if constexpr (Form::shifted == Form::is_positive && requires { Family::limit; })
    table.limit = Family::limit;
  if constexpr (Has::contact || requires { Family::pole_below; }) table.contact = contact<Form>;
  return table;
}

template <class Family>
inline constexpr nestim_distribution shifted_table = describe<Form<Family, true>>();

// A name that both of its bases have is ambiguous, which reveals a member of any signature.
struct OptionalNames {
  int log_cdf, log_sf, quantile, rough_quantile, start, condense, conditional, penalty;
  int further_starts, support_from, support_to;
};
template <class Family>
struct NameProbe : Family, OptionalNames {};

#define NESTIM_CHECK_MEMBER(member, usable, signature)                \
  static_assert((usable) || requires { &NameProbe<Family>::member; }, \
                "`" #member "` must be: static " signature)

template <class Family>
constexpr bool check_functions() {
  using Has = Members<Family>;
  constexpr std::size_t count = Family::parameters.size();
  static_assert(Has::log_pdf,
                "a distribution needs: static auto log_pdf(auto x, auto each_parameter...)");
  NESTIM_CHECK_MEMBER(log_cdf, Has::log_cdf, "auto log_cdf(auto x, auto each_parameter...)");
  NESTIM_CHECK_MEMBER(log_sf, Has::log_sf, "auto log_sf(auto x, auto each_parameter...)");
  NESTIM_CHECK_MEMBER(quantile, Has::quantile, "auto quantile(auto p, auto each_parameter...)");
  NESTIM_CHECK_MEMBER(rough_quantile, Has::rough_quantile,
                      "auto rough_quantile(auto p, auto each_parameter...)");
  NESTIM_CHECK_MEMBER(penalty, Has::penalty, "auto penalty(auto each_parameter...)");
  constexpr bool has_start = requires(Summary sample) {
    { Family::start(sample) } -> std::same_as<std::array<double, count>>;
  };
  NESTIM_CHECK_MEMBER(start, has_start, "std::array<double, N> start(const Summary&)");
  constexpr bool has_further_starts = has_start && requires(Summary sample) {
    { Family::further_starts(sample).front() } -> std::convertible_to<std::array<double, count>>;
  };
  NESTIM_CHECK_MEMBER(
      further_starts, has_further_starts,
      "std::array<std::array<double, N>, M> further_starts(const Summary&), beside `start`");
  NESTIM_CHECK_MEMBER(support_from,
                      Family::support == Support::real && (Has::from_fixed || Has::from_function),
                      "constexpr auto support_from = end_at(...), or auto support_from(auto "
                      "each_parameter...), with Support::real");
  NESTIM_CHECK_MEMBER(
      support_to, Has::to_fixed || Has::to_function,
      "constexpr auto support_to = end_at(...), or auto support_to(auto each_parameter...)");
  constexpr bool has_condense = requires(Summary sample) {
    { Family::condense(sample) } -> std::same_as<Condensed>;
  };
  NESTIM_CHECK_MEMBER(condense, has_condense, "Condensed condense(const Summary&)");
  static_assert(
      !(has_condense && Has::ends),
      "two values cannot tell whether a sample is between declared ends: drop `condense`");
  NESTIM_CHECK_MEMBER(conditional, conditional_mask<Family>(std::make_index_sequence<count>{}) != 0,
                      "double conditional(For<k>, const Rows& exact, double each_parameter...)");
  return Has::log_pdf;
}
#undef NESTIM_CHECK_MEMBER

// Stops at the first fault, so that the compiler's message is short.
template <class Family>
constexpr bool check_family() {
  constexpr bool has_support = requires {
    { Family::support } -> std::convertible_to<Support>;
  };
  constexpr bool has_parameters = requires {
    { Family::parameters.front() } -> std::convertible_to<nestim_parameter>;
  };
  static_assert(
      has_support,
      "a distribution needs: static constexpr auto support = Support::positive; (or real)");
  static_assert(
      has_parameters,
      "a distribution needs: static constexpr std::array parameters{positive(\"a\"), ...};");
  if constexpr (has_support && has_parameters) {
    constexpr bool fits =
        Family::parameters.size() + (Family::support == Support::positive ? 1 : 0) <= max_variables;
    static_assert(fits, "`parameters` may have 8 entries, or 7 where a shift can be added");
    if constexpr (fits) return check_functions<Family>();
  }
  return false;
}

template <class Family>
constexpr nestim_distribution describe_family() {
  if constexpr (check_family<Family>()) {
    nestim_distribution table = describe<Form<Family, false>>();
    if constexpr (Family::support == Support::positive) table.shifted = &shifted_table<Family>;
    return table;
  }
  return {};
}

template <class Family>
inline constexpr nestim_distribution distribution_table = describe_family<Family>();

}  // namespace nestim::detail

#define NESTIM_DISTRIBUTION(Family)                                     \
  extern "C" NESTIM_EXPORT constinit const nestim_plugin nestim_entry = \
      ::nestim::detail::entry<Family>(NESTIM_KIND_DISTRIBUTION,         \
                                      &::nestim::detail::distribution_table<Family>);
