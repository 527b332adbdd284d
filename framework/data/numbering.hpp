// Numbers distinct keys in order of first appearance.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

namespace nestim {

class Numbering {
 public:
  std::uint32_t operator()(std::uint64_t key) {
    Lookup& lookup = recent_[key * 0x9E3779B97F4A7C15 >> 58U];
    if (lookup.key != key || lookup.number == none) [[unlikely]]
      lookup = {key, numbers_.try_emplace(key, numbers_.size()).first->second};
    return lookup.number;
  }

 private:
  static constexpr std::uint32_t none = ~0U;

  struct Lookup {
    std::uint64_t key = 0;
    std::uint32_t number = none;
  };

  std::unordered_map<std::uint64_t, std::uint32_t> numbers_;
  std::array<Lookup, 64> recent_;  // spares most keys the map
};

}  // namespace nestim
