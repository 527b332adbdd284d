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
// asked about x > 0, or 0 if that end is closed, and is also served with a shift. A discrete one is
// asked about whole numbers.
// Below, `...` stands for each parameter and then each data column. These members are optional:
//
//   summary                        one line for `nestim plugin list`
//   log_cdf, log_sf (x, ...)       either gives the other; keep relative accuracy near 0 too.
//                                  Without both, the density is integrated or summed
//   quantile(p, ...)               otherwise the cdf is inverted
//   rough_quantile(p, ...)         where that inversion starts
//   draw(RandomSource&, double...) a random value; otherwise it is a random quantile
//   start(const Summary&)           a guess, as a std::array<double, N>
//   further_starts(const Summary&)  a std::array or std::vector of more guesses, for several optima
//   suggest(double x, double each_data...)
//                                  a Suggestion for the first parameter, from which curves start
//   conditional(For<k>, const Rows& exact, [const Rows& censored,] double each_parameter...)
//                                  the maximum-likelihood value of parameter k, given the others
//   condense(const Summary&)        a Condensed: two values with the same sufficient statistics,
//                                  which then stand in for the rows
//   condenses_shifted = true       those two serve at any shift
//   penalty(each_parameter...)     what pml adds to the log-likelihood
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
//   closed_ends = {true, true}     whether the lower and the upper end are in the support
//   contact(Side, double each_parameter...)
//                                  the Contact of the density with that end; replaces pole_below
//   closed_domain = {true, false}  for each parameter, whether the formulas hold on the edges of
//   its
//                                  domain too, to which a curve such as logistic(x) may round
//   data = {DataColumn{"trials", 1}}
//                                  the columns that it reads beside x, with their defaults
//   objection(double x, double each_data...)
//                                  why no parameters could give a row, or nullptr. x may be NaN
//   choice_count = 2               the first data column is a part of the response, from 0 to 1.
//                                  The density and both tails are joint with that choice
//   options                        a std::array of nestim_option. Their values go to a constructor,
//                                  Family(const double* options), which may throw to refuse them.
//                                  Functions that use them are const members instead of static
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <limits>
#include <memory>
#include <type_traits>

#include <nestim/sdk/normal_tail.hpp>
#include <nestim/sdk/quantile.hpp>
#include <nestim/sdk/single_rows.hpp>

namespace nestim::detail {

template <class Form>
Rows rows_of(const auto& given, const double* parameters) {
  return {given.x,
          given.weights,
          given.rows,
          Form::shifted ? parameters[0] : 0.0,
          Form::is_positive ? positive_floor<Form> : -infinity,
          Form::data_count > 0 ? given.data : nullptr};
}

template <class Form>
Summary sample_of(const nestim_sample& sample, double shift) {
  return {rows_of<Form>(sample, &shift), sample.units, sample.min - shift, sample.max - shift,
          sample.mean - shift,           sample.sd,    sample.skewness};
}

template <class Form>
nestim_status condense(void* context, const nestim_sample* sample,
                       nestim_condensed* result) noexcept {
  // Rounding the two would move all rows alike, which counts where they differ in few digits.
  if (!(sample->sd > 1e-5 * abs(sample->mean))) return NESTIM_UNSUPPORTED;
  const auto [low, high, constant] = *result =
      family_of<typename Form::Family>(context).condense(sample_of<Form>(*sample, 0));
  const bool is_supported = !Form::is_positive || min(low, high) > 1e-150;
  return std::isfinite(low + high + constant) && is_supported ? NESTIM_OK : NESTIM_UNSUPPORTED;
}

template <class Form>
nestim_status start(void* context, const nestim_sample* sample, std::uint32_t index,
                    double* parameters) noexcept {
  using Family = typename Form::Family;
  const auto& family = family_of<Family>(context);
  const Summary summary = sample_of<Form>(*sample, Form::shifted ? parameters[0] : 0.0);
  std::array<double, Form::own_count> guess{};
  if (index == 0) {
    guess = family.start(summary);
  } else if constexpr (requires { family.further_starts(summary); }) {
    const auto further = family.further_starts(summary);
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
  return requires(const Family& family, Sets... sets) {
    // NOLINTNEXTLINE(readability-static-accessed-through-instance): with options it is not static
    family.conditional(For<k>{}, sets..., Repeat<double, n>{}...);
  };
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
    if (Form::is_positive &&
        !all_inside<is_closed<Form, Side::lower>()>(exact->x, exact->rows, support))
      return NESTIM_INFEASIBLE;
    const double value =
        Form::with_own([&](std::size_t n) { return parameters[n]; },
                       [&](auto... own) {
                         return family_of<Family>(context).conditional(For<k>{}, sets..., own...);
                       });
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
auto penalty_jet(void* context, const double* parameters) {
  return Form::with_own([&](auto k) { return variable<k>(parameters[k]); },
                        [&](const auto&... own) {
                          return family_of<typename Form::Family>(context).penalty(own...);
                        });
}

template <class Form>
nestim_status penalty(void* context, const double* parameters, double* totals) noexcept {
  each_column<Form::count, true>(penalty_jet<Form>(context, parameters),
                                 [=](std::size_t column, double part) { totals[column] = part; });
  return std::isfinite(totals[0]) ? NESTIM_OK : NESTIM_INFEASIBLE;
}

// The data columns, as the ABI lists them.
template <class Family>
struct DataLists {
  std::array<const char*, data_of<Family>().size()> names{};
  std::array<double, data_of<Family>().size()> defaults{};

  constexpr DataLists() {
    for (std::size_t k = 0; k < names.size(); ++k) {
      names[k] = Family::data[k].name;
      defaults[k] = Family::data[k].fallback;
    }
  }
};

template <class Family>
inline constexpr DataLists<Family> data_lists;

template <class Form>
constexpr nestim_distribution describe() {
  using Family = typename Form::Family;
  using Has = Members<Family>;
  using Single = RowMembers<Family>;
  nestim_distribution table = table_of_rows<Form>();
  if constexpr (Form::data_count > 0) {
    table.data = data_lists<Family>.names.data();
    table.data_defaults = data_lists<Family>.defaults.data();
  }
  // Only `rows` knows what to make of any choice.
  if constexpr (Form::choice_count == 0) table.sum = sum<Form>;
  if constexpr (requires { requires Family::gaussian; }) table.flags |= NESTIM_GAUSSIAN;
  if constexpr (Has::ends) table.end_rows = end_rows<Form>;
  if constexpr (has_quantile<Family>) table.quantile = quantile<Form>;
  if constexpr (Single::has_draw) table.draw = draw<Form>;
  // These two see x as it is, which a shift would change.
  if constexpr (Single::has_objection)
    table.objection = Form::shifted ? Single::objection_to_data : Single::objection;
  if constexpr (Single::has_suggest && !Form::shifted) table.suggest = Single::suggest;
  if constexpr (requires(const Family& family, Summary sample) { family.start(sample); })
    table.start = start<Form>;
  if constexpr (constexpr auto mask =
                    conditional_mask<Family>(std::make_index_sequence<Form::own_count>{});
                mask != 0) {
    table.conditional = conditional<Form>;
    table.conditional_mask = mask << Form::first_own;
  }
  constexpr bool condenses =
      requires(const Family& family, Summary sample) { family.condense(sample); };
  if constexpr (Form::shifted ? requires { requires Family::condenses_shifted; } : condenses)
    table.condense = condense<Form>;
  if constexpr (Has::penalty) {
    table.penalty = penalty<Form>;
    table.penalty_mask =
        slots_of<decltype(penalty_jet<Form>(nullptr, nullptr))> >> 1 & (only(max_variables) - 1);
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
  int further_starts, support_from, support_to, draw, objection, suggest, data;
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
                "a distribution needs: static auto log_pdf(auto x, auto each_parameter..., auto "
                "each_data...)");
  NESTIM_CHECK_MEMBER(log_cdf, Has::log_cdf,
                      "auto log_cdf(auto x, auto each_parameter..., auto each_data...)");
  NESTIM_CHECK_MEMBER(log_sf, Has::log_sf,
                      "auto log_sf(auto x, auto each_parameter..., auto each_data...)");
  NESTIM_CHECK_MEMBER(quantile, Has::quantile,
                      "auto quantile(auto p, auto each_parameter..., auto each_data...)");
  NESTIM_CHECK_MEMBER(rough_quantile, Has::rough_quantile,
                      "auto rough_quantile(auto p, auto each_parameter..., auto each_data...)");
  NESTIM_CHECK_MEMBER(penalty, Has::penalty, "auto penalty(auto each_parameter...)");
  constexpr bool has_start = requires(const Family& family, Summary sample) {
    { family.start(sample) } -> std::same_as<std::array<double, count>>;
  };
  NESTIM_CHECK_MEMBER(start, has_start, "std::array<double, N> start(const Summary&)");
  constexpr bool has_further_starts = has_start && requires(const Family& family, Summary sample) {
    { family.further_starts(sample).front() } -> std::convertible_to<std::array<double, count>>;
  };
  NESTIM_CHECK_MEMBER(
      further_starts, has_further_starts,
      "std::array<std::array<double, N>, M> further_starts(const Summary&), beside `start`");
  NESTIM_CHECK_MEMBER(support_from,
                      (Family::support == Support::real || Family::support == Support::integers) &&
                          (Has::from_fixed || Has::from_function),
                      "constexpr auto support_from = end_at(...), or auto support_from(auto "
                      "each_parameter...), with Support::real or Support::integers");
  NESTIM_CHECK_MEMBER(
      support_to, Has::to_fixed || Has::to_function,
      "constexpr auto support_to = end_at(...), or auto support_to(auto each_parameter...)");
  constexpr bool has_condense = requires(const Family& family, Summary sample) {
    { family.condense(sample) } -> std::same_as<Condensed>;
  };
  NESTIM_CHECK_MEMBER(condense, has_condense, "Condensed condense(const Summary&)");
  static_assert(
      !has_condense || (!is_restricted<Form<Family, false>> && data_of<Family>().empty()),
      "two values cannot stand for declared ends, whole numbers or data columns: drop `condense`");
  NESTIM_CHECK_MEMBER(conditional, conditional_mask<Family>(std::make_index_sequence<count>{}) != 0,
                      "double conditional(For<k>, const Rows& exact, double each_parameter...)");
  return Has::log_pdf;
}

template <class Family>
constexpr bool check_row_members() {
  using Plain = Form<Family, false>;
  using Single = RowMembers<Family>;
  NESTIM_CHECK_MEMBER(data, Plain::data_count > 0 && Plain::data_count <= max_data_columns,
                      "constexpr std::array data{DataColumn{name, default}, ...}, with up to 8");
  NESTIM_CHECK_MEMBER(draw, Single::has_draw,
                      "double draw(RandomSource&, double each_parameter..., double each_data...)");
  NESTIM_CHECK_MEMBER(objection, Single::has_objection,
                      "const char* objection(double x, double each_data...)");
  NESTIM_CHECK_MEMBER(suggest, Single::has_suggest,
                      "Suggestion suggest(double x, double each_data...)");
  static_assert(Plain::choice_count == 0 || Plain::data_count > 0,
                "`choice_count` needs `data`, whose first column is the choice");
  static_assert(
      Plain::choice_count == 0 || Members<Family>::log_cdf == Members<Family>::log_sf,
      "with a choice, one tail does not give the other: write log_cdf and log_sf, or neither");
  static_assert(!Members<Family>::options || std::is_constructible_v<Family, const double*>,
                "`options` needs a constructor: explicit Family(const double* options)");
  return true;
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
  static_assert(has_support,
                "a distribution needs: static constexpr auto support = Support::positive; (or "
                "real, counts, integers)");
  static_assert(
      has_parameters,
      "a distribution needs: static constexpr std::array parameters{positive(\"a\"), ...};");
  if constexpr (has_support && has_parameters) {
    constexpr bool fits =
        Family::parameters.size() + (Family::support == Support::positive ? 1 : 0) <= max_variables;
    static_assert(fits, "`parameters` may have 8 entries, or 7 where a shift can be added");
    if constexpr (fits) return check_row_members<Family>() && check_functions<Family>();
  }
  return false;
}

// A family with the values of its options, and the tables that serve it.
template <class Family>
class OptionedFamily : public Family {
 public:
  explicit OptionedFamily(const double* values) : Family(values) {
    plain_table_.context = static_cast<Family*>(this);
    plain_table_.destroy = [](void* context) {
      delete static_cast<OptionedFamily*>(static_cast<Family*>(context));
    };
    if constexpr (Family::support == Support::positive) {
      shifted_table_ = shifted_table<Family>;
      shifted_table_.context = plain_table_.context;
      plain_table_.shifted = &shifted_table_;
    }
  }

  static nestim_status create(const nestim_recipe* recipe,
                              const nestim_distribution** instance) noexcept {
    const nestim_status status = guarded([&] {
      if (recipe->part_count > 0 || recipe->program != nullptr)
        return fail("it takes only options");
      *instance = &std::make_unique<OptionedFamily>(recipe->options).release()->plain_table_;
      return nestim_status{NESTIM_OK};
    });
    return status == NESTIM_OK ? NESTIM_OK : NESTIM_UNSUPPORTED;
  }

 private:
  nestim_distribution plain_table_ = describe<Form<Family, false>>();
  nestim_distribution shifted_table_{};
};

template <class Family>
constexpr nestim_distribution describe_family() {
  if constexpr (!check_family<Family>()) {
    return {};
  } else if constexpr (Members<Family>::options) {
    return {.size = sizeof(nestim_distribution), .create = OptionedFamily<Family>::create};
  } else {
    nestim_distribution table = describe<Form<Family, false>>();
    if constexpr (Family::support == Support::positive) table.shifted = &shifted_table<Family>;
    return table;
  }
}

template <class Family>
inline constexpr nestim_distribution distribution_table = describe_family<Family>();

}  // namespace nestim::detail

#define NESTIM_DISTRIBUTION(Family)                                     \
  extern "C" NESTIM_EXPORT constinit const nestim_plugin nestim_entry = \
      ::nestim::detail::entry<Family>(NESTIM_KIND_DISTRIBUTION,         \
                                      &::nestim::detail::distribution_table<Family>);
