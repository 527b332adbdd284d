#include <numeric>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/support/small_vector.hpp>

namespace nestim {

TEST_CASE("small vectors keep their values between their own storage and the heap") {
  using Few = SmallVector<int, 2>;
  for (const std::size_t size : {0, 1, 2, 3, 9}) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), 1);
    const Few source(values.begin(), values.end());
    CHECK(std::ranges::equal(Few(source), values));
    for (const std::size_t before : {0, 2, 5}) {
      Few copied(before, -1);
      Few moved(before, -1);
      copied = source;
      moved = Few(source);
      CHECK(std::ranges::equal(copied, values));
      CHECK(std::ranges::equal(moved, values));
      moved.clear();
      moved.resize(3, 7);
      CHECK(moved == Few{7, 7, 7});
    }
  }
}

}  // namespace nestim
