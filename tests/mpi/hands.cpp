#include <algorithm>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/support/team.hpp>

namespace nestim {

TEST_CASE("every unit is dealt to exactly one rank") {
  for (std::size_t ranks = 1; ranks < 10; ++ranks) {
    for (std::size_t units = 0; units < 40; ++units) {
      std::vector<int> dealt(units);
      for (std::size_t rank = 0; rank < ranks; ++rank) {
        const Hand hand{units, rank, ranks};
        for (std::size_t row = 0; row < hand.size(); ++row) ++dealt.at(hand[row]);
      }
      CHECK(std::ranges::count(dealt, 1) == std::ssize(dealt));
    }
  }
}

TEST_CASE("units that recur with a period are spread over the ranks") {
  for (const std::size_t period : {2, 3, 4, 6, 8}) {
    const Hand hand{1000 * period, 0, 2};
    int own = 0;
    for (std::size_t row = 0; row < hand.size(); ++row) own += hand[row] % period == 0 ? 1 : 0;
    CHECK(own > 450);
    CHECK(own < 550);
  }
}

}  // namespace nestim
