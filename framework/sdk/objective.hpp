// Turns a struct of mathematics into an objective plugin.
//
//   struct Rosenbrock {
//     static constexpr auto name = "rosenbrock";
//     static std::vector<Variable> variables() { return {{"x", -1.2}, {"y", 1}}; }
//     static Traced value(std::span<const Traced> x) {
//       return 100 * square(x[1] - x[0] * x[0]) + square(1 - x[0]);
//     }
//   };
//   NESTIM_OBJECTIVE(Rosenbrock)
//
// In place of `value`, for the sum of the squares of what it appends to `r`:
//
//     static void residuals(std::span<const Traced> x, std::vector<Traced>& r);
//
// With Traced, derivatives are exact. With double in its place, they are taken by differences.
// Where there is no value, give NaN, or no residuals. These are optional:
//
//   summary                                       one line for `nestim plugin list`
//   options, with explicit Mine(const double*)    the functions are then not static
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <nestim/sdk/numerical/black_box.hpp>
#include <nestim/sdk/plugin.hpp>
#include <nestim/sdk/traced.hpp>

namespace nestim {

struct Variable {
  std::string name;
  double start = not_a_number;
  double lower = -infinity, upper = infinity;
};

// Copies of a variable, named x1, x2, ... if it is x.
inline std::vector<Variable> numbered(const Variable& first, std::size_t count) {
  std::vector<Variable> variables(count, first);
  for (std::size_t k = 0; k < count; ++k) variables[k].name += std::to_string(k + 1);
  return variables;
}

namespace detail {

template <class Author, class Scalar>
concept GivesValue = requires(Author author, std::span<const Scalar> x) {
  { author.value(x) } -> std::same_as<Scalar>;
};

template <class Author, class Scalar>
concept GivesResiduals = requires(Author author, std::span<const Scalar> x, std::vector<Scalar> r) {
  { author.residuals(x, r) } -> std::same_as<void>;
};

// These also hold for a member of the wrong form, unless it is a template.
template <class Author>
concept NamesValue = requires { &Author::value; } || GivesValue<Author, Traced>;
template <class Author>
concept NamesResiduals = requires { &Author::residuals; } || GivesResiduals<Author, Traced>;

template <class Author>
concept IsTraced = GivesValue<Author, Traced> || GivesResiduals<Author, Traced>;

// A template is never tried with double: it was meant to have exact derivatives.
template <class Author>
concept HasFunction = IsTraced<Author> || (NamesValue<Author> && GivesValue<Author, double>) ||
                      (NamesResiduals<Author> && GivesResiduals<Author, double>);

template <class Author, class Scalar>
void append_outputs(Author& author, std::span<const Scalar> x, std::vector<Scalar>& outputs) {
  if constexpr (NamesResiduals<Author>) {
    author.residuals(x, outputs);
  } else {
    outputs.push_back(author.value(x));
  }
}

// The counterpart of BlackBox.
template <class Author>
class TracedObjective {
 public:
  TracedObjective(Author& author, std::size_t size) : author_(author), x_(size) {}

  bool add(const double* x, nestim_evaluation& total) {
    constexpr bool is_squares = NamesResiduals<Author>;
    Trace* const trace = total.wanted != 0 ? &trace_ : nullptr;
    if (trace) trace->start({x, x_.size()});
    for (std::size_t k = 0; k < x_.size(); ++k) x_[k] = {x[k], trace, k};
    outputs_.clear();
    append_outputs<Author, Traced>(author_, x_, outputs_);

    double value = 0;
    for (const Traced& output : outputs_) {
      value += is_squares ? square(value_of(output)) : value_of(output);
      if (!output.is_constant()) trace_.add_result(output.step());
    }
    if (outputs_.empty() || !std::isfinite(value)) return false;
    total.value += value;
    total.rounding += epsilon * std::abs(value);
    if (trace) trace->differentiate(is_squares, total);
    return true;
  }

 private:
  Author& author_;
  Trace trace_;
  std::vector<Traced> x_, outputs_;
};

// Its members point at each other, so it stays where it was made.
template <class Author>
class ObjectiveInstance {
 public:
  explicit ObjectiveInstance(const double* options) : author_(make_author(options)) {}
  ObjectiveInstance(const ObjectiveInstance&) = delete;
  ObjectiveInstance& operator=(const ObjectiveInstance&) = delete;

  static constexpr nestim_function table() {
    return {.size = sizeof(nestim_function),
            .flags = (NamesResiduals<Author> ? unsigned{NESTIM_SUM_OF_SQUARES} : 0U) |
                     (IsTraced<Author> ? 0U : unsigned{NESTIM_BY_DIFFERENCES}),
            .create = create,
            .destroy = [](void* instance) { delete static_cast<ObjectiveInstance*>(instance); },
            .variables = variables,
            .evaluate = evaluate};
  }

 private:
  using Method = std::conditional_t<IsTraced<Author>, TracedObjective<Author>, BlackBox>;

  static nestim_status create(const double* options, void** instance) noexcept {
    return guarded([&] {
      *instance = std::make_unique<ObjectiveInstance>(options).release();
      return NESTIM_OK;
    });
  }
  static const nestim_variable* variables(void* instance, std::uint32_t* count) noexcept {
    const auto& described = static_cast<ObjectiveInstance*>(instance)->described_;
    *count = static_cast<std::uint32_t>(described.size());
    return described.data();
  }
  static nestim_status evaluate(void* instance, const double* x,
                                nestim_evaluation* total) noexcept {
    return guarded([&] {
      Method& method = static_cast<ObjectiveInstance*>(instance)->method_;
      return method.add(x, *total) ? NESTIM_OK : NESTIM_INFEASIBLE;
    });
  }

  static Author make_author([[maybe_unused]] const double* options) {
    if constexpr (requires { Author::options; }) {
      return Author(options);
    } else {
      return Author();
    }
  }
  std::vector<nestim_variable> describe() const {
    std::vector<nestim_variable> described;
    described.reserve(variables_.size());
    for (const auto& [name, start, lower, upper] : variables_)
      described.push_back({name.c_str(), start, lower, upper});
    return described;
  }
  Method make_method() {
    if constexpr (IsTraced<Author>) {
      return {author_, described_.size()};
    } else {
      const auto function = [this](std::span<const double> x, std::vector<double>& outputs) {
        append_outputs(author_, x, outputs);
      };
      return {function, NamesResiduals<Author>, described_};
    }
  }

  Author author_;
  std::vector<Variable> variables_ = author_.variables();
  std::vector<nestim_variable> described_ = describe();
  Method method_ = make_method();
};

template <class Author>
constexpr bool check_objective() {
  constexpr bool has_variables = requires(Author author) {
    { author.variables() } -> std::convertible_to<std::vector<Variable>>;
  };
  constexpr bool has_one = !(NamesValue<Author> && NamesResiduals<Author>);
  constexpr bool has_function = HasFunction<Author>;
  constexpr bool has_options = requires { Author::options; };
  constexpr bool can_be_made = has_options ? std::is_constructible_v<Author, const double*>
                                           : std::is_default_constructible_v<Author>;
  static_assert(has_variables,
                "an objective needs: static std::vector<nestim::Variable> variables()");
  static_assert(has_one, "an objective has `value` or `residuals`, but not both: remove one");
  static_assert(has_function || NamesResiduals<Author>,
                "an objective needs `residuals`, or: static nestim::Traced value(std::span<const "
                "nestim::Traced> x). For values only, write double in both places");
  static_assert(has_function || !NamesResiduals<Author>,
                "`residuals` must be: static void residuals(std::span<const nestim::Traced> x, "
                "std::vector<nestim::Traced>& r). For values only, write double in both places");
  static_assert(can_be_made,
                "options need both: static constexpr std::array options{nestim_option{...}}; and "
                "a constructor: explicit Mine(const double* values)");
  return has_variables && has_one && has_function && can_be_made;
}

// A struct with a mistake is taken no further, so that the compiler's message is short.
template <class Author>
inline constexpr nestim_function objective_table = [] {
  if constexpr (check_objective<Author>()) {
    return ObjectiveInstance<Author>::table();
  } else {
    return nestim_function{};
  }
}();

}  // namespace detail
}  // namespace nestim

#define NESTIM_OBJECTIVE(Type)                                          \
  extern "C" NESTIM_EXPORT constinit const nestim_plugin nestim_entry = \
      ::nestim::detail::entry<Type>(NESTIM_KIND_OBJECTIVE,              \
                                    &::nestim::detail::objective_table<Type>);
