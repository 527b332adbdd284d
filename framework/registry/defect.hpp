// Saying what is wrong with a plugin, and reading its structs whatever their size.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace nestim {

// A phrase that starts with "it" or "its", or nothing if all is well.
using Defect = std::optional<std::string>;

// For a plugin that keeps to the ABI, but asks for more than the framework does.
inline constexpr std::string_view unserved_remedy =
    "This version of nestim cannot serve such a plugin.";

// A struct of `size` bytes as this program knows it: members that it lacks are zero.
template <class Struct>
Struct completed(const void* given, std::size_t size) {
  Struct copy{};
  std::memcpy(&copy, given, std::min(size - size % alignof(Struct), sizeof(Struct)));
  return copy;
}

template <class Struct>
Struct completed(const Struct& given) {
  return completed<Struct>(&given, given.size);
}

struct RequiredMember {
  const char* name;
  bool present;
};

inline Defect first_missing(std::initializer_list<RequiredMember> members) {
  for (const RequiredMember& member : members)
    if (!member.present) return std::string("it lacks '") + member.name + "'";
  return {};
}

template <class Item, class Test>
bool all_present(const Item* items, std::size_t count, Test is_present) {
  return count == 0 || (items != nullptr && std::all_of(items, items + count, is_present));
}

inline Defect unknown_flags(std::uint32_t flags, std::uint32_t known) {
  if ((flags & ~known) == 0) return {};
  return "it sets the unknown flags " + std::to_string(flags & ~known);
}

}  // namespace nestim
