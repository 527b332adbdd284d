// Short lists that serve as sets, and keep their order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <vector>

namespace nestim {

// The list's size if the item is not in it.
template <class List, class Item, class Key = std::identity>
std::size_t index_in(const List& list, const Item& item, Key key = {}) {
  return static_cast<std::size_t>(std::ranges::find(list, item, key) - std::ranges::begin(list));
}

template <class List, class Item>
bool contains(const List& list, const Item& item) {
  return index_in(list, item) < std::ranges::size(list);
}

// Gives the item's index, whether it was new or not.
template <class List>
std::size_t add_once(List& list, const typename List::value_type& item) {
  const std::size_t index = index_in(list, item);
  if (index == list.size()) list.push_back(item);
  return index;
}

template <class Item>
void sort_distinct(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// Of an even number, the greater of the middle two. There must be some.
inline double upper_median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace nestim
