// Turning a column of text into codes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include <nestim/data/table.hpp>

namespace nestim {

class FactorBuilder {
 public:
  // Returns whether the label is a new level.
  bool add(std::string_view label);
  bool has(std::string_view label) const { return codes_.contains(label); }
  void add_missing() { factor_.codes.push_back(Factor::missing); }
  void reserve(std::size_t rows) { factor_.codes.reserve(rows); }
  Factor take() { return std::move(factor_); }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  Factor factor_;
  std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> codes_;
  std::uint32_t last_ = 0;  // groups tend to stand together
};

}  // namespace nestim
