// Sorting in linear time, for keys that are spread over a known range. A comparison sort of a
// sample would cost as much as its whole fit.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace nestim {

// Equal parts of a range. The outer two also take the keys beyond it.
class Buckets {
 public:
  Buckets(double least, double most, std::size_t count)
      : least_(least),
        density_(most > least ? static_cast<double>(count) / (most - least) : 0),
        last_(static_cast<double>(count - 1)) {}

  std::size_t of(double key) const {
    const double place = std::min(last_, std::max(0.0, (key - least_) * density_));
    return static_cast<std::size_t>(static_cast<std::ptrdiff_t>(place));
  }

 private:
  double least_, density_, last_;
};

// Keeps its memory between calls.
class BucketSort {
 public:
  // Deals the items into buckets from `least` to `most`, which seldom hold more than a few.
  template <class Item, class Key>
  void operator()(std::span<const Item> items, Key key, double least, double most,
                  std::vector<Item>& sorted) {
    const std::size_t count = std::min(items.size(), most_buckets);
    const Buckets buckets(least, most, count);
    ends_.assign(count + 1, 0);
    for (const Item& item : items) ++ends_[buckets.of(key(item)) + 1];
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    sorted.resize(items.size());
    for (const Item& item : items) sorted[ends_[buckets.of(key(item))]++] = item;
    std::size_t first = 0;
    for (const std::size_t end : ends_) {
      if (end - first > 1) std::ranges::sort(sorted.data() + first, sorted.data() + end, {}, key);
      first = end;
    }
  }

 private:
  // Beyond this their counts fall out of the cache.
  static constexpr std::size_t most_buckets = 1U << 18U;

  std::vector<std::size_t> ends_;
};

}  // namespace nestim
