#pragma once

#include <cstddef>

namespace nestim {

// body(size), compiled again for each of the sizes that most fits have. Loops over so few variables
// cost more than their arithmetic, unless the compiler knows their length.
template <class Body>
[[gnu::flatten]] auto unrolled(std::size_t size, Body body) {
  if (size == 1) return body(std::size_t{1});
  if (size == 2) return body(std::size_t{2});
  if (size == 3) return body(std::size_t{3});
  if (size == 4) return body(std::size_t{4});
  return body(size);
}

}  // namespace nestim
