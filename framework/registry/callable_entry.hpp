#pragma once

#include <string>

#include <nestim/sdk/plugin.hpp>

namespace nestim {

// The name and the table must outlive it.
inline nestim_plugin callable_entry(std::uint32_t kind, const std::string& name,
                                    const void* table) {
  return {.abi_version = NESTIM_ABI_VERSION,
          .size = sizeof(nestim_plugin),
          .kind = kind,
          .name = name.c_str(),
          .summary = "",
          .functions = table,
          .last_error = []() -> const char* { return detail::error_text(); }};
}

}  // namespace nestim
