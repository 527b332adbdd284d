// nestim_distribution.rows: a family's own formulas, and what the SDK makes of them.
#pragma once

#include <cstdint>

#include <nestim/sdk/choices.hpp>
#include <nestim/sdk/numerical/cdf.hpp>
#include <nestim/sdk/row_loops.hpp>

namespace nestim::detail {

// For a feasible block in which any choices are known.
template <class Form>
void plain_rows(const typename Form::Family& family, std::uint32_t function,
                const nestim_block& block, std::uint32_t order, double* columns) {
  if (function == NESTIM_LOG_PDF) {
    function_rows<Form, NESTIM_LOG_PDF>(family, block, order, columns);
  } else if constexpr (has_numerical_cdf<typename Form::Family>) {
    numerical_rows<Form>(family, function, block, order, columns);
  } else if constexpr (Members<typename Form::Family>::cdf) {
    const auto tail = function == NESTIM_LOG_CDF ? function_rows<Form, NESTIM_LOG_CDF>
                                                 : function_rows<Form, NESTIM_LOG_SF>;
    tail(family, block, order, columns);
  }
}

template <class Family>
inline constexpr bool has_cdf = Members<Family>::cdf || has_numerical_cdf<Family>;

template <class Form>
nestim_status rows(void* context, std::uint32_t function, const nestim_block* block,
                   std::uint32_t order, double* columns) noexcept {
  using Family = typename Form::Family;
  constexpr std::uint32_t last = has_cdf<Family> ? NESTIM_LOG_SF : NESTIM_LOG_PDF;
  if (block->rows > block_rows || function > last) return NESTIM_UNSUPPORTED;
  if (block->rows == 0) return NESTIM_OK;
  const auto& family = family_of<Family>(context);
  if (!is_feasible<Form>(family, *block)) return NESTIM_INFEASIBLE;
  if constexpr (Form::choice_count > 0) {
    ChoiceRows<Form>(family, plain_rows<Form>, order).evaluate(function, *block, columns);
  } else {
    plain_rows<Form>(family, function, *block, order, columns);
  }
  return NESTIM_OK;
}

}  // namespace nestim::detail
