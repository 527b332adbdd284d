// Turns a struct of mathematics into a curve plugin.
//
//   struct Decay {
//     static constexpr auto name = "decay";
//     static constexpr std::array parameters{"height", "rate"};
//     static constexpr std::array predictors{"t"};
//     static auto value(auto t, auto height, auto rate) { return height * exp(-rate * t); }
//     static std::array<double, 2> start(const Points<1>& points) {
//       return {points.y.extreme(), 1 / points.x[0].range()};
//     }
//   };
//   NESTIM_CURVE(Decay)
//
// Each argument needs its own `auto`: they are jets of different types. These are optional:
//
//   summary                one line for `nestim plugin list`
//   start                  a guess of the parameters
//   log_response = true    the curve describes the logarithm of the response
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include <nestim/sdk/block.hpp>
#include <nestim/sdk/curve_instance.hpp>
#include <nestim/sdk/points.hpp>

namespace nestim::detail {

template <class Curve>
class CompiledCurve {
 public:
  static constexpr std::size_t parameter_count = Curve::parameters.size();
  static constexpr std::size_t predictor_count = Curve::predictors.size();
  using Parameters = std::array<double, parameter_count>;

  CompiledCurve(const nestim_program* /*program*/, bool in_predictors)
      : in_predictors_(in_predictors) {
    if (in_predictors && most_variables == parameter_count)
      throw std::length_error("derivatives in the predictors need at most 8 variables in all");
  }

  void bind(const double* const* predictors, std::size_t /*rows*/) {
    std::copy_n(predictors, predictor_count, predictors_.begin());
  }

  void set(const double* parameters) {
    std::copy_n(parameters, parameter_count, parameters_.begin());
  }

  void rows(std::size_t first, std::size_t count, unsigned order, const double** columns) {
    // Each loop costs compile time, so the rare derivatives in the predictors have only one.
    if (order == 0) return run<parameter_count, 0>(first, count, order, columns);
    if (in_predictors_) return run<most_variables, 2>(first, count, order, columns);
    if (order == 1) return run<parameter_count, 1>(first, count, order, columns);
    run<parameter_count, 2>(first, count, order, columns);
  }

  // The first `variables` of the parameters and then the predictors carry derivatives.
  // predictor(k) gives a pack of predictor k.
  template <std::size_t variables>
  NESTIM_INLINE static auto evaluate(const Parameters& b, auto predictor) {
    return [&]<std::size_t... k, std::size_t... n>(std::index_sequence<k...>,
                                                   std::index_sequence<n...>) NESTIM_INLINE_LAMBDA {
      return Curve::value(
          seed<(parameter_count + k < variables), parameter_count + k>(predictor(k))...,
          seed<(n < variables), n>(b[n])...);
    }(std::make_index_sequence<predictor_count>{}, std::make_index_sequence<parameter_count>{});
  }

 private:
  static constexpr std::size_t most_variables = parameter_count + predictor_count <= max_variables
                                                    ? parameter_count + predictor_count
                                                    : parameter_count;

  template <std::size_t variables, unsigned highest_order>
  [[gnu::flatten, gnu::noinline]] void run(std::size_t first, std::size_t count, unsigned order,
                                           const double** columns) {
    constexpr bool derivatives = highest_order > 0;
    // Copies, which the stores cannot be suspected of changing.
    const Parameters parameters = parameters_;
    const auto predictors = predictors_;
    const auto at = [&](std::size_t row) NESTIM_INLINE_LAMBDA {
      return evaluate < derivatives ? variables
                                    : 0 > (parameters, [&](std::size_t k) NESTIM_INLINE_LAMBDA {
                                        return load_row(predictors[k] + first, row, count);
                                      });
    };
    const auto is_stored = [](std::size_t column) NESTIM_INLINE_LAMBDA {
      const std::size_t slot = column <= variables ? column : column - variables + max_variables;
      return column < column_count(variables, highest_order) &&
             (slots_of<decltype(at(0))> & only(slot)) != 0;
    };
    for (std::size_t row = 0; row < count; row += lanes) {
      each_column<variables, derivatives>(at(row),
                                          [&](std::size_t column, Pack part) NESTIM_INLINE_LAMBDA {
                                            if (is_stored(column))
                                              store(&columns_[column][row], part);
                                          });
    }
    for (std::size_t column = 0; column < column_count(variables, order); ++column)
      columns[column] = is_stored(column) ? columns_[column].data() : nullptr;
  }

  alignas(
      64) std::array<std::array<double, block_rows>, column_count(most_variables, 2)> columns_{};
  Parameters parameters_{};
  std::array<const double*, predictor_count> predictors_{};
  bool in_predictors_;
};

// The jet's type shows which second derivatives vanish. They also do on both sides of a kink, as
// in abs(b) or a select, so a parameter must keep its slope when it moves far, too.
template <class Curve>
std::uint32_t linear_mask() {
  using Compiled = CompiledCurve<Curve>;
  constexpr std::size_t count = Compiled::parameter_count;
  const auto jet_at = [](std::size_t moved, double value) {
    typename Compiled::Parameters b;
    for (std::size_t k = 0; k < count; ++k)
      b[k] = k == moved ? value : 1 / (1.3 + static_cast<double>(k));
    return Compiled::template evaluate<count>(b, [](std::size_t /*k*/) { return Pack(1.9); });
  };
  constexpr Slots slots = slots_of<decltype(jet_at(0, 0))>;

  std::uint32_t mask = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if ((slots & only(1 + i)) == 0) continue;
    const std::uint32_t with_it = mask | 1U << i;
    if ((slots >> second_column(max_variables, i, 0) & with_it) != 0) continue;
    double least = infinity;
    double greatest = -infinity;
    for (const double value : {-1e30, -0.5, 0.5, 1e30}) {
      const auto jet = jet_at(i, value);
      const double slope = Pack(jet.parts[std::popcount(slots & (only(1 + i) - 1))])[0];
      least = min(least, slope);
      greatest = max(greatest, slope);
    }
    if (!(least < greatest)) mask = with_it;
  }
  return mask;
}

template <class Curve>
nestim_status curve_start(const double* const* predictors, const double* response, std::size_t rows,
                          double* parameters) noexcept {
  return guarded([&] {
    const auto guess = Curve::start(Points<Curve::predictors.size()>(predictors, response, rows));
    for (const double value : guess) {
      if (!std::isfinite(value)) return NESTIM_INFEASIBLE;
      *parameters++ = value;
    }
    return NESTIM_OK;
  });
}

template <class Curve>
inline constexpr bool has_curve_start = requires(Points<Curve::predictors.size()> points) {
  { Curve::start(points) } -> std::same_as<std::array<double, Curve::parameters.size()>>;
};

template <class Curve, std::size_t... k, std::size_t... n>
constexpr bool check_curve_functions(std::index_sequence<k...> /*predictors*/,
                                     std::index_sequence<n...> /*parameters*/) {
  constexpr bool has_value =
      requires { Curve::value(Repeat<Constant<Pack>, k>{}..., Repeat<Constant<double>, n>{}...); };
  constexpr bool fits = sizeof...(n) <= max_variables;
  static_assert(has_value,
                "a curve needs: static auto value(auto each_predictor..., auto each_parameter...)");
  static_assert(fits, "`parameters` may have 8 entries; type a larger curve as a formula");
  static_assert(
      has_curve_start<Curve> || !requires { &Curve::start; },
      "`start` must be: static std::array<double, N> start(const Points<K>&), "
      "for N parameters and K predictors");
  return has_value && fits;
}

// Stops at the first fault, so that the compiler's message is short.
template <class Curve>
constexpr bool check_curve() {
  constexpr bool has_parameters = requires {
    { Curve::parameters.front() } -> std::convertible_to<const char*>;
  };
  constexpr bool has_predictors = requires {
    { Curve::predictors.front() } -> std::convertible_to<const char*>;
  };
  static_assert(has_parameters,
                R"(a curve needs: static constexpr std::array parameters{"a", "b"};)");
  static_assert(has_predictors, "a curve needs: static constexpr std::array predictors{\"x\"};");
  if constexpr (has_parameters && has_predictors) {
    return check_curve_functions<Curve>(std::make_index_sequence<Curve::predictors.size()>{},
                                        std::make_index_sequence<Curve::parameters.size()>{});
  }
  return false;
}

template <class Curve>
inline const nestim_curve curve_table = [] {
  nestim_curve table{};
  if constexpr (check_curve<Curve>()) {
    table = curve_functions<CompiledCurve<Curve>>();
    table.parameter_count = Curve::parameters.size();
    table.predictor_count = Curve::predictors.size();
    table.parameters = Curve::parameters.data();
    table.predictors = Curve::predictors.data();
    table.linear_mask = linear_mask<Curve>();
    if constexpr (requires { requires Curve::log_response; }) table.flags = NESTIM_LOG_RESPONSE;
    if constexpr (has_curve_start<Curve>) table.start = curve_start<Curve>;
  }
  return table;
}();

}  // namespace nestim::detail

#define NESTIM_CURVE(Curve)                                             \
  extern "C" NESTIM_EXPORT constinit const nestim_plugin nestim_entry = \
      ::nestim::detail::entry<Curve>(NESTIM_KIND_CURVE, &::nestim::detail::curve_table<Curve>);
