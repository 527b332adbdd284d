// Puts a class with bind, set and rows behind the functions of a nestim_curve.
#pragma once

#include <cstddef>
#include <cstdint>

#include <nestim/abi/nestim.h>
#include <nestim/sdk/plugin.hpp>

namespace nestim::detail {

// Only the constructor and bind may throw.
template <class Instance>
constexpr nestim_curve curve_functions() {
  nestim_curve curve{.size = sizeof(nestim_curve)};
  curve.create = [](const nestim_program* program, std::uint32_t in_predictors, void** instance) {
    return guarded([&] {
      *instance = new Instance(program, in_predictors != 0);
      return NESTIM_OK;
    });
  };
  curve.destroy = [](void* instance) { delete static_cast<Instance*>(instance); };
  curve.bind = [](void* instance, const double* const* predictors, std::size_t rows) {
    return guarded([&] {
      static_cast<Instance*>(instance)->bind(predictors, rows);
      return NESTIM_OK;
    });
  };
  curve.set = [](void* instance, const double* parameters) -> nestim_status {
    static_cast<Instance*>(instance)->set(parameters);
    return NESTIM_OK;
  };
  curve.rows = [](void* instance, std::size_t first, std::size_t count, std::uint32_t order,
                  const double** columns) -> nestim_status {
    if (count > block_rows || order > 2) return NESTIM_UNSUPPORTED;
    static_cast<Instance*>(instance)->rows(first, count, order, columns);
    return NESTIM_OK;
  };
  return curve;
}

}  // namespace nestim::detail
