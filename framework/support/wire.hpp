// Values as bytes, between processes of one build.
#pragma once

#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace nestim {

// Packs or unpacks, so that a type lists its members once, in an overload of carry(Wire&, Type&).
// Plain values, strings and vectors need none.
class Wire {
 public:
  // One that packs.
  Wire() = default;
  // One that unpacks.
  explicit Wire(std::string bytes) : bytes_(std::move(bytes)), unpacks_(true) {}

  void operator()(auto&... values) { (one(values), ...); }

  // Both sides know how many there are.
  template <class Item>
  void items(std::span<Item> values) {
    if constexpr (std::is_trivially_copyable_v<Item>) {
      auto* const first = reinterpret_cast<char*>(values.data());
      if (values.empty()) return;
      if (unpacks_)
        read_ += bytes_.copy(first, values.size_bytes(), read_);
      else
        bytes_.append(first, values.size_bytes());
    } else {
      for (Item& value : values) one(value);
    }
  }

  std::string bytes() && { return std::move(bytes_); }

 private:
  template <class Value>
  void one(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      items(std::span<Value>(&value, 1));
    } else if constexpr (std::ranges::contiguous_range<Value>) {
      std::size_t count = value.size();
      one(count);
      value.resize(count);
      items(std::span(value));
    } else {
      carry(*this, value);
    }
  }

  std::string bytes_;
  std::size_t read_ = 0;
  bool unpacks_ = false;
};

std::string packed(auto... values) {
  Wire wire;
  wire(values...);
  return std::move(wire).bytes();
}

template <class Value>
Value unpacked(std::string bytes) {
  Value value{};
  Wire wire(std::move(bytes));
  wire(value);
  return value;
}

}  // namespace nestim
