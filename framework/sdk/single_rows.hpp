// The members of a family that take one row at a time, in plain doubles.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include <nestim/sdk/ends.hpp>
#include <nestim/sdk/normal_tail.hpp>

namespace nestim {

// The host's random numbers, for a family's `draw`.
class RandomSource {
 public:
  explicit RandomSource(const nestim_random& random) : random_(random) {}

  // Between 0 and 1, and neither of them.
  double uniform() const {
    double value = 0;
    random_.uniform(random_.context, &value, 1);
    return value;
  }
  double normal() const { return ndtri(uniform()); }

 private:
  const nestim_random& random_;
};

// What one row suggests for the first parameter, and how many times that counts.
struct Suggestion {
  double value;
  double weight = 1;
};

namespace detail {

template <class Family, class = std::make_index_sequence<argument_count<Family>>,
          class = std::make_index_sequence<data_of<Family>().size()>>
struct RowMembers;

template <class Family, std::size_t... argument, std::size_t... column>
struct RowMembers<Family, std::index_sequence<argument...>, std::index_sequence<column...>> {
  static constexpr bool has_draw = requires(const Family& family, RandomSource& random) {
    { family.draw(random, Repeat<double, argument>()...) } -> std::convertible_to<double>;
  };
  static constexpr bool has_objection = requires(const Family& family) {
    { family.objection(0.0, Repeat<double, column>()...) } -> std::same_as<const char*>;
  };
  static constexpr bool has_suggest = requires(const Family& family) {
    { family.suggest(0.0, Repeat<double, column>()...) } -> std::same_as<Suggestion>;
  };

  static const char* objection(void* context, double x,
                               [[maybe_unused]] const double* data) noexcept {
    return family_of<Family>(context).objection(x, data[column]...);
  }

  static const char* objection_to_data(void* context, double /*x*/, const double* data) noexcept {
    return objection(context, not_a_number, data);
  }

  static nestim_status suggest(void* context, const nestim_block* block, double* values,
                               double* weights) noexcept {
    for (std::size_t row = 0; row < block->rows; ++row) {
      const Suggestion found =
          family_of<Family>(context).suggest(block->x[row], block->data[column][row]...);
      values[row] = into_domain(found.value, Family::parameters[0]);
      weights[row] = found.weight;
    }
    return NESTIM_OK;
  }
};

template <class Form>
nestim_status draw(void* context, const nestim_block* block, const nestim_random* random,
                   double* values) noexcept {
  const auto& family = family_of<typename Form::Family>(context);
  if (block->rows > 0 && !is_feasible<Form>(family, *block)) return NESTIM_INFEASIBLE;
  RandomSource source(*random);
  return guarded([&] {
    for (std::size_t row = 0; row < block->rows; ++row) {
      const auto argument = arguments_at<Form>(*block, row);
      const double value =
          Form::with_arguments(argument, [&](auto... own) { return family.draw(source, own...); });
      values[row] = Form::plus_shift(value, argument);
    }
    return NESTIM_OK;
  });
}

}  // namespace detail
}  // namespace nestim
