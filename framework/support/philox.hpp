// Philox4x64-7, of Salmon, Moraes, Dror and Shaw (2011), "Parallel random numbers: as easy as
// 1, 2, 3".
#pragma once

#include <array>
#include <cstdint>

namespace nestim {

// The four random words of a counter, under a key.
[[gnu::always_inline]] inline std::array<std::uint64_t, 4> philox(
    std::array<std::uint64_t, 4> words, std::array<std::uint64_t, 2> key) {
  // The fewest with which Philox passes BigCrush; the customary ten take half as long again.
  constexpr int rounds = 7;
  constexpr std::array<std::uint64_t, 2> multipliers{0xD2E7470EE14C6C93, 0xCA5A826395121157};
  constexpr std::array<std::uint64_t, 2> key_steps{0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B};
#pragma GCC unroll 7
  for (int round = 0; round < rounds; ++round) {
    const auto first = __uint128_t{words[0]} * multipliers[0];
    const auto second = __uint128_t{words[2]} * multipliers[1];
    words = {static_cast<std::uint64_t>(second >> 64U) ^ words[1] ^ key[0],
             static_cast<std::uint64_t>(second),
             static_cast<std::uint64_t>(first >> 64U) ^ words[3] ^ key[1],
             static_cast<std::uint64_t>(first)};
    key = {key[0] + key_steps[0], key[1] + key_steps[1]};
  }
  return words;
}

}  // namespace nestim
