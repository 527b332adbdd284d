// A vector of plain values that holds a few without allocating.
// Searches pass points by value; with Boost's or Abseil's, that made a small fit a third slower.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>

namespace nestim {

template <class T, std::size_t few>
class SmallVector {
 public:
  using value_type = T;

  SmallVector() {}  // NOLINT(modernize-use-equals-default): {} must not clear the storage
  explicit SmallVector(std::size_t count, const T& value = T()) { resize(count, value); }
  template <std::forward_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    assign(first, last);
  }
  SmallVector(std::initializer_list<T> values) : SmallVector(values.begin(), values.end()) {}
  SmallVector(const SmallVector& other) { assign(other.begin(), other.end()); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  ~SmallVector() { release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) assign(other.begin(), other.end());
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) take(other);
    return *this;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }
  const T& front() const { return data_[0]; }
  T& back() { return data_[size_ - 1]; }
  bool operator==(const SmallVector& other) const { return std::ranges::equal(*this, other); }

  void clear() { size_ = 0; }
  void push_back(T value) {
    if (size_ == capacity_) grow(2 * size_);
    data_[size_++] = value;
  }
  void resize(std::size_t count, const T& value = T()) {
    if (count > capacity_) grow(count);
    for (std::size_t i = size_; i < count; ++i) data_[i] = value;
    size_ = count;
  }
  template <std::forward_iterator Iterator>
  void assign(Iterator first, Iterator last) {
    const auto count = static_cast<std::size_t>(std::distance(first, last));
    if (count > capacity_) grow(count);
    copy(first, count);
  }

 private:
  static_assert(std::is_trivially_copyable_v<T>);

  T* own_storage() { return reinterpret_cast<T*>(storage_.data()); }
  void release() {
    if (capacity_ > few) delete[] data_;
  }
  template <class Iterator>
  void copy(Iterator from, std::size_t count) {
    size_ = count;
    for (std::size_t i = 0; i < count; ++i, ++from) data_[i] = *from;
  }
  void take(SmallVector& other) {
    if (other.capacity_ == few) [[likely]]
      return copy(other.data_, other.size_);
    release();
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, few);
    data_ = std::exchange(other.data_, other.own_storage());
  }
  [[gnu::cold, gnu::noinline]] void grow(std::size_t capacity) {
    T* const larger = new T[capacity];
    std::copy_n(data_, size_, larger);
    release();
    data_ = larger;
    capacity_ = capacity;
  }

  alignas(T) std::array<std::byte, sizeof(std::array<T, few>)> storage_;
  T* data_ = own_storage();
  std::size_t size_ = 0, capacity_ = few;
};

}  // namespace nestim
