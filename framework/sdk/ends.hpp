// The ends of a family's support: where they are, and what its functions are beyond them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <nestim/sdk/block.hpp>

namespace nestim::detail {

// As the family declares it, before any shift.
template <class Family, Side side>
constexpr nestim_end own_end() {
  using Has = Members<Family>;
  if constexpr (side == Side::lower ? Has::from_function : Has::to_function) {
    return {.kind = NESTIM_END_FUNCTION};
  } else if constexpr (side == Side::lower && Has::from_fixed) {
    return Family::support_from;
  } else if constexpr (side == Side::upper && Has::to_fixed) {
    return Family::support_to;
  } else {
    return side == Side::lower && Family::support == Support::positive ? end_at(0) : nestim_end{};
  }
}

template <class Form, Side side>
constexpr nestim_end end_of() {
  nestim_end end = own_end<typename Form::Family, side>();
  if (end.kind == NESTIM_END_NONE) return end;
  if (Form::shifted && side == Side::lower) end = end_at_parameter(0);
  if (Form::shifted && side == Side::upper) end = {.kind = NESTIM_END_FUNCTION, .flags = end.flags};
  constexpr bool is_falling = requires { requires Form::Family::falling; };
  return is_falling && side == Side::lower ? as_mode(end) : end;
}

// Where the end is, measured from any shift. parameter(Index<k>) gives parameter k.
template <class Form, Side side>
NESTIM_INLINE auto own_end_at(auto parameter) {
  using Family = typename Form::Family;
  constexpr nestim_end end = own_end<Family, side>();
  if constexpr (end.kind == NESTIM_END_NONE) {
    return side == Side::lower ? -infinity : infinity;
  } else if constexpr (end.kind == NESTIM_END_CONSTANT) {
    return end.value;
  } else if constexpr (end.kind == NESTIM_END_PARAMETER) {
    static_assert(end.parameter < Form::own_count, "end_at_parameter counts `parameters` from 0");
    return parameter(Index<Form::first_own + end.parameter>{});
  } else if constexpr (side == Side::lower) {
    return Form::with_own(parameter,
                          [](const auto&... own) { return Family::support_from(own...); });
  } else {
    return Form::with_own(parameter, [](const auto&... own) { return Family::support_to(own...); });
  }
}

// Calls visit(row, parameter, lower, upper) for each pack of rows, until it gives false.
template <class Form>
NESTIM_INLINE bool each_support(const nestim_block& block, auto visit) {
  const BlockParameters<Form, every_parameter<Form>> parameters(block);
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    const auto parameter = parameters.template at<false>(row);
    const Pack lower = value_of(own_end_at<Form, Side::lower>(parameter));
    const Pack upper = value_of(own_end_at<Form, Side::upper>(parameter));
    if (!visit(row, parameter, lower, upper)) return false;
  }
  return true;
}

// Whether the parameters are in their domains, and leave some support.
template <class Form>
NESTIM_INLINE bool is_feasible(const nestim_block& block) {
  if (!Form::allows(block)) return false;
  if constexpr (Members<typename Form::Family>::ends) {
    return each_support<Form>(
        block, [](std::size_t, auto, Pack lower, Pack upper) { return all(lower < upper); });
  }
  return true;
}

template <class Form>
bool is_inside_support(const nestim_block& block) {
  return each_support<Form>(block, [&](std::size_t row, auto parameter, Pack lower, Pack upper) {
    const Pack x = value_of(Form::less_shift(load_row(block.x, row, block.rows), parameter));
    return all(x > lower && x < upper);
  });
}

// Gives the rows at or beyond an end their constant values, in the first `count` columns.
template <class Form>
[[gnu::noinline]] void fill_outside_support(const nestim_block& block, std::uint32_t function,
                                            std::size_t count, double* columns) {
  const Pack below = function == NESTIM_LOG_SF ? 0.0 : -infinity;
  const Pack above = function == NESTIM_LOG_CDF ? 0.0 : -infinity;
  each_support<Form>(block, [&](std::size_t row, auto parameter, Pack lower, Pack upper) {
    const Pack x = value_of(Form::less_shift(load_row(block.x, row, block.rows), parameter));
    const Mask inside = x > lower && x < upper;
    if (all(inside)) return true;
    store(columns + row, select(inside, load(columns + row), select(x > lower, above, below)));
    for (std::size_t column = 1; column < count; ++column) {
      double* const derivatives = columns + column * block_rows + row;
      store(derivatives, select(inside, load(derivatives), 0.0));
    }
    return true;
  });
}

template <class Form, Side side>
nestim_status end_loop(const nestim_block& block, double* columns) {
  if constexpr (end_of<Form, side>().kind == NESTIM_END_FUNCTION) {
    const BlockParameters<Form, every_parameter<Form>> parameters(block);
    for (std::size_t row = 0; row < block.rows; row += lanes) {
      const auto parameter = parameters.template at<true>(row);
      const auto end = Form::plus_shift(own_end_at<Form, side>(parameter), parameter);
      const Pack place = value_of(end);
      store_columns<Form::count, true>(select(abs(place) < infinity, end, Constant<Pack>(place)),
                                       columns, row);
    }
    return NESTIM_OK;
  }
  return NESTIM_UNSUPPORTED;
}

template <class Form>
nestim_status end_rows(void* /*context*/, std::uint32_t side, const nestim_block* block,
                       std::uint32_t /*order*/, double* columns) noexcept {
  if (block->rows > block_rows) return NESTIM_UNSUPPORTED;
  if (block->rows == 0) return NESTIM_OK;
  if (!Form::allows(*block)) return NESTIM_INFEASIBLE;
  return side == NESTIM_LOWER ? end_loop<Form, Side::lower>(*block, columns)
                              : end_loop<Form, Side::upper>(*block, columns);
}

// What `pole_below` says of the lower end. At the threshold itself the density is finite.
template <class Family>
Contact contact_by_thresholds(const double* own, Contact otherwise) {
  static_assert(Family::pole_below.size() == Family::parameters.size(),
                "`pole_below` needs one entry for each parameter");
  for (std::size_t k = 0; k < Family::pole_below.size(); ++k) {
    if (own[k] < Family::pole_below[k]) return Contact::pole;
    if (own[k] == Family::pole_below[k]) otherwise = Contact::finite;
  }
  return otherwise;
}

template <class Form>
std::uint32_t contact(void* /*context*/, std::uint32_t side, const double* parameters) noexcept {
  using Family = typename Form::Family;
  if constexpr (Members<Family>::contact) {
    return static_cast<std::uint32_t>(Form::with_own(
        [&](std::size_t k) { return parameters[k]; },
        [&](auto... own) { return Family::contact(static_cast<Side>(side), own...); }));
  } else {
    constexpr std::array ends{end_of<Form, Side::lower>(), end_of<Form, Side::upper>()};
    Contact found = (ends[side].flags & NESTIM_END_IS_MODE) != 0 ? Contact::finite : Contact::zero;
    if (side == NESTIM_LOWER)
      found = contact_by_thresholds<Family>(parameters + Form::first_own, found);
    return static_cast<std::uint32_t>(found);
  }
}

}  // namespace nestim::detail
