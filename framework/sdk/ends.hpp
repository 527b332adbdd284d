// The ends of a family's support: where they are, and what its functions are beyond them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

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
    constexpr bool is_from_zero =
        Family::support == Support::positive || Family::support == Support::counts;
    return side == Side::lower && is_from_zero ? end_at(0) : nestim_end{};
  }
}

template <class Form, Side side>
constexpr bool is_closed() {
  if constexpr (requires { Form::Family::closed_ends; })
    return Form::is_discrete || Form::Family::closed_ends[static_cast<std::size_t>(side)];
  return Form::is_discrete;
}

// Whether the support is anything but all real numbers or all positive ones.
template <class Form>
inline constexpr bool is_restricted =
    Form::is_discrete || Members<typename Form::Family>::ends || is_closed<Form, Side::lower>();

// What a positive family's values exceed: 0, or a number just below if that end is closed.
template <class Form>
inline constexpr double positive_floor =
    is_closed<Form, Side::lower>() ? -std::numeric_limits<double>::min() : 0.0;

template <class Form, Side side>
constexpr nestim_end end_of() {
  nestim_end end = own_end<typename Form::Family, side>();
  if (end.kind == NESTIM_END_NONE) return end;
  if (Form::shifted && side == Side::lower) end = end_at_parameter(0);
  if (Form::shifted && side == Side::upper) end = {.kind = NESTIM_END_FUNCTION, .flags = end.flags};
  if (is_closed<Form, side>()) end.flags |= NESTIM_END_CLOSED;
  constexpr bool is_falling = requires { requires Form::Family::falling; };
  return is_falling && side == Side::lower ? as_mode(end) : end;
}

// Where the end is, measured from any shift. parameter(Index<k>) gives parameter k.
template <class Form, Side side>
NESTIM_INLINE auto own_end_at([[maybe_unused]] const auto& family, auto parameter) {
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
    return Form::with_arguments(parameter,
                                [&](const auto&... own) { return family.support_from(own...); });
  } else {
    return Form::with_arguments(parameter,
                                [&](const auto&... own) { return family.support_to(own...); });
  }
}

// The supports of a pack of rows, measured from any shift.
template <class Form>
struct Supports {
  Pack lower, upper;

  NESTIM_INLINE Mask exist() const { return Form::is_discrete ? lower <= upper : lower < upper; }
  NESTIM_INLINE Mask hold(Pack x) const {
    const Mask between = (is_closed<Form, Side::lower>() ? x >= lower : x > lower) &&
                         (is_closed<Form, Side::upper>() ? x <= upper : x < upper);
    return Form::is_discrete ? between && floor(x) == x : between;
  }
  // Where the cdf is 0, and where the survival is.
  NESTIM_INLINE Mask start_after(Pack x) const {
    return Form::is_discrete ? floor(x) < lower : x <= lower;
  }
  NESTIM_INLINE Mask end_by(Pack x) const {
    return Form::is_discrete ? floor(x) + 1.0 > upper : x >= upper;
  }
};

// Calls visit(row, parameter, supports) for each pack of rows, until it gives false.
template <class Form>
NESTIM_INLINE bool each_support(const auto& family, const nestim_block& block, auto visit) {
  const BlockParameters<Form, every_parameter<Form>> parameters(block);
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    const auto parameter = parameters.template at<false>(row);
    const Supports<Form> supports{value_of(own_end_at<Form, Side::lower>(family, parameter)),
                                  value_of(own_end_at<Form, Side::upper>(family, parameter))};
    if (!visit(row, parameter, supports)) return false;
  }
  return true;
}

// Whether the parameters are in their domains, and leave some support.
template <class Form>
NESTIM_INLINE bool is_feasible([[maybe_unused]] const auto& family, const nestim_block& block) {
  if (!Form::allows(block)) return false;
  if constexpr (Members<typename Form::Family>::ends) {
    return each_support<Form>(family, block, [](std::size_t, auto, Supports<Form> supports) {
      return all(supports.exist());
    });
  }
  return true;
}

template <class Form>
bool is_inside_support(const auto& family, const nestim_block& block) {
  return each_support<Form>(
      family, block, [&](std::size_t row, auto parameter, Supports<Form> supports) {
        const Pack x = value_of(Form::less_shift(load_row(block.x, row, block.rows), parameter));
        return all(supports.exist() && supports.hold(x));
      });
}

// Gives the rows outside the support their constant values, in the first `count` columns. Rows at
// which the family itself gives minus infinity lose their derivatives too.
template <class Form>
[[gnu::noinline]] void fill_outside_support(const auto& family, const nestim_block& block,
                                            std::uint32_t function, std::size_t count,
                                            double* columns) {
  const Pack below = function == NESTIM_LOG_SF ? 0.0 : -infinity;
  const Pack above = function == NESTIM_LOG_CDF ? 0.0 : -infinity;
  each_support<Form>(family, block, [&](std::size_t row, auto parameter, Supports<Form> supports) {
    const Pack x = value_of(Form::less_shift(load_row(block.x, row, block.rows), parameter));
    const Pack value = load(columns + row);
    const Mask inside = function == NESTIM_LOG_PDF
                            ? supports.hold(x)
                            : !(supports.start_after(x) || supports.end_by(x));
    const Mask kept = inside && value != -infinity;
    if (all(kept)) return true;
    store(columns + row, select(inside, value, select(supports.start_after(x), below, above)));
    for (std::size_t column = 1; column < count; ++column) {
      double* const derivatives = columns + column * block_rows + row;
      store(derivatives, select(kept, load(derivatives), 0.0));
    }
    return true;
  });
}

template <class Form, Side side>
nestim_status end_loop([[maybe_unused]] const auto& family, const nestim_block& block,
                       double* columns) {
  if constexpr (end_of<Form, side>().kind == NESTIM_END_FUNCTION) {
    const BlockParameters<Form, every_parameter<Form>> parameters(block);
    for (std::size_t row = 0; row < block.rows; row += lanes) {
      const auto parameter = parameters.template at<true>(row);
      const auto end = Form::plus_shift(own_end_at<Form, side>(family, parameter), parameter);
      const Pack place = value_of(end);
      store_columns<Form::count, true>(select(abs(place) < infinity, end, Constant<Pack>(place)),
                                       columns, row);
    }
    return NESTIM_OK;
  }
  return NESTIM_UNSUPPORTED;
}

template <class Form>
nestim_status end_rows(void* context, std::uint32_t side, const nestim_block* block,
                       std::uint32_t /*order*/, double* columns) noexcept {
  if (block->rows > block_rows) return NESTIM_UNSUPPORTED;
  if (block->rows == 0) return NESTIM_OK;
  if (!Form::allows(*block)) return NESTIM_INFEASIBLE;
  const auto& family = family_of<typename Form::Family>(context);
  return side == NESTIM_LOWER ? end_loop<Form, Side::lower>(family, *block, columns)
                              : end_loop<Form, Side::upper>(family, *block, columns);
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
std::uint32_t contact([[maybe_unused]] void* context, std::uint32_t side,
                      const double* parameters) noexcept {
  using Family = typename Form::Family;
  if constexpr (Members<Family>::contact) {
    return static_cast<std::uint32_t>(Form::with_own([&](std::size_t k) { return parameters[k]; },
                                                     [&](auto... own) {
                                                       return family_of<Family>(context).contact(
                                                           static_cast<Side>(side), own...);
                                                     }));
  } else {
    constexpr std::array ends{end_of<Form, Side::lower>(), end_of<Form, Side::upper>()};
    Contact found = (ends[side].flags & NESTIM_END_IS_MODE) != 0 ? Contact::finite : Contact::zero;
    if (side == NESTIM_LOWER)
      found = contact_by_thresholds<Family>(parameters + Form::first_own, found);
    return static_cast<std::uint32_t>(found);
  }
}

}  // namespace nestim::detail
