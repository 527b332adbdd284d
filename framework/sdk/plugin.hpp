// What every kind of plugin shares: its entry, its options, and keeping exceptions on its side.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <limits>

#include <nestim/abi/nestim.h>

namespace nestim {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr std::size_t block_rows = NESTIM_BLOCK_ROWS;

// The column of the second derivative (i, j), j <= i, of a function of `variables` variables.
constexpr std::size_t second_column(std::size_t variables, std::size_t i, std::size_t j) {
  return 1 + variables + i * (i + 1) / 2 + j;
}

constexpr std::size_t column_count(std::size_t variables, unsigned order) {
  if (order == 0) return 1;
  return order == 1 ? 1 + variables : second_column(variables, variables, 0);
}

namespace detail {

inline char* error_text() {
  static thread_local std::array<char, 256> text{};
  return text.data();
}

inline nestim_status fail(const char* cause) noexcept {
  std::snprintf(error_text(), 256, "%s", cause);
  return NESTIM_FAILED;
}

// Runs `body`, which returns a status, and turns whatever it throws into NESTIM_FAILED.
template <class Body>
nestim_status guarded(Body&& body) noexcept {
  try {
    return body();
  } catch (const std::exception& error) {
    return fail(error.what());
  } catch (...) {
    return fail("it threw an exception");
  }
}

template <class Plugin>
constexpr nestim_plugin entry(std::uint32_t kind, const void* functions) {
  static_assert(
      requires { Plugin::name; }, "a plugin needs: static constexpr auto name = \"...\";");
  nestim_plugin plugin{.abi_version = NESTIM_ABI_VERSION,
                       .size = sizeof(nestim_plugin),
                       .kind = kind,
                       .name = Plugin::name,
                       .summary = "",
                       .functions = functions,
                       .last_error = []() -> const char* { return error_text(); }};
  if constexpr (requires { Plugin::summary; }) plugin.summary = Plugin::summary;
  if constexpr (requires { Plugin::options; }) {
    plugin.option_count = static_cast<std::uint32_t>(Plugin::options.size());
    plugin.options = Plugin::options.data();
  }
  return plugin;
}

}  // namespace detail
}  // namespace nestim
