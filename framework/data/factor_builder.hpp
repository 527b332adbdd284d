// Turning a column of text into codes. Levels are in normal form, however their labels are spelt.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/data/table.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/text_map.hpp>

namespace nestim {

class FactorBuilder {
 public:
  // Returns whether the label is a new level.
  bool add(std::string_view label);
  // The quick part of add(), which does nothing and gives false unless it has just met the label.
  [[gnu::always_inline]] bool add_recent(std::string_view label) {
    const ShortText text(label);
    const Recent& recent = recent_[place_of_recent(text)];
    if (recent.size != label.size() || recent.text != text ||
        (label.size() > ShortText::most_bytes && factor_.levels[recent.code] != label))
      return false;
    factor_.codes.push_back(recent.code);
    return true;
  }
  bool has(std::string_view label) const { return slots_[slot_of(label)].is_taken(); }
  const std::string& newest_level() const { return factor_.levels.back(); }
  void add_missing() { factor_.codes.push_back(Factor::missing); }
  void reserve(std::size_t rows) { factor_.codes.reserve(rows); }
  Factor take() { return std::move(factor_); }

 private:
  // Open addressing over the levels themselves: a map of nodes would hold each label twice, and
  // take most of the time where there are a million.
  struct Slot {
    std::uint32_t code = Factor::missing;
    std::uint32_t hash = 0;

    bool is_taken() const { return code != Factor::missing; }
  };

  // That of the level, or else the free one where it belongs.
  std::size_t slot_of(std::string_view level) const;
  std::uint32_t code_of(std::string_view label);
  std::uint32_t add_level(std::string level);

  struct Recent {
    ShortText text{{}};
    std::uint32_t size = Factor::missing, code = 0;
  };
  // Fibonacci hashing, to eight bits.
  static std::size_t place_of_recent(const ShortText& text) {
    return (text.head + 3 * text.tail) * 0x9E3779B97F4A7C15 >> 56;
  }

  Factor factor_;
  std::vector<Slot> slots_ = std::vector<Slot>(4);  // a power of two, at most half taken
  TextMap<std::uint32_t> respelt_;                  // the labels that are not in normal form
  std::array<Recent, 256> recent_{};
};

}  // namespace nestim
