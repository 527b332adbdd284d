#include <functional>

#include <doctest/doctest.h>

#include <nestim/sdk/bucket_sort.hpp>

namespace nestim {

TEST_CASE("a bucket sort orders ties, keys beyond its range, and nothing at all") {
  BucketSort sort;
  std::vector<double> sorted;
  for (std::vector<double> values :
       {std::vector<double>{0.5, 1, -3, 0.25, 7, 0.5, 0, 1e300, 0.26}, {2, 2, 2}, {}}) {
    for (const double most : {0, 1}) {
      sort(std::span<const double>(values), std::identity(), 0, most, sorted);
      CHECK(std::ranges::is_sorted(sorted));
      CHECK(std::ranges::is_permutation(sorted, values));
    }
  }
}

}  // namespace nestim
