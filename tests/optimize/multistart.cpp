#include <nestim/optimize/multistart.hpp>

#include "functions.hpp"

namespace nestim::test {
namespace {

// Minima of 0 at 1 and of 4 at -1, and no value from 5 on.
Number two_wells(const Point& x) {
  return 10 * squared(x[0] * x[0] - 1) + (x[0] * x[0] - 3) * x[0] + 2 + 0 * log_of(5 - x[0]);
}

Optimality minimum_at(double theta, double value, double rounding = 0) {
  return {{.theta = {theta}, .value = value, .rounding = rounding}};
}

}  // namespace

TEST_CASE("a multistart ranks distinct minima, and says when a new one leads") {
  Function function(1, two_wells);
  LocalSearch search(function, toolkit(), 1);
  Multistart multistart(search);
  CHECK_FALSE(multistart.is_best_certified());
  CHECK_FALSE(multistart.descend_from(plain_space(1), {9}));
  CHECK(multistart.minima().empty());

  CHECK(multistart.descend_from(plain_space(1), {-1.5}));
  CHECK_FALSE(multistart.descend_from(plain_space(1), {-1.2}));
  CHECK(multistart.descend_from(plain_space(1), {1.5}));
  CHECK_FALSE(multistart.descend_from(plain_space(1), {1.2}));
  REQUIRE(multistart.minima().size() == 2);
  CHECK(multistart.minima()[1].at.value == about(4, same_minimum));

  CHECK(multistart.is_best_certified());
  const Optimality& best = multistart.minima()[0].at;
  CHECK(best.theta[0] + best.step[0] == about(1));
  multistart.clear();
  CHECK(multistart.minima().empty());
}

TEST_CASE("rounding does not choose among minima") {
  Function function(1, two_wells);
  LocalSearch search(function, toolkit(), 1);
  Multistart multistart(search);
  const auto best = [&] { return multistart.minima().front().at.theta[0]; };
  CHECK(multistart.offer(plain_space(1), minimum_at(1, 10)));
  CHECK_FALSE(multistart.offer(plain_space(1), minimum_at(2, 10 - equal_values / 2)));
  CHECK_FALSE(multistart.offer(plain_space(1), minimum_at(3, 9, 2)));
  CHECK(best() == 1);

  // A closer approach to the same minimum replaces it, but is nothing new.
  CHECK_FALSE(multistart.offer(plain_space(1), minimum_at(4, 10 - same_minimum / 2)));
  CHECK(best() == 4);
  CHECK(multistart.minima().size() == 1);
}

TEST_CASE("the lowest point of a slope to infinity is not certified") {
  Function function(1, [](const Point& x) { return exp_of(-x[0]); });
  LocalSearch search(function, toolkit(), 1);
  Multistart multistart(search);
  CHECK(multistart.descend_from(plain_space(1), {0}));
  CHECK_FALSE(multistart.is_best_certified());
}

}  // namespace nestim::test
